"""Exit status 0 means yes: 2 is for output that was lost, and 3 for a question that stayed open."""

import os
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from reports import parse_report
from workshop import STACKMEND, Venv, check, run

NOBODY = 65534


@pytest.mark.parametrize(
    "words", ["--version", "--help", "codes", "check env", "check env --json", "run --json -- true"]
)
def test_unwritable_output_is_2(venv: Venv, words: str):
    for redirection in "> /dev/full", ">&-", "> limited":
        script = f'ulimit -f 0; exec "$0" {words} {redirection}'
        done = run("/bin/sh", "-c", script, STACKMEND, cwd=venv.prefix.parent)
        assert done.returncode == 2 and "output cannot be written" in done.stderr, redirection
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([STACKMEND, *words.split()], stdout=writer, cwd=venv.prefix.parent).returncode == 2
    os.close(writer)


def test_a_named_import_that_hangs_is_undecided(venv: Venv):
    venv.write("slow.py", "import time\ntime.sleep(60)\n")
    done = run(STACKMEND, "check", venv.prefix, "--live", "--import", "slow", "--time-limit", "1", "--json")
    assert done.returncode == 3
    assert [each["what"] for each in parse_report(done.stdout)["unknown"] if "decisive" in each] == [
        "import slow"
    ]


def test_a_snapshot_that_lacks_the_named_import_is_undecided(venv: Venv, tmp_path: Path):
    venv.write("first/__init__.py", "")
    venv.write("second/__init__.py", "import absent\n")
    run(STACKMEND, "snapshot", venv.prefix, "--import", "first", "-o", "s.json", cwd=tmp_path)
    for name, status in ("first", 0), ("second", 3):
        assert run(STACKMEND, "check", "s.json", "--import", name, cwd=tmp_path).returncode == status


@pytest.mark.parametrize("words", [[], ["--device", "cuda"]])
def test_verify_that_tested_nothing_is_undecided(venv: Venv, words: list[str]):
    assert run(STACKMEND, "verify", venv.prefix, *words).returncode == 3


@pytest.fixture
def open_folder() -> Iterator[Path]:
    """Root may read anything, so stackmend runs as nobody, from a folder that nobody can reach."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o777)
        shutil.copy(STACKMEND, name)
        yield Path(name)


@pytest.mark.parametrize(
    ("closed", "mode"), [(".", 0), (".", 0o444), ("..", 0), ("app", 0), ("app/__init__.py", 0)]
)
def test_packages_that_cannot_be_read_are_undecided(open_folder: Path, closed: str, mode: int):
    venv = Venv(open_folder / "env")
    venv.write("app/__init__.py", "")
    path = (venv.site / closed).resolve()
    path.chmod(mode)
    commands = [
        "check env",
        "check env --import app",
        "snapshot env -o s.json",
        "check s.json",
        "diff s.json env",
    ]
    user = NOBODY if os.getuid() == 0 else None
    runs = [
        run(open_folder / STACKMEND.name, *words.split(), cwd=open_folder, user=user) for words in commands
    ]
    path.chmod(0o755)
    assert [done.returncode for done in runs] == [3, 3, 0, 3, 3], [done.stdout + done.stderr for done in runs]
    assert "undecided" in runs[0].stdout and "no error found" not in runs[0].stdout


def check_in_a_gigabyte(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [STACKMEND, "check", *words],
        # Each thread's stack and heap take address space, so one core keeps this the same on any machine.
        preexec_fn=lambda: (
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]),
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
        ),
        env={},
        capture_output=True,
        text=True,
    )


def test_a_limit_on_address_space_changes_no_answer(venv: Venv):
    venv.write("app/__init__.py", "from . import _fast\n")
    # As with debug information, the loader maps little of the file.
    os.truncate(venv.extension("app/_fast", ""), 3 << 30)
    assert check_in_a_gigabyte(venv.prefix).returncode == 0
    os.truncate(venv.extension("app/_fast", "extern int gone; int* p = &gone;"), 3 << 30)
    assert "symbol-not-found" in check_in_a_gigabyte(venv.prefix).stdout
    assert check(venv.prefix).codes == ["error symbol-not-found"]


def test_a_file_that_does_not_fit_is_undecided(tmp_path: Path):
    (tmp_path / "big.whl").touch()
    os.truncate(tmp_path / "big.whl", 3 << 30)
    done = check_in_a_gigabyte(tmp_path / "big.whl")
    assert done.returncode == 3 and "ulimit -v" in done.stderr, done.stderr
