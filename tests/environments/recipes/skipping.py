"""Outside CI, a machine without micromamba skips the tests that need it."""

import os

import pytest

from recipes.recipe import Recipe
from recipes.tools import MicromambaMissing


def build_or_skip(recipe: Recipe) -> None:
    try:
        recipe.build()
    except MicromambaMissing as missing:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(str(missing))
