"""Times `stackmend check` beside its peers in one run, and shows how it scales.

usage: python3 benchmarks/check.py ENVIRONMENT    (a venv with PyTorch)
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

STACKMEND = os.environ.get("STACKMEND") or str(Path(__file__).parents[1] / "build/stackmend")
ROUNDS = 9

Command = Sequence[str | Path]


def measure(command: Command) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd="/")
    peak_kilobytes = os.wait4(child.pid, 0)[2].ru_maxrss
    return time.perf_counter() - start, peak_kilobytes / 1024


def compare(commands: dict[str, Command]) -> None:
    """Takes turns, so that a busy moment costs every command alike. The first round only fills the page cache."""
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(ROUNDS + 1)][1:]
    seconds = {name: statistics.median(each[name][0] for each in rounds) for name in commands}
    first = next(iter(seconds.values()))
    for name in commands:
        megabytes = max(each[name][1] for each in rounds)
        print(f"  {name:<28} {seconds[name]:7.3f} s {seconds[name] / first:7.2f}x {megabytes:6.0f} MB")


def generate_environment(prefix: Path, packages: int) -> Path:
    """Packages of a hundred modules each, which all use one base package."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    (site,) = prefix.glob("lib/python*/site-packages")
    body = "import base\n" + "def function(a, b=base.value):\n    return a + b\n" * 50
    (site / "base.py").write_text("value = 1\n")
    for number in range(packages):
        name = f"package{number}"
        files = {f"{name}/module{index}.py": body for index in range(100)}
        files[f"{name}/__init__.py"] = "".join(f"from . import module{index}\n" for index in range(100))
        record = "".join(f"{path},,{len(text)}\n" for path, text in files.items())
        files[f"{name}-1.dist-info/METADATA"] = f"Name: {name}\nVersion: 1\n"
        files[f"{name}-1.dist-info/RECORD"] = record
        for path, text in files.items():
            (site / path).parent.mkdir(exist_ok=True)
            (site / path).write_text(text)
    return prefix


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    prefix = Path(sys.argv[1]).absolute()
    files = [path for path in prefix.rglob("*") if path.is_file()]
    libraries = [path for path in files if path.name.endswith(".so") or ".so." in path.name]
    print(f"{len(files)} files, {len(libraries)} shared libraries, {os.cpu_count()} cores")
    compare(
        {
            "stackmend check": [STACKMEND, "check", prefix],
            "python -c 'import torch'": [prefix / "bin/python", "-c", "import torch"],
            "ldd -r on every library": ["ldd", "-r", *libraries],
            "find (names only)": ["find", prefix],
            "find (with sizes)": ["find", prefix, "-printf", "%s\n"],
        }
    )
    print("generated environments")
    with tempfile.TemporaryDirectory() as folder:
        sizes = {f"{count * 100} modules": Path(folder) / str(count) for count in (50, 500)}
        compare(
            {
                name: [STACKMEND, "check", generate_environment(path, int(path.name))]
                for name, path in sizes.items()
            }
        )


if __name__ == "__main__":
    main()
