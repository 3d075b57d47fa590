"""A runner that does not start, hangs, crashes or prints garbage gives a finding, and leaves nothing behind."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from verify_support import Stack, stack_of


def tanh_does(stack: Stack, folder: Path, statement: str) -> Stack:
    """Descriptor 3 is where the harness writes its records."""
    source = f"import ctypes, os, time, numpy\ndef tanh(x):\n    {statement}\nnumpy.tanh = tanh\n"
    return stack.with_fault(folder, source)


@pytest.mark.parametrize(
    ("statement", "code", "words"),
    [
        ("ctypes.string_at(0)", "crash", "SIGSEGV"),
        ("os.abort()", "crash", "SIGABRT"),
        ("os._exit(3)", "crash", "exited with status 3"),
        ("os._exit(0)", "wrong-result", "stops without a word"),
        (
            r"os.write(3, b'\n@stackmend value \x1b[2J\xff\n'); time.sleep(600)",
            "wrong-result",
            "prints garbage",
        ),
        (r"os.write(1, bytes(range(256))); os._exit(0)", "wrong-result", "prints garbage"),
    ],
)
def test_a_bad_end_names_the_operation(scientific: Stack, tmp_path: Path, statement, code, words):
    verdict = tanh_does(scientific, tmp_path, statement).verify("--framework", "numpy")
    error = verdict.only_error
    assert error["code"] == code and words in error["summary"] and "in tanh on cpu" in error["summary"]
    assert verdict.failed == ["tanh"] and "matmul" not in verdict.checks("numpy")
    assert "still to do" in verdict.why_untested("numpy", "cpu")


@pytest.mark.parametrize("statement", ["time.sleep(600)", "while True: print('busy'); time.sleep(0.01)"])
def test_a_hang_ends_at_the_time_limit(scientific: Stack, tmp_path: Path, statement: str):
    verdict = tanh_does(scientific, tmp_path, statement).verify("--framework", "numpy", "--time-limit", 5)
    assert verdict.only_error["summary"] == "numpy hangs in tanh on cpu: it made no progress for 5 s"


def test_chatter_is_no_error(scientific: Stack, tmp_path: Path):
    source = (
        "import numpy; print('hello', end=''); real = numpy.exp; numpy.exp = lambda x: print(x) or real(x)"
    )
    scientific.with_fault(tmp_path, source).verify("--framework", "numpy").assert_healthy()


def test_garbage_cannot_steer_the_terminal(scientific: Stack, tmp_path: Path):
    faulty = tanh_does(scientific, tmp_path, r"os.write(2, b'\x1b]0;title\x07'); os._exit(1)")
    done = faulty.run("--framework", "numpy")
    assert done.returncode == 1 and "\x1b" not in done.stdout + done.stderr


def test_an_import_that_fails_is_diagnosed_as_run_would(scientific: Stack, tmp_path: Path):
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch/__init__.py").write_text("import ctypes\nctypes.CDLL('libnowhere.so.7')\n")
    verdict = scientific.with_variables(PYTHONPATH=tmp_path).verify("--framework", "torch,numpy")
    assert verdict.only_error["code"] == "library-not-found"
    assert "libnowhere.so.7" in verdict.only_error["summary"]
    assert verdict.checks("torch") == {} and verdict.checks("numpy")


def test_a_really_broken_environment_gets_its_cause():
    verdict = stack_of("story-a-bare").verify("--framework", "cupy")
    assert verdict.errors[0]["code"] in ("library-not-found", "driver-missing", "toolkit-not-found")


def test_an_interruption_ends_the_runner_and_removes_its_files(scientific: Stack, tmp_path: Path):
    scratch, note = tmp_path / "scratch", tmp_path / "runner"
    scratch.mkdir()
    waiting = tanh_does(scientific, tmp_path, f"os.symlink(str(os.getpid()), '{note}'); time.sleep(600)")
    with subprocess.Popen(**waiting.with_variables(TMPDIR=scratch).command("--framework", "numpy")) as child:
        while not note.is_symlink():
            assert child.poll() is None
            time.sleep(0.02)
        assert list(scratch.iterdir())
        child.terminate()
    assert child.returncode == -signal.SIGTERM
    assert not list(scratch.iterdir()) and not Path("/proc", os.readlink(note)).exists()
