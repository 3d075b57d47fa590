import pytest

from fixing import Bench


@pytest.fixture
def bench(tmp_path) -> Bench:
    return Bench(tmp_path)


@pytest.fixture
def drifted(bench: Bench) -> Bench:
    return bench.with_drift()
