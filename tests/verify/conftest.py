"""Gives the tests the healthy environments."""

from pathlib import Path

import pytest

from verify_support import MNIST, Stack, stack_of


@pytest.fixture
def scientific() -> Stack:
    return stack_of("scientific")


@pytest.fixture
def mnist() -> Path:
    if not MNIST.is_dir():
        pytest.skip("needs the MNIST files in ../shared/mnist")
    return MNIST
