"""The examples that open the manual's pages come out as printed, on the real packages."""

import re
import sys
from pathlib import Path

import pytest

from programs import STACKMEND
from recipes.tools import run as succeed
from recipes.tools import uv
from workshop import SYSTEM_PYTHON, run

pytestmark = pytest.mark.full

DOCS = Path(__file__).parents[2] / "docs"
CARTPOLE = "import gym\n\nenv = gym.make('CartPole-v1')\nenv.reset()\nenv.step(0)\n"


def project(directory: Path, *packages: str) -> Path:
    uv("venv", "--no-project", "--python", SYSTEM_PYTHON, directory / ".venv")
    uv("pip", "install", "--python", directory / ".venv", *packages)
    return directory


def web(home: Path) -> Path:
    directory = project(home / "web", "flask==2.2.2", "werkzeug==2.3.8")
    run(STACKMEND, "snapshot", "-o", "yesterday.json.gz", cwd=directory)
    uv("pip", "install", "--python", directory / ".venv", "werkzeug==3.1.9")
    return directory


def cartpole(home: Path) -> Path:
    directory = project(home / "cartpole", "gym==0.26.2", "numpy==2.4.6")
    (directory / "train.py").write_text(CARTPOLE)
    (directory / "requirements.txt").write_text("gym==0.26.2\nnumpy\n")
    return directory


def cartpole_with_wheels(home: Path) -> Path:
    directory = cartpole(home)
    platform = ["--only-binary", ":all:", "--dest", home / "wheels"]
    succeed(SYSTEM_PYTHON, "-m", "pip", "download", *platform, "numpy==1.26.4")
    (directory / "uv.toml").write_text(f'no-index = true\nfind-links = ["{home}/wheels"]\n')
    return directory


def install_for(platform: str, python: str, package: str, home: Path) -> None:
    uv(
        "pip",
        "install",
        "--python-platform",
        platform,
        "--python-version",
        python,
        "--target",
        home / "packages",
        package,
    )


def windows(home: Path) -> Path:
    install_for("windows", "3.12", "numpy==1.26.4", home)
    next(home.glob("packages/numpy.libs/*.dll")).unlink()
    return home


def macos(home: Path) -> Path:
    install_for("x86_64-apple-darwin", "3.11", "pillow==10.4.0", home)
    return home


def wheel(home: Path) -> Path:
    succeed(sys.executable, "-m", "pip", "download", "--no-deps", "--dest", home / "dist", "shapely==2.0.1")
    return home


SETTINGS = {
    "../README": cartpole_with_wheels,
    "check": web,
    "snapshot": web,
    "run": cartpole,
    "ci": cartpole,
    "windows": windows,
    "macos": macos,
    "wheels": wheel,
}


@pytest.mark.parametrize("page", SETTINGS)
def test_the_first_example(page: str, tmp_path: Path):
    command, shown = re.findall(r"(?s)```console\n\$ (.*?)\n(.*?)```", (DOCS / f"{page}.md").read_text())[0]
    directory = SETTINGS[page](tmp_path)
    # The project's Python comes first, or `fix` would take the one that runs these tests.
    own = f"{directory}/.venv/bin:" if " fix " in command else ""
    path = f"{own}{STACKMEND.parent}:{Path(sys.executable).parent}:/usr/bin:/bin"
    done = run("sh", "-c", f"{command} 2>&1", cwd=directory, PATH=path, PIP_NO_INDEX="1")
    # That variable keeps the test from any real index, and the printed commands follow it.
    printed = " ".join(done.stdout.replace(str(tmp_path), "/home/user").replace(" --no-index", "").split())
    for part in re.split(r"\.\.\.\n", shown):
        passage = " ".join(part.split())
        assert passage in printed, done.stdout
        printed = printed.partition(passage)[2] if passage else printed
