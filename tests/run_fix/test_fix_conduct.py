"""What `run --fix` may and may not do, whatever the build."""

import os
import pty
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from failing_builds import Home
from sources import GREET, MAKE_GREET, UNUSED

STRICT = {"a.c": UNUSED, "Makefile": "CFLAGS = -Wall -Werror\na:\n"}


@pytest.fixture
def home(tmp_path: Path) -> Home:
    return Home(tmp_path)


def test_with_no_terminal_and_no_yes_nothing_changes(home: Home):
    home.write(STRICT)
    before = sorted(home.path.rglob("*"))
    document, story = home.fix("make", input="y\n")
    assert (document["status"], document["fix"]["attempts"]) == (2, []), story
    assert "-Wunused-variable" in document["fix"]["untried"] and "--yes" in document["fix"]["why"]
    assert document["findings"][0]["code"] == "warning-as-error"
    assert sorted(home.path.rglob("*")) == before


@pytest.mark.parametrize(("answer", "status"), [("y\n", 0), ("\n", 2), ("no\n", 2)])
def test_on_a_terminal_it_asks(home: Home, answer: str, status: int):
    home.write(STRICT)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer.encode())
    done = home.stackmend("run", "--fix", "--", "make", stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, done.stderr.count("[y/N]")) == (status, 1), done.stderr
    assert (home.path / ".local").exists() == (status == 0)


def test_the_last_line_is_a_command_for_a_shell_whatever_the_folders_are_called(tmp_path: Path):
    home = Home(tmp_path, "it's $my höme")
    home.write(GREET | {"Makefile": "a: a.c\n\tgcc a.c -o a\n"})
    home.shell(MAKE_GREET)
    done = home.stackmend("run", "--fix", "--yes", "--", "make")
    *_, heading, line = done.stderr.splitlines()
    assert (done.returncode, heading) == (0, "This command works without stackmend:"), done.stderr
    assert '"$PATH"' in line
    home.shell(f"rm a; {line}; ./a")


def test_no_remedy_is_tried_twice_and_the_tries_are_bounded(home: Home):
    home.write(
        {"fail": "#!/bin/sh\necho >>runs\necho 'a.c:1:1: error: no [-Werror=unused-variable]'\nexit 7\n"}
    )
    document, story = home.fix("./fail", "--yes")
    remedies = [attempt["remedy"] for attempt in document["fix"]["attempts"]]
    assert (document["status"], document["fix"]["shell"]) == (7, "./fail"), story
    assert len(set(remedies)) == len(remedies) == len((home.project / "runs").read_text()) - 1 > 1
    document, story = home.fix("./fail", "--yes", "--tries", "1")
    assert len(document["fix"]["attempts"]) == 1 and "--tries" in document["fix"]["why"], story


def test_a_mistake_in_the_source_is_left_to_its_author_with_the_command_that_gets_that_far(home: Home):
    home.write(GREET | {"a.c": "#include <greet/greet.h>\nint main(void) { int x return 0; }\n"})
    document, story = home.fix("gcc a.c", "--yes")
    assert (document["status"], document["findings"][0]["code"]) == (1, "program-error"), story
    assert document["fix"]["shell"] == f"gcc a.c -I{home.path}/odd/place/include"


def test_the_wrong_one_of_two_releases_gives_way_to_the_other(home: Home):
    home.write(
        {
            "../a-old/include/greet.h": "namespace cv { int old(); }\n",
            "../b-new/include/greet.h": "namespace cv { inline int answer() { return 0; } }\n",
            "a.cc": "#include <greet.h>\nint main() { return cv::answer(); }\n",
        }
    )
    document, story = home.fix("g++ a.cc", "--yes")
    assert [attempt["result"] for attempt in document["fix"]["attempts"]] == ["taken back", "worked"], story
    assert document["fix"]["shell"] == f"g++ a.cc -I{home.path}/b-new/include"


def test_another_projects_config_header_is_never_taken(home: Home):
    home.write({"../other/include/config.h": "", "a.c": "#include <config.h>\n"})
    document, story = home.fix("gcc -c a.c", "--yes")
    assert (document["status"], document["fix"]["attempts"]) == (1, []), story


