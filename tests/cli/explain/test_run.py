"""`run` stays out of the command's way."""

import os
import pty
import signal
import subprocess
import sys
import termios
from pathlib import Path

import pytest

from explaining import STACKMEND, run, stackmend


def test_input_output_and_status_pass_through_unchanged():
    data = bytes(range(256)) * 2000
    done = stackmend("run", "--", "sh", "-c", "cat; printf 'e\\033[1m' >&2", input=data)
    assert (done.returncode, done.stdout, done.stderr) == (0, data, b"e\x1b[1m")
    done = stackmend("run", "--", "sh", "-c", "echo out; exit 7")
    assert (done.returncode, done.stdout) == (7, b"out\n")
    assert b"no known cause" in done.stderr


def test_the_order_of_both_streams_is_kept_where_they_go_to_one_place():
    script = "for i in 1 2 3 4 5 6; do echo out; echo err >&2; done"
    shown = subprocess.check_output([STACKMEND, "run", "--", "sh", "-c", script], stderr=subprocess.STDOUT)
    assert shown == b"out\nerr\n" * 6


def test_arguments_are_the_commands_own():
    assert stackmend("run", "--", "echo", "--json", "--help", "--", "").stdout == b"--json --help -- \n"


def test_errors_that_a_successful_command_prints_are_not_reported():
    answer = run("echo", "a.c:1:1: fatal error: b.h: No such file or directory")
    assert (answer.status, answer.findings) == (0, [])


def test_a_command_that_cannot_start_has_a_shells_status(tmp_path: Path):
    (tmp_path / "plain").touch()
    (tmp_path / "orphan").write_text("#!/gone/python\n")
    (tmp_path / "orphan").chmod(0o755)
    for command, status, code in [
        ("no-such-tool", 127, "tool-missing"),
        ("./plain", 126, "permission-denied"),
        ("./orphan", 127, "env-path-invalid"),
    ]:
        answer = run(command, cwd=tmp_path)
        assert answer.status == status and answer.says(code, command), answer


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1])
def test_a_signal_reaches_the_command(number: signal.Signals):
    script = f"import signal, sys\nsignal.signal({number.value}, lambda *_: sys.exit(42))\nprint(flush=True)\ninput()"
    command = [STACKMEND, "run", "--", sys.executable, "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout and child.stdout.readline()
        child.send_signal(number)
        assert child.wait(timeout=60) == 42


def test_a_stopped_command_stops_stackmend_the_same_way_and_leaves_nothing(tmp_path: Path):
    done = stackmend("run", "--", "sh", "-c", "kill -TERM $$", env={**os.environ, "TMPDIR": str(tmp_path)})
    assert (done.returncode, done.stderr) == (-signal.SIGTERM, b"")
    assert not list(tmp_path.iterdir())


def test_a_closed_output_ends_the_command():
    assert subprocess.check_output(f"{STACKMEND} run -- yes | head -1", shell=True, timeout=60) == b"y\n"


def test_a_background_job_is_not_waited_for():
    done = stackmend("run", "--", "sh", "-c", "sleep 600 & echo $!")
    os.kill(int(done.stdout), signal.SIGKILL)
    assert done.returncode == 0


def test_the_command_has_the_terminal_and_gets_one_interrupt():
    script = (
        "import os, sys, time\n"
        "facts = [os.isatty(n) for n in range(3)], os.get_terminal_size(1).columns, input()\n"
        "try: print(*facts, flush=True); [time.sleep(0.1) for _ in range(600)]\n"
        "except KeyboardInterrupt: time.sleep(0.3); print('interrupted once')\n"
    )
    child, terminal = pty.fork()
    if child == 0:
        termios.tcsetwinsize(1, (30, 93))
        os.execv(STACKMEND, [STACKMEND, "run", "--", sys.executable, "-c", script])
    shown = b""
    for typed, awaited in (b"typed\n", b"[True, True, True] 93 typed\r\n"), (b"\x03", b"interrupted once"):
        os.write(terminal, typed)
        while awaited not in shown:
            shown += os.read(terminal, 1000)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0
    os.close(terminal)
