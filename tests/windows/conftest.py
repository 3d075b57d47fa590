import pytest

from windows_tree import Drive
from wine import started_wine


@pytest.fixture(scope="session")
def wine():
    with started_wine() as started:
        yield started


@pytest.fixture
def drive(tmp_path) -> Drive:
    return Drive(tmp_path / "c")
