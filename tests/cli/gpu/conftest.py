"""Leaves out the heavy tests of this folder unless STACKMEND_TEST_FULL=1."""

import os

import pytest


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "needs_cuda: uses a CUDA toolkit or gigabytes of wheels")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if os.environ.get("STACKMEND_TEST_FULL") != "1":
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("needs_cuda")])
        items[:] = [item for item in items if not item.get_closest_marker("needs_cuda")]
