"""Writes data/packages/wheels.toml from a package index: wheels.py INDEX_URL"""

import json
import re
import sys
import urllib.request
from collections import defaultdict
from pathlib import Path

# Each distribution, and its oldest release that data/packages/ has builds or rules for.
OLDEST = {
    "torch": "1.4",
    "torchvision": "0.5",
    "torchaudio": "0.4",
    "triton": "2.0",
    "triton-windows": "3.1",
    "tensorflow": "1.15",
    "tensorflow-gpu": "1.15",
    "jaxlib": "0.4.23",
    "onnxruntime": "1.11",
    "onnxruntime-gpu": "1.11",
} | {f"cupy-cuda{line}": "4" for line in "80 90 92 100 101 102 110 111 112 11x 12x 13x".split()}

PLATFORMS = (
    (r"manylinux(\w+?)_(x86_64|aarch64)", "linux"),
    (r"macosx_(\d+_\d+)_(x86_64|arm64|universal2)", "macos"),
    (r"win()_(amd64)", "windows"),
)
OLD_MANYLINUX = {"1": "2.5", "2010": "2.12", "2014": "2.17"}
ARCHITECTURES = {"amd64": ["x86_64"], "aarch64": ["arm64"], "universal2": ["x86_64", "arm64"]}

Numbers = tuple[int, ...]


def numbers(version: str) -> Numbers:
    return tuple(int(part) for part in re.findall(r"\d+", version))


def dotted(version: Numbers) -> str:
    return ".".join(map(str, version))


def file_names(index: str, name: str) -> list[str]:
    accept = {"Accept": "application/vnd.pypi.simple.v1+json"}
    with urllib.request.urlopen(urllib.request.Request(f"{index}/{name}/", headers=accept)) as reply:
        return [file["filename"] for file in json.load(reply)["files"] if not file.get("yanked")]


def platforms_of(tags: str) -> list[tuple[str, Numbers]]:
    """Each platform of a wheel, with the oldest glibc or macOS that it runs on."""
    found = []
    for pattern, system in PLATFORMS:
        for floor, architecture in re.findall(pattern, tags):
            oldest = numbers(OLD_MANYLINUX.get(floor, floor))
            found += [
                (f"{system}-{each}", oldest) for each in ARCHITECTURES.get(architecture, [architecture])
            ]
    return found


def python_runs(pythons: set[Numbers]) -> list[str]:
    """One range for each major version, such as 3.8-3.12. A mirror may lack a wheel in between."""
    majors = [[python for python in sorted(pythons) if python[0] == major] for major in (2, 3)]
    return [f"{dotted(run[0])}-{dotted(run[-1])}" for run in majors if run]


def releases(files: list[str], oldest: str) -> dict[str, tuple[str, ...]]:
    pythons: dict[str, dict[str, set[Numbers]]] = defaultdict(lambda: defaultdict(set))
    floors: dict[tuple[str, str], Numbers] = {}
    for file in files:
        wheel = re.fullmatch(r"[^-]+-([\d.]+(?:\.post\d+)?)(?:-\d\w*)?-cp(\d)(\d+)-\w+-(.+)\.whl", file)
        if not wheel or numbers(wheel[1]) < numbers(oldest):
            continue
        for platform, floor in platforms_of(wheel[4]):
            pythons[wheel[1]][platform].add((int(wheel[2]), int(wheel[3])))
            floors[wheel[1], platform] = min(floor, floors.get((wheel[1], platform), floor))
    return {
        version: tuple(
            f"{platform} {run} {dotted(floors[version, platform])}".strip()
            for platform in sorted(pythons[version])
            for run in python_runs(pythons[version][platform])
        )
        for version in sorted(pythons, key=numbers)
    }


def main() -> None:
    text = (
        "# Written by scripts/tables/wheels.py from the names of the published wheels.\n"
        "# An entry of `on` is a platform, its Pythons, and the oldest glibc or macOS.\n"
    )
    for name, oldest in OLDEST.items():
        versions = defaultdict(list)
        for version, platforms in releases(file_names(sys.argv[1].rstrip("/"), name), oldest).items():
            versions[platforms].append(version)
        for platforms, alike in versions.items():
            text += f'\n[[release]]\nname = "{name}"\nversions = {json.dumps(alike)}\n'
            text += f"on = {json.dumps(platforms)}\n"
            text += 'source = "observed: wheel names"\n'
    (Path(__file__).parents[2] / "data/packages/wheels.toml").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
