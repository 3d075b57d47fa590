"""A home folder with one project in it, in which a real build fails and `run --fix` gets it through."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from programs import STACKMEND, require
from recipes.folders import uv_cache
from reports import parse_report

large = pytest.mark.full

_BUILD_VARIABLES = (
    "CUDA",
    "NVCC",
    "XDG_",
    "HDF5",
    "LIBTORCH",
    "PYTHON",
    "LD_",
    "CONDA",
    "VIRTUAL_ENV",
    "MAKE",
)


class Home:
    def __init__(self, parent: Path, name: str = "home"):
        self.path = parent / name
        self.project = self.path / "project"
        self.project.mkdir(parents=True)
        real = Path.home()
        self.variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(_BUILD_VARIABLES) and name not in ("LIBRARY_PATH", "CPATH", "CC", "CXX")
        } | {
            "HOME": str(self.path),
            "SHELL": "/bin/sh",
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            # The installers keep their settings and downloads.
            "XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME", str(real / ".config")),
            "UV_CACHE_DIR": str(uv_cache()),
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(real / ".rustup")),
        }

    def write(self, files: dict[str, str]) -> None:
        """Paths start at the project."""
        for name, text in files.items():
            path = self.project / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            path.chmod(0o755 if text.startswith("#!") else 0o644)

    def shell(self, script: str) -> str:
        done = subprocess.run(
            ["sh", "-ec", script],
            cwd=self.project,
            env=self.variables,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
        return done.stdout

    def stackmend(self, *words: str, **options) -> subprocess.CompletedProcess[str]:
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run(
            [STACKMEND, *words],
            cwd=self.project,
            env=self.variables,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=3000,
            check=False,
            **options,
        )

    def fix(self, command: str, *options: str, **more) -> tuple[dict, str]:
        """The JSON document, and all that there is to know should an assertion fail."""
        words = [word.replace("~/", f"{self.path}/") for word in shlex.split(command)]
        done = self.stackmend("run", "--fix", "--json", *options, "--", *words, **more)
        document = parse_report(done.stdout)
        assert document.get("status") == done.returncode, done.stdout
        return document, done.stderr[-6000:] + done.stdout


@dataclass(frozen=True)
class Build:
    name: str
    command: str
    files: dict[str, str]
    remedies: list[str]
    """A part of each remedy that is tried, in order. One that is taken back starts with `!`."""
    proof: str
    """A script that passes only if the result works."""
    setup: str = ""
    needs: str = "gcc"
    variables: dict[str, str] = field(default_factory=dict)
    options: tuple[str, ...] = ()

    def prepare(self, home: Home) -> None:
        require(*self.needs.split())
        home.write(self.files)
        home.shell(self.setup)
        for name, value in self.variables.items():
            home.variables[name] = value.replace("~/", f"{home.path}/").replace(
                "$PATH", home.variables["PATH"]
            )

    def check(self, home: Home) -> None:
        self.prepare(home)
        sources = {path: path.read_bytes() for path in (home.project / name for name in self.files)}
        pristine = shutil.copytree(home.project, home.path / ".pristine")
        document, story = home.fix(self.command, "--yes", *self.options)
        attempts = document["fix"]["attempts"]
        assert document["status"] == 0 and document["fix"]["fixed"], story
        assert len(attempts) == len(self.remedies), story
        for attempt, wanted in zip(attempts, self.remedies, strict=True):
            assert wanted.lstrip("!").replace("~/", f"{home.path}/") in attempt["remedy"], story
            assert (attempt["result"] == "taken back") == wanted.startswith("!"), story
        assert all(path.read_bytes() == text for path, text in sources.items())
        home.shell(self.proof)

        # The printed command must do it alone, from the start.
        shutil.rmtree(home.project)
        pristine.rename(home.project)
        home.shell(document["fix"]["shell"])
        home.shell(self.proof)


def each_of(*builds: Build):
    """A name such as `B3-binding` starts with its story's row."""
    rows = (re.findall(r"^([A-D]\d+)-", build.name) for build in builds)
    cases = [
        pytest.param(build, id=build.name, marks=[pytest.mark.story(*row)] if row else [])
        for build, row in zip(builds, rows, strict=True)
    ]
    return pytest.mark.parametrize("build", cases)
