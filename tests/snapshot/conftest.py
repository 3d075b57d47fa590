import pytest

from snapshot_support import break_by_upgrade, working_venv


@pytest.fixture
def broken(tmp_path):
    return break_by_upgrade(working_venv(tmp_path / "env"))
