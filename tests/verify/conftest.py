"""Gives the tests the healthy environments, and leaves out the heavy ones unless STACKMEND_TEST_FULL=1."""

import os
from pathlib import Path

import pytest

from verify_support import MNIST, Stack, stack_of


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "large_framework: takes gigabytes, a long compilation or a training")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if os.environ.get("STACKMEND_TEST_FULL") != "1":
        heavy = [item for item in items if item.get_closest_marker("large_framework")]
        config.hook.pytest_deselected(items=heavy)
        items[:] = [item for item in items if item not in heavy]


@pytest.fixture
def scientific() -> Stack:
    return stack_of("scientific")


@pytest.fixture
def mnist() -> Path:
    if not MNIST.is_dir():
        pytest.skip("needs the MNIST files in ../shared/mnist")
    return MNIST