def test_input_from_a_file_or_a_pipe_is_read_again(home: Home):
    home.write({"a.c": UNUSED})
    command = "gcc -Wall -Werror -x c -"
    with (home.project / "a.c").open() as source:
        assert home.fix(command, "--yes", stdin=source)[0]["fix"]["fixed"]
    assert home.fix(command, "--yes", input=UNUSED)[0]["fix"]["fixed"]


def fix_script(home: Home, script: str, **options) -> subprocess.CompletedProcess[str]:
    """`make` fails in the script's first run, and works in its second."""
    home.write(STRICT)
    return home.stackmend("run", "--fix", "--yes", "--", "sh", "-ec", script, **options)


@pytest.mark.parametrize("early", [0, 5, 4096, 70000, 10**6])
def test_each_try_gets_the_whole_pipe_however_much_the_last_one_read(home: Home, early: int):
    rows = "".join(f"{number}\n" for number in range(50000))
    done = fix_script(home, f"head -c {early} > got; make; cat >> got", input=rows)
    assert done.returncode == 0 and "worked" in done.stderr, done.stderr
    assert (home.project / "got").read_text() == rows


@pytest.mark.parametrize("kind", ["pipe", "socket"])
@pytest.mark.parametrize(("script", "left"), [("make", b"a\nb\n"), ("read row; make; test $row = a", b"b\n")])
def test_input_that_is_not_read_is_neither_taken_nor_waited_for(
    home: Home, kind: str, script: str, left: bytes
):
    reader, writer = os.pipe() if kind == "pipe" else (end.detach() for end in socket.socketpair())
    os.write(writer, b"a\nb\n")
    done = fix_script(home, script, stdin=reader)
    os.close(writer)
    assert (done.returncode, os.read(reader, 100)) == (0, left), done.stderr
    os.close(reader)


def test_a_command_that_names_a_pipe_is_not_repeated(home: Home):
    reader, writer = os.pipe()
    os.write(writer, UNUSED.encode())
    os.close(writer)
    document, story = home.fix(f"gcc -Wall -Werror -c -x c /dev/fd/{reader}", "--yes", pass_fds=[reader])
    os.close(reader)
    assert document["status"] == 1 and "is a pipe" in document["fix"]["why"], story


def test_a_command_that_was_asked_to_stop_is_not_repeated(home: Home):
    done = fix_script(home, "trap 'exit 1' TERM; make || (kill $PPID); while sleep 0.05; do :; done")
    assert done.returncode == 1 and "asked the command to stop" in done.stderr, done.stderr


def test_a_hangup_under_nohup_ends_no_repair(home: Home):
    script = "make || { (kill -HUP $PPID); sleep 0.3; exit 1; }"
    done = fix_script(home, script, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    assert done.returncode == 0 and "worked" in done.stderr, done.stderr


def test_a_command_that_succeeds_runs_once_and_nothing_is_said(home: Home):
    done = home.stackmend("run", "--fix", "--yes", "--", "echo", "once")
    assert (done.returncode, done.stdout, done.stderr) == (0, "once\n", "")


def test_a_fault_of_the_packages_is_left_to_stackmend_fix(home: Home):
    home.shell("/usr/bin/python3 -m venv --without-pip ../env")
    site = next(home.path.glob("env/lib/*/site-packages"))
    for name, text in {"user": "from base import gone\n", "base": "kept = 1\n"}.items():
        home.write(
            {
                f"{site}/{name}/__init__.py": text,
                f"{site}/{name}-1.dist-info/METADATA": f"Name: {name}\nVersion: 1\n",
                f"{site}/{name}-1.dist-info/RECORD": f"{name}/__init__.py,,\n",
            }
        )
    document, story = home.fix("~/env/bin/python -c 'import user'", "--yes")
    assert document["fix"]["attempts"] == [], story
    python = f"{home.path}/env/bin/python"
    assert document["fix"]["next"] == ["stackmend", "fix", python, "--", python, "-c", "import user"], story


@pytest.mark.parametrize(
    "options", [["--yes"], ["--fix", "--tries", "0"], ["--fix", "--gpu", "no such card"]]
)
def test_wrong_usage_runs_nothing(home: Home, options: list[str]):
    done = home.stackmend("run", *options, "--", "touch", "ran")
    assert done.returncode == 2 and not (home.project / "ran").exists(), done.stderr
