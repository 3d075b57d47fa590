"""The build backend (PEP 517) behind `pip install .`, for Python 3.7 and later.

It shares its wheel with scripts/release, and needs no Python package itself.
"""

from __future__ import annotations

import re
import sysconfig
import tempfile
from pathlib import Path

from archives import Member, member_of, members_of, under, write_tar
from metadata import RELEASE, ROOT, core_metadata
from native_build import build_and_install, lacking_tools, require_compiler
from wheels import INFO, write_wheel

SOURCE_FILES = ("CMakeLists.txt", "LICENSE", "README.md", "pyproject.toml")
SOURCE_FOLDERS = ("cmake", "data", "docs", "packaging", "share", "src")


def get_requires_for_build_wheel(config_settings: object = None) -> list[str]:
    require_compiler()
    return lacking_tools()


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    """Spares an installer the whole build when it only wants the name."""
    folder = Path(metadata_directory, INFO)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "METADATA").write_bytes(core_metadata(["LICENSE"]))
    return INFO


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    platform = re.sub(r"[-.]", "_", sysconfig.get_platform())
    with tempfile.TemporaryDirectory(prefix="stackmend-build-") as work:
        return write_wheel(build_and_install(Path(work)), [platform], Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    members = [Member("PKG-INFO", core_metadata(["LICENSE"]))]
    members += [member_of(ROOT / name, ROOT) for name in SOURCE_FILES]
    for name in SOURCE_FOLDERS:
        members += under(name, members_of(ROOT / name))
    return write_tar(Path(sdist_directory, f"{RELEASE}.tar.gz"), under(RELEASE, members)).name
