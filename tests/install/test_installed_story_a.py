"""stackmend, installed as a user would, diagnoses a real broken environment."""

import json
from pathlib import Path

import pytest

from cases import ALL_CASES
from packed import ROOT, pip_install, succeed, target_of
from recipes.install import conda_python
from workshop import Venv, run

pytestmark = pytest.mark.full

(STORY_A,) = (case for case in ALL_CASES if case.name == "story-a")


def assert_diagnoses(*command: str | Path) -> None:
    STORY_A.recipe.build()
    done = STORY_A.run(*command, "--json")
    assert target_of(done) == STORY_A.target
    assert STORY_A.cause.matches(json.loads(done.stdout)["findings"][0]), done.stdout


def test_from_the_wheel_with_the_storys_own_python(wheel: Path, tmp_path: Path):
    STORY_A.recipe.build()
    # Beside the environment, which other tests share.
    succeed(STORY_A.python, "-B", "-m", "pip", "install", "--no-index", "--target", tmp_path, wheel)
    assert_diagnoses("env", f"PYTHONPATH={tmp_path}", STORY_A.python, "-B", "-m", "stackmend")


def test_from_a_git_url(tmp_path: Path):
    """It compiles the last commit, for some minutes. CMAKE_ARGS=-DCMAKE_BUILD_TYPE=None takes a third as long."""
    venv = Venv(tmp_path / "venv")
    pip_install(venv.python, f"git+{ROOT.as_uri()}")
    assert_diagnoses(venv.prefix / "bin/stackmend", "check", STORY_A.target)


def test_the_module_runs_on_python_2(wheel: Path, tmp_path: Path):
    recipe = conda_python("2.7")
    recipe.build()
    python = recipe.folders.python
    succeed(python, "-B", "-m", "pip", "install", "--no-index", "--user", wheel, PYTHONUSERBASE=str(tmp_path))
    done = run(python, "-B", "-m", "stackmend", "--json", PYTHONUSERBASE=str(tmp_path))
    assert target_of(done) == str(recipe.folders.env)
