"""Presses Tab in the real shells."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest

from recipes.install import Conda
from recipes.recipe import Recipe
from workshop import run

COMPLETIONS = Path(__file__).parents[2] / "share/completions"

# What is typed, and what its last word must become.
CASES = {
    "expl": "explain",
    "--json sna": "snapshot",
    "--impo": "--import",
    "zoo.log --mark": "--markdown",
    "fix --dry": "--dry-run",
    "undo --li": "--list",
    "check --li": "--live",
    "plan --os win": "windows",
    "plan --os windows ocaml-t": "ocaml-torch",
    "plan torch -r zoo.l": "zoo.log",
    "verify --framework tens": "tensorflow",
    "codes api": "api-drift",
    "explain zoo.l": "zoo.log",
    "run -- train-t": "train-the-model",
    "run -- train-the-model zoo.l": "zoo.log",
    # The file zoo.log is passed over where only a folder, or no path at all, will do.
    "check --root zo": "zone",
    "check --import zoo.": "zoo.",
    "codes zoo.": "zoo.",
}


@pytest.fixture
def variables(tmp_path: Path) -> dict[str, str]:
    """Its `stackmend` prints its last argument."""
    for folder in ("bin", "zone"):
        (tmp_path / folder).mkdir()
    (tmp_path / "zoo.log").touch()
    for name in ("stackmend", "train-the-model"):
        (tmp_path / "bin" / name).write_text('#!/bin/sh\nfor last; do :; done\necho "got<${last%/}>"\n')
        (tmp_path / "bin" / name).chmod(0o755)
    return {"PATH": f"{tmp_path}/bin:{os.defpath}", "HOME": str(tmp_path), "TERM": "xterm", "LANG": "C.UTF-8"}


def answer_to(terminal: int, keys: str) -> str:
    os.write(terminal, keys.encode())
    shown = ""
    while not (found := re.search(r"got<(.*)>", shown)):
        assert select.select([terminal], [], [], 60)[0], shown
        shown += os.read(terminal, 4096).decode(errors="replace")
    return found[1]


@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        ("bash --norc -i", f"source '{COMPLETIONS}/stackmend.bash'"),
        ("zsh -f -i", f"fpath=('{COMPLETIONS}' $fpath); autoload compinit; compinit -u -D"),
    ],
    ids=["bash", "zsh"],
)
def test_tab_completes(shell: str, setup: str, variables: dict[str, str], tmp_path: Path):
    cases = CASES | {"plan --os=win": "--os=windows"}
    terminal, line = pty.openpty()
    command = ["setsid", "--ctty", *shell.split()]
    with subprocess.Popen(
        command, stdin=line, stdout=line, stderr=line, env=variables, cwd=tmp_path
    ) as child:
        try:
            assert answer_to(terminal, f"{setup}; stackmend ready\n") == "ready"
            assert {typed: answer_to(terminal, f"stackmend {typed}\t\n") for typed in cases} == cases
        finally:
            child.kill()
            os.close(terminal)
            os.close(line)


def test_fish_completes(variables: dict[str, str], tmp_path: Path):
    script = "source $argv[1]; for typed in $argv[2..]; echo (complete -C $typed | cut -f1); end"
    lines = [f"stackmend {typed}" for typed in CASES]
    done = run("fish", "-N", "-c", script, COMPLETIONS / "stackmend.fish", *lines, cwd=tmp_path, **variables)
    offered = zip(CASES, done.stdout.splitlines(), strict=True)
    assert {typed: words.rstrip("/") or typed.split()[-1] for typed, words in offered} == CASES, done.stderr


@pytest.mark.full
def test_powershell_completes(variables: dict[str, str], tmp_path: Path):
    """It offers any path wherever it has no word, so those cases are left out."""
    powershell = Recipe("powershell", (Conda("powershell"),))
    powershell.build()
    cases = {typed: word for typed, word in CASES.items() if not word.startswith(("zoo", "zone", "train"))}
    cases["explain zoo.l"] = "./zoo.log"
    (tmp_path / "tab.ps1").write_text(
        f". '{COMPLETIONS}/stackmend.ps1'\n"
        "$args | ForEach-Object { (TabExpansion2 $_ $_.Length).CompletionMatches.CompletionText -join ' ' }\n"
    )
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    lines = [f"stackmend {typed}" for typed in cases]
    done = run(powershell.folders.env / "bin/pwsh", "tab.ps1", *lines, cwd=tmp_path, **variables | quiet)
    assert dict(zip(cases, done.stdout.splitlines(), strict=True)) == cases, done.stderr
