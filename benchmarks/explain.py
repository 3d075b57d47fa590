#!/usr/bin/env python3
"""Times `stackmend explain` beside `python -c pass` on a short log, and beside grep on long ones."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GREP = ["grep", "-ciE", "error|failed|cannot|undefined|not found"]
CAUSE = """\
Traceback (most recent call last):
  File "/work/train.py", line 3, in <module>
    import torch
  File "/work/.venv/lib/python3.11/site-packages/torch/__init__.py", line 235, in <module>
    from torch._C import *
ImportError: libcudnn.so.8: cannot open shared object file: No such file or directory
"""
# A build's output, with the warnings and the words that make a filter's work hard.
BUILD_LINES = [
    "[{n}/90000] Building CXX object caffe2/CMakeFiles/torch_cpu.dir/__/aten/src/{a}/{b}.cpp.o",
    "/usr/bin/c++ -DUSE_{a} -I/src/third_party/{b}/include -O2 -Wall -Werror=format -std=c++17 -c /src/{a}.cpp",
    "/src/{a}/{b}.h:{n}:17: warning: unused variable '{b}' [-Wunused-variable]",
    '  {n} |   auto error_{a} = check_{b}(status, "failed to find {a}");',
    "copying build/lib/{a}/{b}.py -> build/bdist.linux-x86_64/wheel/{a}",
    "-- Looking for {a}_{b} - not found",
    "epoch {n}: 100%|██████████| 500/500 [00:12<00:00, 41.2it/s, loss=0.{n}]",
]
FLOOD_LINE = "E cuda_dnn.cc:{n}] Unable to register cuDNN factory: one has already been registered"


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: bytes


def measure(command: list[str]) -> Run:
    start = time.perf_counter()
    # Through a pipe: grep stops at the first match when it writes to /dev/null.
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout
        output = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def in_turns(commands: list[list[str]], rounds: int) -> list[Run]:
    """The median of each, run alternately so that a busy machine slows all alike."""
    runs = zip(*([measure(command) for command in commands] for _ in range(rounds)), strict=True)
    return [
        Run(
            statistics.median(run.seconds for run in own),
            statistics.median(run.cpu_seconds for run in own),
            max(run.megabytes for run in own),
            own[0].output,
        )
        for own in runs
    ]


def write_log(path: Path, megabytes: int, forms: list[str], cause_at: float) -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlucmfwp", k=chance.randint(4, 12))) for _ in range(5000)]

    def line() -> str:
        return chance.choice(forms).format(
            n=chance.randrange(90000), a=chance.choice(words), b=chance.choice(words)
        )

    piece = "".join(line() + "\n" for _ in range(20_000)).encode()
    count = max(1, round(megabytes * 1e6 / len(piece)))
    with path.open("wb") as log:
        for index in range(count + 1):
            log.write(CAUSE.encode() if index == round(cause_at * count) else b"")
            log.write(piece if index < count else b"")


def compare(title: str, stackmend: str, log: Path, peer: list[str], rounds: int) -> None:
    ours, theirs = in_turns([[stackmend, "explain", "--json", str(log)], peer], rounds)
    if json.loads(ours.output)["findings"][0]["subject"] != "libcudnn.so.8":
        sys.exit(f"{title}: the cause was not found")
    print(
        f"{title:30}{ours.seconds:9.4f} s {theirs.seconds:9.4f} s {ours.seconds / theirs.seconds:7.2f}"
        f"{ours.cpu_seconds / theirs.cpu_seconds:11.2f}{ours.megabytes:8.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stackmend", default=os.environ.get("STACKMEND", str(ROOT / "build/stackmend")))
    parser.add_argument("--python", default="/usr/bin/python3")
    parser.add_argument("--megabytes", type=int, default=1000)
    arguments = parser.parse_args()
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    print(f"{'':30}{'stackmend':>11}{'peer':>12}{'ratio':>8}{'CPU ratio':>11}{'memory':>11}")
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "build.log"
        log.write_text("loading the model\n" + CAUSE)
        compare("short log, python -c pass", arguments.stackmend, log, [arguments.python, "-c", "pass"], 200)
        for title, forms, cause_at in [
            ("cause at the start, grep", BUILD_LINES, 0.0),
            ("cause in the middle, grep", BUILD_LINES, 0.5),
            ("cause at the end, grep", BUILD_LINES, 1.0),
            ("in a flood of notes, grep", [*BUILD_LINES, FLOOD_LINE], 0.5),
        ]:
            write_log(log, arguments.megabytes, forms, cause_at)
            compare(title, arguments.stackmend, log, [*GREP, str(log)], 3)


if __name__ == "__main__":
    main()
