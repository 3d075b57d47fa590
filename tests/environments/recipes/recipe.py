"""A named list of steps, built once."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from recipes.folders import Folders, cache_root
from recipes.lock import locked


class Step(Protocol):
    """A frozen dataclass: its repr is part of the stamp."""

    def apply(self, folders: Folders) -> None: ...


@dataclass(frozen=True)
class Recipe:
    name: str
    steps: tuple[Step, ...]

    @property
    def folders(self) -> Folders:
        return Folders(self.name)

    @property
    def _stamp(self) -> Path:
        return cache_root() / "stamps" / self.name

    @property
    def _stamp_text(self) -> str:
        # Environments hold absolute paths, so a cache that was moved is stale too.
        return f"{cache_root()}\n{self!r}\n"

    def is_built(self) -> bool:
        return (
            self.folders.outside.is_dir()
            and self._stamp.is_file()
            and self._stamp.read_text() == self._stamp_text
        )

    def build(self) -> None:
        self._stamp.parent.mkdir(parents=True, exist_ok=True)
        with locked(f"{self._stamp}.lock"):
            if not self.is_built():
                self._build_afresh()

    def _build_afresh(self) -> None:
        folders = self.folders
        self._stamp.unlink(missing_ok=True)
        for stale in (folders.env, folders.outside):
            if stale.exists():
                shutil.rmtree(stale)
        for folder in (folders.env.parent, folders.home, folders.work):
            folder.mkdir(parents=True, exist_ok=True)
        for step in self.steps:
            step.apply(folders)
        self._stamp.write_text(self._stamp_text)


@dataclass(frozen=True)
class Needs:
    """Builds a recipe that several cases share."""

    recipe: Recipe

    def apply(self, folders: Folders) -> None:
        self.recipe.build()
