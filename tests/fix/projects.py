"""A project around a bench's environment, and what `fix`, `check` and the real installers make of it."""

import hashlib
import os
import sys
from pathlib import Path

from fixing import STACKMEND, UV, Bench, changes
from reports import parse_report

PROJECT = '[project]\nname = "p"\nversion = "0"\nrequires-python = ">=3.8"\ndependencies = ["app", "lib"]\n'


def report_of(bench: Bench, *arguments: str | Path, **variables: str) -> dict:
    done = bench.run(STACKMEND, *arguments, "--json", **variables)
    assert done.returncode in (0, 1) and "s3cr3t" not in done.stdout + done.stderr, done.stdout + done.stderr
    return parse_report(done.stdout)


def dry_run(bench: Bench, *arguments: str | Path, **variables: str) -> dict:
    return report_of(bench, "fix", bench.env, "--dry-run", *arguments, **variables)["repair"]


def chosen(bench: Bench, *arguments: str | Path, **variables: str) -> list[str]:
    return changes(dry_run(bench, *arguments, **variables))


def remedies(bench: Bench, *arguments: str, **variables: str) -> list[dict]:
    return report_of(bench, "check", bench.env, *arguments, **variables)["findings"][0]["remedies"]


def paste(bench: Bench, command: list[str], **variables: str) -> None:
    """The bench has no pip of its own, so that of the tests stands in for it."""
    if command[1:3] == ["-m", "pip"]:
        command = [sys.executable, "-m", "pip", "--python", command[0], *command[3:]]
    done = bench.run(*command, UV_NO_CACHE="1", PIP_DISABLE_PIP_VERSION_CHECK="1", **variables)
    assert done.returncode == 0, done.stderr


def uv_takes(bench: Bench, requirement: str, **variables: str) -> str:
    """The version that the real uv would install for the project, from the project's directory."""
    done = bench.run(
        *(UV, "--no-cache", "--directory", bench.root, "pip", "install", "--dry-run", "--reinstall"),
        *("--python", bench.python, "--no-deps", "-r", "pyproject.toml", requirement),
        **variables,
    )
    lines = [line for line in done.stderr.splitlines() if line.startswith(" + lib==")]
    return lines[0].partition("==")[2] if lines else done.stderr


def move_wheels(bench: Bench, folder: str, *versions: str) -> Path:
    (bench.root / folder).mkdir()
    for version in versions:
        name = f"lib-{version}-py3-none-any.whl"
        os.rename(bench.wheels / name, bench.root / folder / name)
    return bench.root / folder


def sha256_of(bench: Bench, release: str) -> str:
    return "sha256:" + hashlib.sha256((bench.wheels / f"{release}-py3-none-any.whl").read_bytes()).hexdigest()
