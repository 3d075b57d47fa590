"""Runs Windows programs under Wine, in a prefix that reports Windows 10."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from recipes.folders import Folders
from recipes.recipe import Recipe


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


@dataclass(frozen=True)
class Wine:
    prefix: Path

    @property
    def drive_c(self) -> Path:
        return self.prefix / "drive_c"

    def variables(self, **more: str) -> dict[str, str]:
        # Mono and Gecko would be asked for, and Wine's own C runtime lacks functions that NumPy calls.
        overrides = "mscoree,mshtml,winemenubuilder.exe=;ucrtbase=n,b"
        own = {"WINEPREFIX": str(self.prefix), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": overrides}
        return {"PATH": os.defpath, "HOME": str(self.prefix), "LANG": "C.UTF-8"} | own | more

    def run(self, *command: str | Path, cwd: str | Path = "/", input: str = "", **variables: str):
        """WINEPATH is put before Windows' PATH."""
        return subprocess.run(
            ["wine", *command],
            env=self.variables(**variables),
            cwd=cwd,
            input=input,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=600,
        )

    def quietly(self, *command: str) -> None:
        """For commands that leave Wine's services behind, which would hold a pipe open."""
        null = subprocess.DEVNULL
        subprocess.run(command, env=self.variables(), stdin=null, stdout=null, stderr=null, check=False)


@dataclass(frozen=True)
class WinePrefix:
    def apply(self, folders: Folders) -> None:
        wine = Wine(folders.env)
        wine.quietly("wine", "wineboot", "--init")
        wine.quietly("wine", "winecfg", "-v", "win10")
        wine.quietly("wineserver", "--wait")
        assert (wine.drive_c / "windows/system32/kernel32.dll").exists(), "wineboot failed"


@contextmanager
def started_wine() -> Iterator[Wine]:
    """Its server stays for half a minute after the last program, which saves each one its start."""
    recipe = Recipe("wine-prefix", (WinePrefix(),))
    recipe.build()
    wine = Wine(recipe.folders.env)
    wine.quietly("wineserver", "--persistent=30")
    wine.quietly("wine", "cmd", "/c", "exit")
    yield wine
