"""Runs the installers and compilers."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from recipes.folders import cache_root, uv_cache
from recipes.lock import locked

DEBIAN_PYTHON = "/usr/bin/python3"

# These would make an installer see, or write to, another environment than the one being built.
_LEAKING_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH")


class BuildError(Exception):
    pass


class MicromambaMissing(BuildError):
    pass


def run(*command: str | Path) -> None:
    variables = {name: value for name, value in os.environ.items() if name not in _LEAKING_VARIABLES}
    # Downloads stay on the file system of the environments, so that they can be hard-linked.
    downloads = cache_root() / "downloads"
    variables |= {
        "UV_CACHE_DIR": str(uv_cache()),
        "UV_PYTHON_DOWNLOADS": "never",
        "PIP_CACHE_DIR": str(downloads / "pip"),
        "CONDA_PKGS_DIRS": str(downloads / "conda"),
        "PYTHONNOUSERSITE": "1",
    }
    words = [str(word) for word in command]
    done = subprocess.run(
        words, env=variables, cwd=cache_root(), capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode != 0:
        raise BuildError(f"{shlex.join(words)} exited with {done.returncode}\n{done.stdout}{done.stderr}")


def uv(*arguments: str | Path) -> None:
    run(Path(sys.executable).with_name("uv"), *arguments)


def micromamba(*arguments: str | Path) -> None:
    program = shutil.which("micromamba")
    if program is None:
        raise MicromambaMissing("micromamba is not on PATH, and this case needs packages from conda-forge")
    # Two of them would unpack one package into the cache at once.
    with locked(cache_root() / "micromamba.lock"):
        run(program, *arguments, "--yes")
