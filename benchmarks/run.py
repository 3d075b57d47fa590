"""Times programs under `stackmend run` against the same programs alone, after their start-up.

usage: python3 benchmarks/run.py PYTHON...    (3.8, 3.11 and 3.13 are watched in different ways)
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from check import ROUNDS, STACKMEND, Command

PROGRAM = """
import json, time
try:
    import never_installed
except ImportError:
    pass

def step(number):
    return number + 1

def calls():
    for number in range(4000000):
        step(number)

def exceptions():
    empty = {}
    for number in range(2000000):
        try:
            empty[number]
        except KeyError:
            pass

for work in calls, exceptions:
    start = time.process_time()
    work()
    print(work.__name__, time.process_time() - start)
"""


def cpu_seconds(command: Command, folder: str) -> dict[str, float]:
    lines = subprocess.check_output(command, cwd=folder, text=True).splitlines()
    return {name: float(seconds) for name, seconds in map(str.split, lines)}


def compare(label: str, command: Command, folder: str) -> None:
    """Takes turns, and gives the median of the pairs' ratios, so that a busy moment costs both alike."""
    watched = [STACKMEND, "run", "--", *command]
    pairs = [(cpu_seconds(command, folder), cpu_seconds(watched, folder)) for _ in range(ROUNDS)]
    for name in pairs[0][0]:
        seconds = statistics.median(alone[name] for alone, _ in pairs)
        ratio = statistics.median(under_run[name] / alone[name] for alone, under_run in pairs)
        print(f"  {label:<12} {name:<12} {seconds:6.3f} s alone {ratio:6.2f}x under run")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "train.py").write_text(PROGRAM)
        for python in sys.argv[1:]:
            print(subprocess.check_output([python, "--version"], text=True).strip())
            for words in ["train.py"], ["-m", "train"]:
                compare(" ".join(words), [python, *words], folder)


if __name__ == "__main__":
    main()
