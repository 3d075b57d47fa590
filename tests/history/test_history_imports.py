"""The built-in history against real imports of seeded releases."""

import json
import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import store
from programs import STACKMEND, require
from recipes.install import base_interpreter
from release_reader import Python, has_wheel

DATA = Path(__file__).parents[2] / "data/history"
UV = Path(sys.executable).with_name("uv")
# Each needs a framework of several GB beside it, or a system library.
LARGE = (
    "torch",
    "tensorflow",
    "keras",
    "transformers",
    "accelerate",
    "diffusers",
    "peft",
    "timm",
    "trl",
    "xformers",
)
LARGE += ("sentence-", "pytorch-", "lightning", "triton", "bitsandbytes", "opencv-", "python")

# For each name: true, false, or null where something else went wrong, such as an optional dependency.
ASK = """
import importlib, json, sys, warnings
warnings.simplefilter("ignore")
def has(module, name):
    try:
        value = importlib.import_module(module)
    except ModuleNotFoundError as error:
        return False if (module + ".").startswith(str(error.name) + ".") else None
    for part in filter(None, name.split(".")):
        try:
            value = getattr(value, part)
        except AttributeError:
            return "." not in name and has(module + "." + name, "") if hasattr(value, "__path__") else False
    return True
answers = []
for module, name in json.loads(sys.argv[1]):
    try:
        answers.append(has(module, name))
    except BaseException:
        answers.append(None)
print("\\n" + json.dumps(answers))
"""


def names_to_ask(
    releases: list[store.Release], release: store.Release, chance: random.Random
) -> list[tuple[str, str]]:
    """Half are from this release, and half are what another has in other places."""
    names = []
    for attempt in range(400):
        modules = (release if len(names) % 2 else chance.choice(releases)).contents.modules
        module = chance.choice(sorted(modules))
        name = chance.choice(sorted(modules[module]))
        value = modules[module][name]
        is_on_instances = "." in name and (value == "v" or name.rpartition(".")[2].startswith("__"))
        is_new_here = len(names) % 2 or attempt > 200 or name not in release.contents.modules.get(module, {})
        if value != "?" and not is_on_instances and is_new_here and len(names) < 14:
            names.append((module, name))
    return names


def really_has(package: str, release: store.Release, names: list, directory: Path) -> list[bool | None]:
    year = int(release.date[:4])
    for minor in range(min(max(year - 2012, 8), 13), 7, -1):
        python = Python(f"3.{minor}", "", directory / "bin/python")
        if not has_wheel(release, "-any$|manylinux.*x86_64", python.version):
            continue
        dates = ["--exclude-newer", release.date, "--exclude-newer-package", f"{package}=2999-01-01"]
        wanted = [f"{package}=={release.version}", "setuptools", *(["jaxlib"] if package == "jax" else [])]
        steps = [
            ["venv", "--clear", "-p", base_interpreter(python.version), directory],
            ["pip", "install", "-p", directory, "--no-build", *dates, *wanted],
        ]
        if all(
            subprocess.run([UV, "-q", "--no-cache", *each], capture_output=True).returncode == 0
            for each in steps
        ):
            command = [python.executable, "-c", ASK, json.dumps(names)]
            variables = {"HF_HUB_OFFLINE": "1", "MPLBACKEND": "agg", "HOME": str(directory)}
            done = subprocess.run(
                command,
                capture_output=True,
                text=True,
                env=variables,
                cwd=directory,
                stdin=subprocess.DEVNULL,
            )
            return json.loads(done.stdout.splitlines()[-1]) if done.returncode == 0 else []
    return []


@pytest.mark.full
def test_the_history_agrees_with_real_imports(tmp_path: Path):
    require("micromamba")
    chance = random.Random(int(os.environ.get("STACKMEND_TEST_SEED", "1")))
    packages = sorted(path.stem for path in DATA.glob("*.zst") if not path.stem.startswith(LARGE))
    chance.shuffle(packages)
    pairs: list[tuple[str, bool]] = []
    for package in packages * 2:
        releases = [
            each for each in store.read(DATA / f"{package}.zst") if each.contents and each.contents.modules
        ]
        release = chance.choice(releases)
        names = names_to_ask(releases, release, chance)
        for (module, name), truth in zip(
            names, really_has(package, release, names, tmp_path / "env"), strict=False
        ):
            if truth is not None:
                pairs.append((f"{package} {release.version} {module}.{name}".rstrip("."), truth))
        if len(pairs) >= 500:
            break
    questions = "\n".join(question for question, _ in pairs[:500])
    said = subprocess.check_output(
        [STACKMEND.parent / "tests/history_dump"], input=questions, text=True
    ).split()
    outcomes = [(question, truth, answer) for (question, truth), answer in zip(pairs, said, strict=False)]
    print(Counter(each[1:] for each in outcomes))
    wrong = [each for each in outcomes if each[2] != ("present" if each[1] else "missing")]
    print(*wrong, sep="\n")
    assert len(outcomes) == 500 and not [each for each in wrong if each[2] == "missing"]
    assert sum(each[2] == "present" for each in wrong) <= 5
