"""Times choosing among 50 releases beside bisecting them with `pip install` and an import.

usage: python3 benchmarks/releases.py    (needs nginx)

The releases are generated: 100 modules and 1 MB of data each. The newest is installed, and the name that an
application imports left after the 25th. Both sides use the same nginx on loopback.
"""

import importlib
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/fix"))
loopback_index = importlib.import_module("loopback_index").loopback_index

STACKMEND = os.environ.get("STACKMEND") or str(Path(__file__).parents[1] / "build/stackmend")
RELEASES, LAST_GOOD, ROUNDS = 50, 25, 3


def write_wheel(folder: Path, name: str, version: str, files: dict[str, str | bytes]) -> Path:
    info = f"{name}-{version}.dist-info"
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    files[f"{info}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{info}/RECORD"] = "".join(f"{member},,\n" for member in [*files, f"{info}/RECORD"])
    path = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in files.items():
            archive.writestr(member, content)
    return path


def write_release(folder: Path, number: int) -> Path:
    body = "".join(f"def function_{each}(x):\n    return x + {number}\n" for each in range(40))
    files: dict[str, str | bytes] = {
        "lib/__init__.py": body + ("def helper(): ...\n" if number <= LAST_GOOD else ""),
        "lib/data.bin": random.Random(number).randbytes(1_000_000),
    }
    return write_wheel(
        folder, "lib", f"1.{number}", files | {f"lib/part_{each}.py": body for each in range(100)}
    )


def install(python: Path, url: str, *requirements: str) -> None:
    options = ["--quiet", "--no-cache-dir", "--disable-pip-version-check", "--index-url", url]
    subprocess.run([python, "-m", "pip", "--isolated", "install", *options, *requirements], check=True)


def by_bisecting(python: Path, url: str) -> str:
    good, bad = 0, RELEASES
    while bad - good > 1:
        middle = (good + bad) // 2
        install(python, url, f"lib==1.{middle}")
        works = subprocess.run([python, "-c", "import app"], stderr=subprocess.DEVNULL).returncode == 0
        good, bad = (middle, bad) if works else (good, middle)
    return f"1.{good}"


def by_stackmend(python: Path, url: str) -> str:
    command: list[str | Path] = [STACKMEND, "fix", python, "--dry-run", "--json", "--index-url", url]
    (change,) = json.loads(subprocess.run(command, capture_output=True).stdout)["repair"]["packages"]
    return str(change["to"])


def main(root: Path) -> None:
    wheels = [write_release(root, number) for number in range(1, RELEASES + 1)]
    wheels.append(write_wheel(root, "app", "1.0", {"app.py": "from lib import helper\n"}))
    subprocess.run([sys.executable, "-m", "venv", root / "env"], check=True)
    python = root / "env/bin/python"
    ways = (by_stackmend, by_bisecting)
    seconds: list[list[float]] = [[], []]
    with loopback_index(root / "index", wheels) as index:
        for _ in range(ROUNDS):
            install(python, index.url, "app", f"lib==1.{RELEASES}")
            for way, times in zip(ways, seconds, strict=True):
                start = time.perf_counter()
                assert way(python, index.url) == f"1.{LAST_GOOD}"
                times.append(time.perf_counter() - start)
    ours, theirs = map(statistics.median, seconds)
    print(f"stackmend {ours:.2f} s, bisecting with pip {theirs:.2f} s: {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
