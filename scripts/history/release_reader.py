"""Has uv unpack a release, and reads it."""

import csv
import email.parser
import mmap
import os
import re
import shutil
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

from loading import load, with_loaded
from rows import Modules
from store import Contents, Release
from tree import Layout, Tree, TreeReader

# As uv names them, with the smallest wheels first.
PLATFORMS = {
    r"-any$": "x86_64-manylinux_2_35",
    r"macosx.*(arm64|universal2)": "aarch64-apple-darwin",
    r"win_amd64": "x86_64-pc-windows-msvc",
    r"macosx.*(x86_64|intel)": "x86_64-apple-darwin",
    r"manylinux.*x86_64": "x86_64-manylinux_2_35",
}


@dataclass
class Python:
    version: str
    date: str
    executable: Path


def admits(release: Release, python: str) -> bool:
    try:
        return SpecifierSet(release.requires_python).contains(f"{python}.99")
    except InvalidSpecifier:
        return True


def has_wheel(release: Release, platform: str, python: str) -> bool:
    major, minor = python.split(".")
    for tag in release.wheel_tags:
        pythons, abi, _ = tag.split("-")
        is_stable = abi == "abi3" and int(pythons.split(".")[0][3:]) <= int(minor)
        fits = is_stable or {f"py{major}", f"py{major}{minor}", f"cp{major}{minor}"} & set(pythons.split("."))
        if fits and re.search(platform, tag) and not abi.endswith("t"):
            return True
    return False


def numpy_abi_of(libraries: list[Path]) -> str:
    """By the same marks as src/diagnose/python/numpy_abi.cpp."""
    abi = ""
    for path in libraries:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as contents:
            if contents.find(b"%x but this version of numpy is") >= 0:
                if contents.find(b"numpy._core._multiarray_umath") < 0:
                    return "1"
                abi = "2"
    return abi


class ReleaseReader:
    def __init__(self, name: str, settings: dict[str, Any], pythons: list[Python], scratch: Path) -> None:
        self.name, self.scratch = name, scratch
        self.load: str = settings.get("load", "")
        self.builds: bool = settings.get("build", False)
        self.beside: list[str] = settings.get("beside", [])
        self.pythons = [each for each in pythons if each.version != "2.7"]
        self.trees = TreeReader(
            Layout(settings.get("skip", []), settings.get("shallow", []), settings.get("rename", {}))
        )
        self.known: dict[str, set[str]] = defaultdict(set)  # the names that each module has had
        self.loaded: list[tuple[object, Modules]] = []

    def uv(self, *arguments: str | Path) -> bool:
        cache = self.scratch / "cache"
        variables = {"TMPDIR": str(self.scratch), "MACOSX_DEPLOYMENT_TARGET": "26.0", "UV_NO_CONFIG": "1"}
        done = subprocess.run(
            ["uv", "-q", "--cache-dir", cache, *arguments], capture_output=True, env=os.environ | variables
        )
        # The index's pages and what uv knows of the interpreters are worth keeping.
        for downloads in [*cache.glob("archive-*"), *cache.glob("wheels-*"), *cache.glob("sdists-*")]:
            shutil.rmtree(downloads)
        return done.returncode == 0

    def pythons_for(self, release: Release, platform: str | None) -> list[Python]:
        """The newest that was well established at the time comes first."""
        settled = f"{int(release.date[:4]) - 1}{release.date[4:]}"
        fitting = [each for each in self.pythons if admits(release, each.version)]
        fitting = [each for each in fitting if not platform or has_wheel(release, platform, each.version)]
        return [each for each in fitting[::-1] if each.date <= settled] or fitting

    def unpack(self, release: Release, target: Path) -> list[tuple[str, str]]:
        """The installed files with their digests, from the first wheel that holds modules."""
        choices: list[list[str]] = []
        for pattern, platform in PLATFORMS.items():
            for python in self.pythons_for(release, pattern)[:1]:
                choices.append(
                    [
                        "--no-build",
                        "--python-platform",
                        platform,
                        "--python-version",
                        f"{python.version}.99",
                        "--python",
                        str(self.pythons[-1].executable),
                    ]
                )
        if self.builds and release.has_sdist:
            choices += [["--python", str(each.executable)] for each in self.pythons_for(release, None)[:1]]
        for options in choices:
            shutil.rmtree(target, ignore_errors=True)
            if self.uv(
                "pip", "install", "--no-deps", "--target", target, *options, f"{self.name}=={release.version}"
            ):
                (record,) = target.glob("*.dist-info/RECORD")
                files = [(row[0], row[1]) for row in csv.reader(record.read_text().splitlines()) if row]
                if any(path.endswith(".py") for path, _ in files):
                    return files
        return []

    def import_release(self, release: Release, tree: Tree) -> Modules:
        unsettled = tree.unsettled()
        series = Version(release.version).release[:2] if self.load == "series" else release.version
        key = (series, {name: set(tree.modules[name]) for name in unsettled})
        for other, loaded in self.loaded:
            if other == key:
                return loaded
        asked = {
            name: sorted(n for n in self.known[name] | set(tree.modules[name]) if n.isidentifier())
            for name in unsettled
        }
        for python in self.pythons_for(release, r"-any$|manylinux.*x86_64")[:2]:
            environment = self.scratch / f"python{python.version}"
            if not environment.exists():
                self.uv("venv", "--python", python.executable, environment)
                # Older releases use pkg_resources without saying so.
                self.uv("pip", "install", "--python", environment, "setuptools<80")
            companions = self.beside
            wanted = [f"{self.name}=={release.version}", *companions]
            dates = ["--exclude-newer", release.date, "--exclude-newer-package", f"{self.name}=2999-01-01"]
            dates += [f"--upgrade-package={each}" for each in companions]
            if self.uv("pip", "install", "--python", environment, "--no-build", *dates, *wanted):
                tops = [name for name in tree.modules if "." not in name]
                if loaded := load(environment / "bin/python", tops, dict.fromkeys(tops, []) | asked):
                    self.loaded = [(key, loaded), *self.loaded[:3]]
                    return loaded
        print(f"{self.name} {release.version}: cannot be imported", flush=True)
        return {}

    def read(self, release: Release) -> Contents | None:
        target = self.scratch / "release"
        if not (files := self.unpack(release, target)):
            print(f"{self.name} {release.version}: has no wheel that can be read", flush=True)
            return None
        (metadata,) = target.glob("*.dist-info/METADATA")
        headers = email.parser.HeaderParser().parsestr(metadata.read_text(errors="replace"))
        requirements = tuple(" ".join(line.split()) for line in headers.get_all("Requires-Dist", []))
        libraries = [
            target / path for path, _ in files if re.search(r"\.(so|pyd)$|python[^/]*\.(dylib|dll)$", path)
        ]
        abi = (
            "" if self.name == "numpy" else numpy_abi_of([each for each in libraries if each.stat().st_size])
        )
        tree = self.trees.read(target, files)
        shutil.rmtree(target)
        modules = tree.resolve()
        if self.load:
            modules = with_loaded(tree, self.import_release(release, tree))
            self.remember(modules)
        return Contents(modules, requirements, abi)

    def remember(self, modules: Modules) -> None:
        for name, rows in modules.items():
            self.known[name].update(rows)
