import os

import pytest

from fixing import Bench


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "costly: only with STACKMEND_TEST_FULL=1")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if os.environ.get("STACKMEND_TEST_FULL") != "1":
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("costly")])
        items[:] = [item for item in items if not item.get_closest_marker("costly")]


@pytest.fixture
def bench(tmp_path) -> Bench:
    return Bench(tmp_path)


@pytest.fixture
def drifted(bench: Bench) -> Bench:
    return bench.with_drift()
