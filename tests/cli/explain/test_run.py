"""`run` stays out of the command's way."""

import contextlib
import os
import pty
import resource
import signal
import subprocess
import sys
import termios
import threading
import time
from collections.abc import Iterator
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
    done = stackmend("run", "--", "sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $!")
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


COUNTER = """
import os, signal, sys
reader, writer = os.pipe()
os.set_blocking(writer, False)
signal.set_wakeup_fd(writer)
for name in "INT", "TERM", "HUP", "QUIT", "USR1", "USR2", "ALRM":
    signal.signal(getattr(signal, "SIG" + name), lambda *_: None)
if sys.argv[1] == "own-group":
    os.setpgid(0, 0)
print(os.getpid(), flush=True)
while (number := os.read(reader, 1)[0]) != signal.SIGALRM:
    print(number, flush=True)
"""
ASKING = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2]


@contextlib.contextmanager
def started(*command: str, **options) -> Iterator[subprocess.Popen[bytes]]:
    """In a group of its own, which is killed after a minute, so that a lost signal hangs no test."""
    options = {"stdout": subprocess.PIPE, "start_new_session": True} | options
    with subprocess.Popen([STACKMEND, "run", "--", *command], **options) as child:
        watchdog = threading.Timer(60, os.killpg, [child.pid, signal.SIGKILL])
        watchdog.start()
        try:
            yield child
        finally:
            watchdog.cancel()
            child.kill()


def children_of(process: int) -> list[int]:
    return [int(each) for each in Path(f"/proc/{process}/task/{process}/children").read_text().split()]


def state_of(process: int) -> str:
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def wait_until(condition) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def ignore_signals() -> None:
    """As nohup does for one, and a script's `&` for two."""
    for number in ASKING:
        signal.signal(number, signal.SIG_IGN)


@pytest.mark.parametrize("prepare", [None, ignore_signals])
@pytest.mark.parametrize("sent_to", ["stackmend", "group", "group-first", "each-process", "own-group"])
def test_a_signal_arrives_exactly_once(sent_to: str, prepare):
    with started(sys.executable, "-c", COUNTER, sent_to, preexec_fn=prepare) as child:
        assert child.stdout and child.stdout.readline()
        wait_until(lambda: len(children_of(child.pid)) == 2)
        for number in ASKING:
            if sent_to == "stackmend":
                child.send_signal(number)
            elif sent_to == "each-process":
                for process in [*children_of(child.pid), child.pid]:
                    os.kill(process, number)
            else:
                if sent_to == "group-first":
                    child.send_signal(signal.SIGSTOP)
                os.killpg(child.pid, number)
            if sent_to == "group-first":
                time.sleep(0.15)
                child.send_signal(signal.SIGCONT)
            assert int(child.stdout.readline()) == number
        time.sleep(0.3)
        child.send_signal(signal.SIGALRM)
        assert (child.stdout.read(), child.wait(timeout=60)) == (b"", 0)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_an_ignored_signal_stops_neither_the_command_nor_its_explanation(send):
    script = "print(flush=True); input(); import no_such_module"
    options = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "preexec_fn": ignore_signals}
    with started(sys.executable, "-c", script, **options) as child:
        assert child.stdout and child.stdout.readline()
        for number in ASKING:
            send(child.pid, number)
        time.sleep(0.3)
        errors = child.communicate(b"\n", timeout=60)[1]
    assert child.returncode == 1
    assert b"error[module-not-found]" in errors


def test_a_signal_arrives_while_nobody_takes_the_output():
    script = "trap 'echo got >&2; kill $!; exit' TERM; yes & echo ready >&2; wait"
    with started("sh", "-c", script, stderr=subprocess.PIPE) as child:
        assert child.stderr and child.stderr.readline() == b"ready\n"
        time.sleep(0.2)
        child.terminate()
        assert child.stderr.readline() == b"got\n"
        child.communicate(timeout=60)


