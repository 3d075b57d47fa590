import shutil
import tempfile
from pathlib import Path

import pytest

from packed import bundle, cmake_install


@pytest.fixture(scope="session")
def public():
    """A folder that every user may enter, as pytest's own are not."""
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def installed(public: Path) -> Path:
    return cmake_install(public / "prefix")


@pytest.fixture(scope="session")
def dist(installed: Path, public: Path) -> Path:
    return bundle(installed, public / "dist")


@pytest.fixture(scope="session")
def wheel(dist: Path) -> Path:
    return next(dist.glob("*.whl"))
