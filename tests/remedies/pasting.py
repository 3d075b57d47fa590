"""Plays a user who runs a broken program, has its log explained, and pastes the first fix."""

import os
import subprocess
import sys
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from programs import STACKMEND
from recipes.install import base_interpreter
from recipes.tools import uv
from reports import parse_report

UV = Path(sys.executable).with_name("uv")
MOST_PASTES = 3
OFFLINE = {
    "HF_HUB_OFFLINE": "1",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "ANONYMIZED_TELEMETRY": "False",
    "WANDB_MODE": "disabled",
    "DO_NOT_TRACK": "1",
    "MPLBACKEND": "agg",
}


@dataclass
class Outcome:
    runs: bool = False
    pasted: list[list[str]] = field(default_factory=list)
    failed_install: str = ""
    last_finding: dict | None = None


def build_case(case: Path, directory: Path) -> None:
    """Makes `env` and `main.py` from a file in the format of shared/environments."""
    facts = tomllib.loads(case.read_text())
    uv("venv", "--no-project", "-p", base_interpreter(facts["python"]), directory / "env")
    uv("pip", "install", "-p", directory / "env", "--no-deps", *facts["packages"].split())
    (directory / "main.py").write_text(facts["trigger"])


def _run(directory: Path, *command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=directory,
        env=os.environ | {"PATH": f"{UV.parent}:{os.environ['PATH']}"} | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=1200,
    )


def _first_error(directory: Path, log: str) -> dict | None:
    (directory / "log.txt").write_text(log)
    report = parse_report(_run(directory, STACKMEND, "explain", "log.txt", "--env", "env", "--json").stdout)
    return next((each for each in report["findings"] if each["severity"] == "error"), None)


def paste_until_it_runs(directory: Path, index_url: str = "") -> Outcome:
    """Without an index only installers' commands are pasted, which measures what the history alone knows."""
    outcome = Outcome()
    for pastes in range(MOST_PASTES + 1):
        program = _run(directory, directory / "env/bin/python", "main.py", **OFFLINE)
        outcome.runs = program.returncode == 0
        if outcome.runs or pastes == MOST_PASTES:
            break
        outcome.last_finding = _first_error(directory, program.stderr)
        remedies = outcome.last_finding["remedies"] if outcome.last_finding else []
        commands = remedies[0]["commands"] if remedies else []
        if commands and commands[0][:2] == ["stackmend", "fix"] and index_url:
            outcome.pasted.append(commands[0])
            _run(directory, STACKMEND, "fix", "--yes", "--index-url", index_url, *commands[0][2:], **OFFLINE)
            continue
        if not commands or commands[0][0] == "stackmend":
            break
        for command in commands:
            outcome.pasted.append(command)
            if (done := _run(directory, *command)).returncode != 0:
                outcome.failed_install = done.stderr
                return outcome
    return outcome
