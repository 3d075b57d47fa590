"""Leaves out the tests that are marked `full`, unless STACKMEND_TEST_FULL=1, and selects by `--story`."""

import os
import signal

import pytest

from recipes.folders import uv_cache

# One cache for all the suites, and not the developer's own.
os.environ["UV_CACHE_DIR"] = str(uv_cache())

# A shell makes a background job ignore Ctrl-C, and the commands under test would inherit that.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def rows_of(item: pytest.Item) -> set[str]:
    return {row for marker in item.iter_markers("story") for row in marker.args}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--story", metavar="ROW", help="only the tests of a story (B), a row (B3), or `all`")


def is_wanted(item: pytest.Item, story: str | None) -> bool:
    if item.get_closest_marker("full") and os.environ.get("STACKMEND_TEST_FULL") != "1":
        return False
    return story is None or any(story in ("all", row, row[0]) for row in rows_of(item))


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    story = config.getoption("--story")
    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item, story)])
    items[:] = [item for item in items if is_wanted(item, story)]


def pytest_report_collectionfinish(config: pytest.Config, items: list[pytest.Item]) -> list[str]:
    rows = {row for item in items if not item.get_closest_marker("skip") for row in rows_of(item)}
    return ["story rows: " + " ".join(sorted(rows))] if config.getoption("--story") else []
