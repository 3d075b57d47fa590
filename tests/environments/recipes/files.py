"""Steps that write or damage files.

uv and conda hard-link files from their caches, so a file is only ever replaced, never written in place.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from recipes.folders import Folders


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    fresh = path.with_name(f"{path.name}.new")
    fresh.write_bytes(content)
    fresh.replace(path)


@dataclass(frozen=True)
class Write:
    path: str
    text: str

    def apply(self, folders: Folders) -> None:
        _replace(Path(folders.expand(self.path)), folders.expand(dedent(self.text).lstrip("\n")).encode())


@dataclass(frozen=True)
class Delete:
    pattern: str

    def apply(self, folders: Folders) -> None:
        path = folders.one_path(self.pattern)
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


@dataclass(frozen=True)
class Truncate:
    """Keeps the first third, as a full disk or an interrupted copy would."""

    pattern: str

    def apply(self, folders: Folders) -> None:
        path = folders.one_path(self.pattern)
        content = path.read_bytes()
        _replace(path, content[: len(content) // 3])


@dataclass(frozen=True)
class FillWithZeros:
    """Keeps the size and loses the content, as a power cut can."""

    pattern: str

    def apply(self, folders: Folders) -> None:
        path = folders.one_path(self.pattern)
        _replace(path, bytes(path.stat().st_size))


@dataclass(frozen=True)
class Overwrite:
    pattern: str
    source: str

    def apply(self, folders: Folders) -> None:
        _replace(folders.one_path(self.pattern), folders.one_path(self.source).read_bytes())


@dataclass(frozen=True)
class Copy:
    source: str
    path: str

    def apply(self, folders: Folders) -> None:
        _replace(Path(folders.expand(self.path)), folders.one_path(self.source).read_bytes())
