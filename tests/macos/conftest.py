import pytest

from mac_workshop import Mac


@pytest.fixture
def mac(tmp_path) -> Mac:
    return Mac(tmp_path / "mac")
