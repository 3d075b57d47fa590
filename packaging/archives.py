"""Zip and tar files whose bytes depend only on their members' names and contents."""

from __future__ import annotations

import gzip
import io
import os
import stat
import tarfile
import time
import zipfile
from pathlib import Path
from typing import NamedTuple


class Member(NamedTuple):
    name: str
    content: bytes
    is_executable: bool = False

    @property
    def mode(self) -> int:
        return 0o755 if self.is_executable else 0o644


def members_of(folder: Path) -> list[Member]:
    """The files under a folder, sorted, with names that start there."""
    paths = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return sorted(member_of(path, folder) for path in paths)


def member_of(path: Path, folder: Path) -> Member:
    is_executable = path.suffix == ".exe" or bool(path.stat().st_mode & stat.S_IXUSR)
    return Member(path.relative_to(folder).as_posix(), path.read_bytes(), is_executable)


def under(folder: str, members: list[Member]) -> list[Member]:
    return [member._replace(name=f"{folder}/{member.name}") for member in members]


def _timestamp() -> int:
    first_day_of_zip = 315532800
    return max(int(os.environ.get("SOURCE_DATE_EPOCH") or 0), first_day_of_zip)


def write_zip(path: Path, members: list[Member]) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        for member in members:
            entry = zipfile.ZipInfo(member.name, time.gmtime(_timestamp())[:6])
            entry.create_system = 3  # Unix, or installers would not take the mode
            entry.external_attr = (stat.S_IFREG | member.mode) << 16
            archive.writestr(entry, member.content, zipfile.ZIP_DEFLATED)
    return path


def write_tar(path: Path, members: list[Member]) -> Path:
    plain = io.BytesIO()
    with tarfile.open(fileobj=plain, mode="w", format=tarfile.PAX_FORMAT) as archive:
        for member in members:
            entry = tarfile.TarInfo(member.name)
            entry.size, entry.mode, entry.mtime = len(member.content), member.mode, _timestamp()
            archive.addfile(entry, io.BytesIO(member.content))
    with path.open("wb") as file, gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
        packed.write(plain.getvalue())
    return path
