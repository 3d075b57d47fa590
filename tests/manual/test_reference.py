"""The help, and the files that scripts/reference makes of it."""

import copy
import shlex
import sys
from pathlib import Path

import pytest

from programs import STACKMEND
from reports import parse_report, schema_faults
from workshop import Venv, run

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def commands() -> list[dict]:
    return parse_report(run(STACKMEND, "--help", "--json").stdout)["commands"]


def test_the_generated_files_are_not_stale():
    done = run(sys.executable, "-B", REPOSITORY / "scripts/reference/make.py", "--check", STACKMEND)
    assert done.returncode == 0, done.stderr


def test_the_man_page_is_set_without_a_warning(commands: list[dict]):
    page = REPOSITORY / "share/man/man1/stackmend.1"
    done = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", page, PATH="/usr/bin")
    assert (done.returncode, done.stderr) == (0, "")
    assert all(example["command"] in done.stdout for each in commands for example in each["examples"])


def test_each_commands_help_has_all_its_options(commands: list[dict]):
    for command in commands:
        text = run(STACKMEND, command["name"], "--help").stdout
        assert all(", ".join(option["names"]) in text for option in command["options"])
        assert run(STACKMEND, "help", command["name"]).stdout == text
        for example in command["examples"]:
            words = shlex.split(example["command"].split("stackmend")[-1].split(" -- ")[0])
            known = {name for option in command["options"] for name in option["names"]}
            assert {word for word in words if word.startswith("-")} <= known


def test_help_after_the_dashes_belongs_to_the_command_that_is_run():
    assert run(STACKMEND, "run", "--", "/bin/sh", "-c", 'echo "$0"', "--help").stdout == "--help\n"


def test_each_commands_refusal_fits_the_schema(commands: list[dict]):
    for name in (command["name"] for command in commands):
        done = run(STACKMEND, name, "--json", "--no-such-option")
        document = parse_report(done.stdout)
        assert (done.returncode, document["command"]) == (2, name) and "--no-such-option" in document["error"]


def places_in(value: object, way: tuple = ()):
    for key, child in value.items() if isinstance(value, dict) else enumerate(value[:1]):
        yield way, key
        if isinstance(child, dict | list):
            yield from places_in(child, (*way, key))


@pytest.mark.parametrize(
    "words",
    [
        "check .",
        "fix . --offline",
        "undo .",
        "undo . --list",
        "plan torch --gpu 6.1 --python 3.12",
        "run --fix -- bin/python -m app",
        "diff . bin/python",
        "codes crash",
    ],
)
def test_the_schema_refuses_any_key_that_is_renamed_or_of_another_type(words: str, tmp_path: Path):
    Venv(tmp_path).write("app.py", "import absent\n")
    report = parse_report(run(STACKMEND, "--json", *words.split(), cwd=tmp_path).stdout)
    assert "error" not in report
    for way, key in places_in(report):
        for is_renamed in (False, True) if isinstance(key, str) else (False,):
            parent = changed = copy.deepcopy(report)
            for step in way:
                parent = parent[step]
            if is_renamed:
                parent[key + "x"] = parent.pop(key)
            else:
                parent[key] = 0.5
            assert schema_faults(changed), (way, key)
