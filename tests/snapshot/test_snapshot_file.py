"""`snapshot`, and `check` and `plan` on what it saves."""

import gzip
import json
import os
import re
import shutil
import socket

import pytest

from snapshot_support import (
    FORMAT_1,
    WITH_ANSWERS,
    break_by_upgrade,
    document_of,
    install,
    live_document_of,
    save,
    working_venv,
)
from snapshot_twin import OFFER
from workshop import STACKMEND, run


@pytest.mark.parametrize("name", ["saved.json", "saved.json.gz", "saved"])
def test_check_says_the_same_of_the_snapshot_once_the_environment_is_gone(broken, tmp_path, name):
    live = live_document_of("check", broken.prefix)
    shown = run(STACKMEND, "check", "-v", broken.prefix).stdout
    saved = save(broken.prefix, tmp_path / name)
    shutil.rmtree(broken.prefix)
    again = document_of("check", saved)
    assert live["status"] == 1 and again | {"targets": live["targets"]} == live
    # The first line names the target, and only a live one has the offer of `fix`.
    shown = shown.replace(f"{OFFER}\n     stackmend fix {broken.prefix}/bin/python", "")
    assert run(STACKMEND, "check", "-v", saved).stdout.partition("\n")[2] in shown
    assert saved.read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")


def test_plan_is_made_for_the_machine_in_the_snapshot(broken, tmp_path):
    gpu = ("--gpu", "GTX 1080 Ti", "--driver", "535.104")
    saved = save(broken.prefix, tmp_path / "saved.json", *gpu)
    assert document_of("plan", "torch", "--env", saved) == document_of(
        "plan", "torch", "--env", broken.prefix, *gpu
    )
    other = ("--gpu", "RTX 4090")
    assert document_of("plan", "torch", "--env", saved, *other) == document_of(
        "plan", "torch", "--env", broken.prefix, *other, *gpu[2:]
    )


def test_a_snapshot_of_format_1_is_still_read():
    assert document_of("check", FORMAT_1)["findings"][0]["code"] == "api-drift"
    plan = document_of("plan", "chainer==7.7.0", "--env", FORMAT_1)
    assert ("cupy-cuda110", "7.8.0") in [(each["name"], each["version"]) for each in plan["packages"]]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_it_is_read_as_powershell_saves_standard_output(broken, tmp_path, encoding):
    text = run(STACKMEND, "snapshot", broken.prefix, "-o", "-").stdout
    (tmp_path / "saved.txt").write_text(text, encoding=encoding, newline="\r\n")
    assert (
        document_of("check", tmp_path / "saved.txt")["findings"]
        == live_document_of("check", broken.prefix)["findings"]
    )


@pytest.mark.parametrize("form", ["snapshot", "markdown"])
def test_no_secret_and_no_name_leaves_the_machine(tmp_path, form):
    home = tmp_path / "people/Alice.Liddell"
    venv = break_by_upgrade(working_venv(home / "env"))
    install(venv, "client", "1", 'from zoo import login; api_key = "sk-inline-1234"\n')
    (home / ".bashrc").write_text(
        "export HF_TOKEN=hf_in_profile\nexport CUDA_HOME=/nowhere; export MINE='two words'\n"
    )
    host = socket.gethostname()
    variables = {
        "HOME": str(home),
        "USER": "aliddell",
        "HOSTNAME": "wonder7.lab.example",
        "AWS_SECRET_ACCESS_KEY": "wJalrXUtnFEMI",
        "UNLISTED": "not-for-others",
        "PIP_INDEX_URL": "https://bobtail:hunter/2@index.example/simple?signature=abc123",
        "PIP_EXTRA_INDEX_URL": "https://ghp_token@index.example/t/tk-conda/simple",
        "PYTHONPATH": f"/scratch/aliddell/wonder7:/home/carol/lib:/mnt/wJalrXUtnFEMI:/mnt/{host}",
        "CUDA_VISIBLE_DEVICES": "GPU-8932f937-d72c-4106-c12f-20bd9faed9f6",
    }
    command = ("snapshot", "-o", "-") if form == "snapshot" else ("check", "--markdown", "--verbose")
    text = run(STACKMEND, *command, venv.prefix, **variables).stdout
    secrets = "alice liddell wonder7 carol bobtail hunter abc123 ghp_ tk-conda wJalr not-for hf_in words sk-inline 8932f937"
    assert [word for word in secrets.split() if word.lower() in text.lower()] == []
    assert len(host) < 3 or host == "localhost" or f"/mnt/{host}" not in text
    for kept in (
        "people/USER/env",
        "https://index.example/simple",
        "/scratch/USER/HOST:/home/USER2/lib",
        "CUDA_HOME=/nowhere",
    ):
        assert kept in text


def test_a_user_who_is_named_as_a_package_does_not_garble_its_findings(broken, tmp_path):
    saved = save(broken.prefix, tmp_path / "saved.json", USER="zoo", PYTHONPATH="/home/zoo/lib")
    assert "zoo 2.0" in document_of("check", saved)["findings"][0]["summary"]
    assert "/home/zoo" not in saved.read_text()


