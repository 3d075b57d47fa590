"""Gives each test the built cases of the kind that its argument names."""

import os

import pytest

from cases import ALL_CASES
from cases.case import Broken, Case, Faulty, Healthy
from recipes.tools import MicromambaMissing

CASES_BY_FIXTURE = {
    "healthy": [case for case in ALL_CASES if isinstance(case, Healthy)],
    "faulty": [case for case in ALL_CASES if isinstance(case, Faulty)],
    "broken": [case for case in ALL_CASES if isinstance(case, Broken)],
    "with_unranked_findings": [case for case in ALL_CASES if isinstance(case, Faulty) and case.anywhere],
}


def _is_large(item: pytest.Item) -> bool:
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return any(isinstance(value, Case) and value.large for value in parameters)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if os.environ.get("STACKMEND_TEST_FULL") != "1":
        config.hook.pytest_deselected(items=[item for item in items if _is_large(item)])
        items[:] = [item for item in items if not _is_large(item)]


def _built(case: Case) -> Case:
    try:
        case.recipe.build()
    except MicromambaMissing as missing:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(str(missing))
    return case


def _each_of(fixture: str):
    return pytest.fixture(params=CASES_BY_FIXTURE[fixture], ids=lambda case: case.name)


@_each_of("healthy")
def healthy(request: pytest.FixtureRequest) -> Case:
    return _built(request.param)


@_each_of("faulty")
def faulty(request: pytest.FixtureRequest) -> Case:
    return _built(request.param)


@_each_of("broken")
def broken(request: pytest.FixtureRequest) -> Case:
    return _built(request.param)


@_each_of("with_unranked_findings")
def with_unranked_findings(request: pytest.FixtureRequest) -> Case:
    return _built(request.param)
