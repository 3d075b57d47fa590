import pytest

from workshop import Venv


@pytest.fixture
def venv(tmp_path) -> Venv:
    return Venv(tmp_path / "env")
