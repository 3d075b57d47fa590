"""Compiles stackmend for this machine, for `pip install` from the source."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from debian_libraries import unpack_debian_libraries
from metadata import ROOT

OLDEST_CMAKE = (3, 20)
INSTALL_A_COMPILER = {
    "linux": "`apt install g++` or `dnf install gcc-c++`",
    "darwin": "`xcode-select --install`",
    "win32": "`pacman -S mingw-w64-ucrt-x86_64-gcc` in MSYS2",
}


def _version_of(tool: str) -> tuple[int, ...]:
    """Empty if it is absent or does not run, as a launcher from pip does not in an isolated build."""
    try:
        done = subprocess.run([tool, "--version"], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return ()
    return tuple(int(number) for number in re.findall(r"\d+", done.stdout)[:2])


def lacking_tools() -> list[str]:
    """As requirements, which the installer then takes from its index."""
    cmake = [] if _version_of("cmake") >= OLDEST_CMAKE else ["cmake>={}.{}".format(*OLDEST_CMAKE)]
    return cmake + ([] if _version_of("ninja") else ["ninja"])


def require_compiler() -> None:
    if os.environ.get("CXX") or any(shutil.which(name) for name in ("c++", "g++", "clang++")):
        return
    how = INSTALL_A_COMPILER.get(sys.platform, "your system's package manager")
    sys.exit(
        f"stackmend is written in C++20, and no c++, g++ or clang++ is on PATH. Install one with {how}, "
        "name one in CXX, or install a wheel of stackmend, which needs none."
    )


def _job_count() -> int:
    """A compiler takes up to a gigabyte, and a container may show many more cores than its memory feeds."""
    most = 8
    if sys.platform == "linux":
        gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 30
        return max(1, min(len(os.sched_getaffinity(0)), gigabytes, most))
    return min(os.cpu_count() or 1, most)


def _cmake(*arguments: str | Path) -> None:
    if subprocess.call(["cmake", *map(str, arguments)]) != 0:
        sys.exit("stackmend could not be built; the reason is above.")


def _configure(build: Path, work: Path) -> None:
    options = [
        "-S",
        str(ROOT),
        "-B",
        str(build),
        "-G",
        "Ninja",
        *shlex.split(os.environ.get("CMAKE_ARGS", "")),
    ]
    first = subprocess.run(["cmake", *options], capture_output=True, check=False)
    if first.returncode == 0:
        sys.stderr.write(first.stderr.decode(errors="replace"))
        return
    lacking = build / "lacking-debian-packages.txt"
    if lacking.exists() and unpack_debian_libraries(lacking.read_text().split(), work / "libraries"):
        options.append(f"-DSTACKMEND_LIBRARIES={work / 'libraries/usr'}")
    _cmake(*options)


def build_and_install(work: Path) -> Path:
    """Returns the prefix, which is in `work`."""
    require_compiler()
    if lacking_tools():
        sys.exit(f"Building stackmend needs these: pip install {' '.join(map(repr, lacking_tools()))}")
    build, prefix = work / "build", work / "installed"
    _configure(build, work)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(_job_count())
    _cmake("--build", build, "--target", "stackmend", "--parallel", jobs)
    _cmake("--install", build, "--prefix", prefix, "--strip")
    return prefix
