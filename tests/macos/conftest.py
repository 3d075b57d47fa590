"""Leaves out the tests that need large macOS packages or LLVM's tools unless STACKMEND_TEST_FULL=1."""

import os

import pytest

from mac_workshop import Mac


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "large_macos: uses gigabytes of macOS packages, or LLVM's tools")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if os.environ.get("STACKMEND_TEST_FULL") != "1":
        config.hook.pytest_deselected(
            items=[item for item in items if item.get_closest_marker("large_macos")]
        )
        items[:] = [item for item in items if not item.get_closest_marker("large_macos")]


@pytest.fixture
def mac(tmp_path) -> Mac:
    return Mac(tmp_path / "mac")