def test_killing_stackmend_kills_the_command(tmp_path: Path):
    with started("sh", "-c", "echo $$; exec sleep 600", env={**os.environ, "TMPDIR": str(tmp_path)}) as child:
        assert child.stdout
        command = int(child.stdout.readline())
        wait_until(lambda: len(children_of(child.pid)) == 2)
        child.kill()
        wait_until(lambda: state_of(command) == "Z")


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_both_stop_and_go_on_together(send):
    options = {"stdin": subprocess.PIPE, "start_new_session": False, "process_group": 0}
    with started("sh", "-c", "echo $$; read line; echo $line", **options) as child:
        assert child.stdout
        command = int(child.stdout.readline())
        for _ in range(2):
            send(child.pid, signal.SIGTSTP)
            assert os.WSTOPSIG(os.waitpid(child.pid, os.WUNTRACED)[1]) == signal.SIGTSTP
            assert state_of(command) == "T"
            send(child.pid, signal.SIGCONT)
            wait_until(lambda: state_of(command) != "T")
            time.sleep(0.2)
        assert child.communicate(b"on\n", timeout=60)[0] == b"on\n"


def test_a_background_job_goes_on_printing():
    script = "exec 3<&0; (read line <&3; echo late; echo $line >&2) & echo early"
    with started("sh", "-c", script, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        assert child.wait(timeout=60) == 0
        assert child.communicate(b"too\n", timeout=60) == (b"early\nlate\n", b"too\n")


@pytest.mark.parametrize("redirection", ["> /dev/full", "> /dev/full 2>&1", ">&-", "> limited"])
@pytest.mark.parametrize("script", ["print(1234567)", "while True: print(1)"])
def test_output_that_cannot_be_written_fails_as_it_would_alone(redirection: str, script: str, tmp_path: Path):
    def status_of(*prefix: str | Path) -> int:
        command = [*prefix, sys.executable, "-c", f"import sys; sys.stdout.flush()\n{script}"]
        return subprocess.run(
            ["sh", "-c", f'exec "$@" {redirection}', "sh", *command],
            cwd=tmp_path,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4, 4)),
            timeout=60,
        ).returncode

    assert status_of(STACKMEND, "run", "--") == status_of() != 0


# A write may slip in as stackmend closes its end of the command's pipe. A second reader makes that certain.
SLIPS_IN = """
import os, select
closing = select.poll()
closing.register(1, select.POLLERR)
closing.poll()
os.open("/dev/stdout", os.O_RDONLY)
os.write(1, b"lost")
"""


@pytest.mark.parametrize(
    "command", [("echo", "lost"), (sys.executable, "-c", SLIPS_IN)], ids=["echo", "late"]
)
def test_output_to_a_pipe_that_nobody_reads_is_no_success(command: tuple[str, ...]):
    reader, writer = os.pipe()
    os.close(reader)
    with started(*command, stdout=writer) as child:
        assert child.wait(timeout=60) == -signal.SIGPIPE
    os.close(writer)


def test_a_command_that_has_no_more_to_say_succeeds_after_its_reader_has_gone():
    with started("sh", "-c", "echo all; read line", stdin=subprocess.PIPE) as child:
        assert child.stdin and child.stdout and child.stdout.readline() == b"all\n"
        child.stdout.close()
        os.write(child.stdin.fileno(), b"\n")
        assert child.wait(timeout=60) == 0


def test_a_file_is_the_commands_own_and_only_its_new_lines_are_explained(tmp_path: Path):
    log = tmp_path / "log"
    log.write_text("a.c:1:1: fatal error: old.h: No such file or directory\n")
    script = (
        "import os; os.fsync(1); print('a.c:1:1: fatal error: new.h: No such file or directory'); exit(1)"
    )
    with (
        log.open("a") as output,
        started(sys.executable, "-c", script, stdout=output, stderr=subprocess.PIPE) as child,
    ):
        said = child.communicate(timeout=60)[1]
    assert b"header-not-found" in said and b"new.h" in said and b"old.h" not in said, said


def test_descriptors_and_the_state_of_signals_are_inherited():
    def prepare() -> None:
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1, signal.SIGCHLD])
        os.close(0)

    script = (
        "import os, signal\n"
        "print(signal.getsignal(signal.SIGHUP), signal.getsignal(signal.SIGTERM), signal.pthread_sigmask(0, []))\n"
        "print([os.open('/', 0) for _ in range(9)])"
    )
    with open(os.devnull) as extra:
        alone, watched = (
            subprocess.check_output(
                [*prefix, sys.executable, "-c", script], preexec_fn=prepare, pass_fds=[extra.fileno()]
            )
            for prefix in ([], [STACKMEND, "run", "--"])
        )
    assert watched == alone


def test_a_script_without_a_first_line_is_run_by_sh(tmp_path: Path):
    (tmp_path / "job").write_text("echo $1\n")
    (tmp_path / "job").chmod(0o755)
    assert stackmend("run", "--", "./job", "done", cwd=tmp_path).stdout == b"done\n"
