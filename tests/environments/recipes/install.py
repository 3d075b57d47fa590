"""Steps that create environments and install packages. Arguments are written as on a command line."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from recipes.folders import Folders
from recipes.recipe import Recipe
from recipes.tools import DEBIAN_PYTHON, micromamba, run, uv

_CONDA_FORGE_ONLY = ("--override-channels", "--channel", "conda-forge")


def _words(arguments: str, folders: Folders) -> list[str]:
    return [folders.expand(word) for word in shlex.split(arguments)]


@dataclass(frozen=True)
class Conda:
    packages: str
    prefix: str = "{env}"

    def apply(self, folders: Folders) -> None:
        prefix = folders.expand(self.prefix)
        micromamba("create", "--prefix", prefix, *_CONDA_FORGE_ONLY, *_words(self.packages, folders))


@dataclass(frozen=True)
class CondaForceInstall:
    package: str

    def apply(self, folders: Folders) -> None:
        micromamba("install", "--prefix", folders.env, *_CONDA_FORGE_ONLY, "--no-deps", self.package)


@dataclass(frozen=True)
class CondaForceRemove:
    package: str

    def apply(self, folders: Folders) -> None:
        micromamba("remove", "--prefix", folders.env, "--force", "--no-prune-deps", self.package)


def conda_python(version: str) -> Recipe:
    """A base interpreter for venvs."""
    return Recipe(f"base-python-{version}", (Conda(f"python={version}"),))


def base_interpreter(version: str | None) -> Path:
    if version is None:
        return Path(DEBIAN_PYTHON)
    base = conda_python(version)
    base.build()
    return base.folders.python


@dataclass(frozen=True)
class PipVenv:
    """`python -m venv` and `pip install`, on Debian's Python unless a version is given."""

    packages: str
    python: str | None = None

    def apply(self, folders: Folders) -> None:
        run(base_interpreter(self.python), "-m", "venv", folders.env)
        Pip(f"install {self.packages}").apply(folders)


@dataclass(frozen=True)
class UvVenv:
    """`uv venv` and `uv pip install`, on Debian's Python unless a version is given."""

    packages: str
    python: str | None = None

    def apply(self, folders: Folders) -> None:
        uv("venv", "--no-project", "--python", base_interpreter(self.python), folders.env)
        UvPip(f"install {self.packages}").apply(folders)


@dataclass(frozen=True)
class Pip:
    arguments: str

    def apply(self, folders: Folders) -> None:
        run(folders.python, "-m", "pip", *_words(self.arguments, folders))


@dataclass(frozen=True)
class UvPip:
    arguments: str

    def apply(self, folders: Folders) -> None:
        uv("pip", *_words(self.arguments, folders), "--python", folders.python)


@dataclass(frozen=True)
class Run:
    command: str

    def apply(self, folders: Folders) -> None:
        run(*_words(self.command, folders))
