"""The executable under test, installed and packed as a release is."""

import json
import os
import subprocess
import sys
from pathlib import Path

from workshop import STACKMEND

ROOT = Path(__file__).resolve().parents[2]
TOOLS = Path(sys.executable).parent
TARGET = f"linux-{os.uname().machine}"


def succeed(*command: str | Path, cwd: str | Path = "/", **variables: str) -> str:
    """With the caller's variables, since an installer may need them to reach its index."""
    done = subprocess.run(command, env=os.environ | variables, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def cmake_install(prefix: Path) -> Path:
    succeed("cmake", "--install", STACKMEND.parent, "--prefix", prefix, "--strip")
    return prefix


def bundle(installed: Path, output: Path) -> Path:
    succeed(sys.executable, "-B", ROOT / "packaging/bundle.py", installed, TARGET, output)
    return output


def pip_install(python: Path, *arguments: str | Path) -> None:
    succeed(sys.executable, "-m", "pip", "--python", python, "install", "--no-cache-dir", *arguments)


def target_of(done: subprocess.CompletedProcess[str]) -> str:
    assert done.returncode in (0, 1), done.stdout + done.stderr
    return json.loads(done.stdout)["targets"][0].split(" (")[0]
