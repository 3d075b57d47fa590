"""Leaves out the tests that need Wine or real Windows packages unless STACKMEND_TEST_FULL=1."""

import os

import pytest

from windows_tree import Drive
from wine import started_wine


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "real_windows: uses Wine, or gigabytes of Windows packages")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if os.environ.get("STACKMEND_TEST_FULL") != "1":
        config.hook.pytest_deselected(
            items=[item for item in items if item.get_closest_marker("real_windows")]
        )
        items[:] = [item for item in items if not item.get_closest_marker("real_windows")]


@pytest.fixture(scope="session")
def wine():
    with started_wine() as started:
        yield started


@pytest.fixture
def drive(tmp_path) -> Drive:
    return Drive(tmp_path / "c")