def test_text_from_the_machine_stays_in_its_code_block(broken):
    hostile = "````` </details> <img src=x> @everyone \x1b[2J"
    install(broken, "trainer", "3.0", f"from zoo import model  # {hostile}\n")
    done = run(STACKMEND, "check", "--markdown", broken.prefix, PYENV_VERSION=f"x\n```\n# {hostile}")
    assert done.returncode == 1 and "\x1b" not in done.stdout and "@everyone" in done.stdout
    outside, fence = [], ""
    for line in done.stdout.splitlines():
        ticks = re.match(r" *(`*)", line)[1]
        if fence:
            fence = "" if len(ticks) >= len(fence) else fence
        elif ticks:
            fence = ticks
        elif line:
            outside.append(line)
    folded = [
        "<details><summary>Packages</summary>",
        "</details>",
        "<details><summary>Variables</summary>",
        "</details>",
    ]
    assert not fence and outside == ["### stackmend check", "### Machine", *folded]


def edited(change) -> bytes:
    document = json.loads(FORMAT_1.read_text())
    change(document)
    return json.dumps(document).encode()


BAD_FILES = {
    "empty": (lambda: b"", "cut short"),
    "cut": (lambda: FORMAT_1.read_bytes()[:2000], "cut short"),
    "cut after a backslash": (lambda: b'{"stackmend_snapshot": 1, "a\\', "cut short"),
    "cut gzip": (lambda: gzip.compress(FORMAT_1.read_bytes())[:-9], "cut short"),
    "newer": (lambda: b'{"stackmend_snapshot": 2, "all": "new"}', "has format 2"),
    "a report": (lambda: b'{"schema": 1, "findings": []}', "is not a snapshot"),
    "deep": (lambda: b'{"a":' + b"[" * 10**6, "nested more than 16 deep"),
    "cut answers": (lambda: WITH_ANSWERS["linux"].read_bytes()[:-300], "cut short"),
    "large summary": (lambda: b"{" + b" " * (9 << 20), "more than 8 MB"),
    "bomb": (lambda: gzip.compress(b" " * (1 << 20)) * 4000, "more than 128 MB"),
    "answers of another type": (lambda: edited(lambda it: it.update(answers=[])), "`answers`"),
    "wrong type": (lambda: edited(lambda it: it["check"].update(findings=3)), "`findings`"),
    "odd severity": (
        lambda: edited(lambda it: it["check"]["findings"][0].update(severity="x")),
        "`severity`",
    ),
    "no machine": (lambda: edited(lambda it: it.pop("machine")), "`machine`"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_snapshot_is_refused_with_its_cause(tmp_path, name):
    make, cause = BAD_FILES[name]
    path = tmp_path / "bad.json"
    path.write_bytes(make())
    for command in (("check", path), ("diff", FORMAT_1, path), ("plan", "torch", "--env", path)):
        done = run(STACKMEND, *command)
        assert done.returncode == 2 and f"{path} " in done.stderr and cause in done.stderr


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({"/": {"listing": 1}}, "`answers`"),
        ({"/": {"listing": "\n" * 4_000_001}}, "more than 4000000 rows"),
        ({"process": {"target": "/nowhere"}}, "is damaged: by its answers, /nowhere does not exist"),
    ],
    ids=["a number", "too many", "no target"],
)
def test_bad_answers_are_refused_by_check_and_not_read_by_diff(tmp_path, answers, cause):
    path = tmp_path / "bad.json"
    path.write_bytes(edited(lambda it: it.update(answers=answers)))
    done = run(STACKMEND, "check", path)
    assert done.returncode == 2 and cause in done.stderr
    assert document_of("diff", FORMAT_1, path)["differences"] == []


def test_a_packed_one_that_is_cut_short_is_refused_by_diff_too(broken, tmp_path):
    saved = save(broken.prefix, tmp_path / "saved.json.gz")
    saved.write_bytes(saved.read_bytes()[:-200])
    done = run(STACKMEND, "diff", FORMAT_1, saved)
    assert done.returncode == 2 and "cut short" in done.stderr


def test_no_path_in_a_snapshot_is_opened_and_no_command_run(tmp_path):
    saved, log = tmp_path / "saved.json", tmp_path / "calls"
    saved.write_text(re.sub(r"/(home|usr|opt)/", "/planted/", FORMAT_1.read_text()))
    # Taking this one runs its compiler and its nvidia-smi.
    tools = tmp_path / "planted/bin"
    venv = break_by_upgrade(working_venv(tmp_path / "planted/env"))
    tools.mkdir()
    for name in ("nvcc", "gcc", "nvidia-smi"):
        (tools / name).write_text("#!/bin/sh\necho 'gcc (GCC) 99.1.0'\n")
        (tools / name).chmod(0o755)
    full = save(venv.prefix, tmp_path / "full.json", PATH=str(tools))
    assert '"--version": "99.1.0"' in full.read_text()
    for command in (
        ("check", saved),
        ("diff", saved, FORMAT_1),
        ("plan", "chainer==7.7.0", "--env", saved),
        ("check", full, "--json", "--gpu", "8.6", "--import", "trainer"),
    ):
        done = run("/usr/bin/strace", "-f", "-e", "trace=%file", "-o", log, STACKMEND, *command)
        assert "/planted/" in done.stdout
        assert "planted" not in log.read_text() and log.read_text().count("execve(") == 1


def test_the_output_must_be_a_plain_file_that_can_be_written(broken, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for output, cause in [
        (tmp_path / "pipe", "not a plain file"),
        (tmp_path, "not a plain file"),
        (broken.prefix / "pyvenv.cfg/saved.json", "pyvenv.cfg"),
        (tmp_path / "{rank}.json", "no launcher"),
    ]:
        done = run(STACKMEND, "snapshot", broken.prefix, "-o", output)
        assert done.returncode == 2 and cause in done.stderr
    assert (tmp_path / "pipe").is_fifo()
