"""What a build from the source says when the machine lacks something."""

import re
import sys
import tarfile
from pathlib import Path

from packed import ROOT, succeed
from workshop import Venv, run


def test_without_a_compiler_pip_says_what_to_install(tmp_path: Path):
    pip = (sys.executable, "-m", "pip", "--python", Venv(tmp_path / "venv").python)
    done = run(*pip, "install", "--no-index", ROOT, PATH=str(tmp_path))
    assert done.returncode == 1 and "apt install g++" in done.stderr and "Traceback" not in done.stderr


def test_the_source_archive_configures_and_lacking_libraries_are_all_named(tmp_path: Path):
    script = "import backend, sys; print(backend.build_sdist(sys.argv[1]))"
    name = succeed(sys.executable, "-B", "-c", script, tmp_path, cwd=ROOT / "packaging").strip()
    with tarfile.open(tmp_path / name) as archive:
        archive.extractall(tmp_path)
    command = (
        "cmake",
        "-G",
        "Ninja",
        "-S",
        tmp_path / name.removesuffix(".tar.gz"),
        "-B",
        tmp_path / "build",
    )
    done = run(*command, "-DCMAKE_IGNORE_PATH=/usr/include;/include", PATH="/usr/bin:/bin")
    assert done.returncode == 1 and "brew install" in done.stderr
    listed = re.findall(r"^\S+-dev", (ROOT / "scripts/packages/build.txt").read_text(), re.MULTILINE)
    assert set(re.findall(r"apt install (.*)", done.stderr)[0].split()) == set(listed)
    succeed(*command, "-DCMAKE_IGNORE_PATH=")
