"""Brings data/history up to date with the releases on a package index.

Only releases that the files do not hold yet are read; delete a package's file to have it read anew. uv, which must
be on PATH, downloads them from its own index. This imports the releases of some packages, so run it in a sandbox.
"""

import argparse
import datetime
import itertools
import subprocess
import tempfile
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from packaging.version import Version

import store
from index import list_releases
from release_reader import Python, ReleaseReader
from standard_library import read_standard_library
from store import Contents, Release

HERE = Path(__file__).resolve().parent


def fill(releases: list[Release], read: Callable[[Release], Contents | None]) -> None:
    """Reads the ends of a minor series, and what lies between only where they differ."""
    pending = list(releases)
    for end in (0, -1):
        while pending and not pending[end].contents:
            pending[end].contents = read(pending[end])
            if not pending[end].contents:
                pending.pop(end)
    if all(each.contents for each in pending):
        return
    if pending[0].contents == pending[-1].contents:
        for each in pending:
            each.contents = each.contents or pending[0].contents
        return
    middle = len(pending) // 2
    fill(pending[: middle + 1], read)
    fill(pending[middle if pending[middle].contents else middle + 1 :], read)


def update_package(
    name: str, settings: dict[str, Any], releases: list[Release], stored: list[Release], pythons: list[Python]
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        reader = ReleaseReader(name, settings, pythons, Path(scratch))
        contents = {each.version: each.contents for each in stored}
        for release in releases:
            release.contents = contents.get(release.version)
            if release.contents and reader.load:
                reader.remember(release.contents.modules)
        failed: set[str] = set()

        def read(release: Release) -> Contents | None:
            result = None if release.version in failed else reader.read(release)
            if not result:
                failed.add(release.version)
            return result

        for _, series in itertools.groupby(releases, lambda each: Version(each.version).release[:2]):
            fill(list(series), read)


def copy_requirements(releases: list[Release], others: list[Release]) -> None:
    contents = {each.version: each.contents for each in others}
    for release in releases:
        if other := contents.get(release.version):
            release.contents = Contents({}, other.requirements, other.numpy_abi)


def standard_releases(stored: list[Release], pythons: list[Python]) -> list[Release]:
    releases = {each.version: each for each in stored}
    known: dict[str, set[str]] = {}
    for python in pythons:
        if python.version not in releases:
            contents = read_standard_library(python.executable, known)
            releases[python.version] = Release(python.version, python.date, contents=contents)
    return sorted(releases.values(), key=lambda each: Version(each.version))


def write_list(
    directory: Path, packages: dict[str, dict[str, Any]], name: str, releases: list[Release]
) -> None:
    """packages.tsv has the date, then each package's name, title, import names, abbreviations and what it is like."""
    path = directory / "packages.tsv"
    lines = (
        {line.partition("\t")[0]: line for line in path.read_text().splitlines()[1:]} if path.exists() else {}
    )
    tops = {
        module for each in releases if each.contents for module in each.contents.modules if "." not in module
    }
    short = " ".join(f"{key}={module}" for key, module in packages[name].get("short", {}).items())
    lines[name] = "\t".join(
        [
            name,
            packages[name].get("title", name),
            " ".join(sorted(tops)),
            short,
            packages[name].get("like", ""),
        ]
    )
    path.write_text(
        "\n".join([str(datetime.date.today()), *(lines[each] for each in packages if each in lines), ""])
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", help="the URL of an index that gives upload times")
    parser.add_argument("names", nargs="*", help="only these packages; `python` is the standard library")
    parser.add_argument(
        "--pythons", nargs="+", type=Path, required=True, help="an interpreter of each series"
    )
    parser.add_argument("--list", type=Path, default=HERE / "packages.toml")
    parser.add_argument("--output", type=Path, default=HERE.parents[1] / "data/history")
    arguments = parser.parse_args()
    listed = tomllib.loads(arguments.list.read_text())
    packages = {"python": {"title": "Python"}} | listed["packages"]
    ask = ["-c", "import sys; print('%d.%d' % sys.version_info[:2])"]
    found = {subprocess.check_output([each, *ask], text=True).strip(): each for each in arguments.pythons}
    pythons = [
        Python(version, date, found[version])
        for version, date in listed["pythons"].items()
        if version in found
    ]
    for name in arguments.names or packages:
        path = arguments.output / f"{name}.zst"
        stored = store.read(path) if path.exists() else []
        if name == "python":
            releases = standard_releases(stored, pythons)
        else:
            releases = list_releases(arguments.index, name, packages[name].get("since", listed["since"]))
            if like := packages[name].get("like"):
                copy_requirements(releases, store.read(arguments.output / f"{like}.zst"))
            else:
                update_package(name, packages[name], releases, stored, pythons)
        store.write(path, releases)
        write_list(arguments.output, packages, name, releases)
        count = sum(each.contents is not None for each in releases)
        print(f"{name}: {count} of {len(releases)} releases, {path.stat().st_size // 1000} kB", flush=True)


if __name__ == "__main__":
    main()
