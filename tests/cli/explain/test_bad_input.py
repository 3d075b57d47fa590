"""Input that is no log, or far too much of one, and text that tries to be more than text."""

import gzip
import os
import random
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from explaining import STACKMEND, answer_of, explain, stackmend

CAUSE = "ImportError: libfoo.so.1: cannot open shared object file: No such file or directory"


def limit_memory() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b" \n\n\t\r\n", "is empty"),
        (random.Random(1).randbytes(50_000), "binary data"),
        (bytes(50_000), "binary data"),
        (STACKMEND.read_bytes()[:50_000], "a program or library"),
        (b"PK\x03\x04rest", "zip archive"),
        (b"\x1f\x8bnot gzip at all", "damaged gzip"),
    ],
    ids=["empty", "blank", "random", "zeros", "program", "zip", "gzip"],
)
def test_what_is_no_log_is_refused_by_name(data: bytes, message: str):
    answer = explain(data)
    assert answer.status == 2
    assert message in answer.document["error"]


@pytest.mark.parametrize(("name", "message"), [("absent.log", "No such file"), (".", "Is a directory")])
def test_an_unreadable_path_is_named(tmp_path: Path, name: str, message: str):
    done = stackmend("explain", name, cwd=tmp_path)
    assert done.returncode == 2
    assert f"cannot read {name}: {message}" in done.stderr.decode()


def test_a_cut_off_gzip_file_is_read_as_far_as_it_goes():
    answer = explain(
        gzip.compress((CAUSE + "\n").encode() + random.Random(1).randbytes(9000).hex().encode())[:-900]
    )
    assert answer.says("library-not-found", "libfoo.so.1")
    assert "cut off" in answer.document["unknown"][0]["why"]


def test_one_line_of_100_megabytes_in_bounded_memory():
    half = b"lorem ipsum " * (50_000_000 // 12)
    answer = explain(half + CAUSE.encode() + b" " + half, preexec_fn=limit_memory)
    assert answer.says("library-not-found", "libfoo.so.1"), answer
    assert len(answer.errors[0]["evidence"][0]["excerpt"]) < 200


@pytest.mark.parametrize("line", ["y", CAUSE])
def test_endless_input_ends_at_the_limit(line: str):
    with subprocess.Popen(["yes", line], stdout=subprocess.PIPE) as endless:
        done = stackmend("explain", "--json", "--limit", "300", stdin=endless.stdout, preexec_fn=limit_memory)
        endless.kill()
    answer = answer_of(done)
    assert "300 MB" in answer.document["unknown"][0]["why"]
    assert bool(answer.errors) == (line == CAUSE)


def test_an_interrupt_reports_on_what_was_read():
    with subprocess.Popen([STACKMEND, "explain"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin and child.stdout
        # More than a pipe holds, so the write returns only once stackmend is reading.
        child.stdin.write((CAUSE + "\n" + "step\n" * 100_000).encode())
        child.stdin.flush()
        child.send_signal(signal.SIGINT)
        report = child.stdout.read().decode()
    assert "libfoo.so.1" in report and "interrupted" in report


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_no_control_sequence_reaches_the_terminal(flags: list[str]):
    tricks = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e\x08\x1b7"
    for log in f"{tricks}ImportError: lib{tricks}x.so: invalid ELF header", f"error: {tricks} unheard of":
        shown = stackmend("explain", *flags, input=log.encode()).stdout.decode()
        assert "ELF" in shown or "unheard of" in shown
        assert not set(shown) & set("\x1b\x07\x08\x9b\u202e")


def test_text_from_a_log_is_neither_run_nor_put_into_a_command(tmp_path: Path):
    for name in "$(touch${IFS}made)", "--index-url=evil", "a;touch${IFS}made":
        log = f"ERROR: No matching distribution found for {name}\n{name}/libx.so: failed to map segment\n"
        answer = explain(log, cwd=tmp_path)
        commands = [
            each for found in answer.findings for fix in found["remedies"] for each in fix["commands"]
        ]
        assert commands
        assert not any(set(word) & set("$;") or "evil" in word for each in commands for word in each)
    assert not list(tmp_path.iterdir())


def test_a_pointer_leads_only_to_a_file_with_a_logs_name(tmp_path: Path):
    (tmp_path / "private.txt").write_text(CAUSE)
    assert not explain(f"# output-file {tmp_path}/private.txt\n").findings


def test_an_unknown_failure_claims_nothing_and_shows_its_lines():
    log = "step 1\nerror: the frobnicator is upside down\nstep 3\nmake: *** [all] Error 1\n"
    answer = explain(log)
    assert not answer.findings
    assert {"what": "line 2", "why": "error: the frobnicator is upside down"} in answer.document["unknown"]
    shown = stackmend("explain", input=log.encode()).stdout.decode()
    assert "no known cause" in shown and "no error found" not in shown


def test_a_long_log_is_read_where_no_thread_can_be_started():
    """As on a login node whose limit of processes is used up. Root is above that limit."""
    log = "ImportError: libfirst.so.1: cannot open shared object file: No such file or directory\n"
    log += "compiling another file\n" * 200_000
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        command = ["prlimit", "--nproc=1", shutil.copy(STACKMEND, folder), "explain", "--json"]
        user = 65534 if os.getuid() == 0 else None
        done = subprocess.run(command, input=log.encode(), capture_output=True, user=user, cwd=folder)
    assert answer_of(done).verdict == explain(log).verdict == ("library-not-found", "libfirst.so.1")
