"""`--tables` adds log rules and facts, and a mistake in the file is named."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from programs import STACKMEND
from reports import parse_report

MESSAGE = "frobnicator: no plug-in libfrob.so.3"
RULE = """
[[rule]]
match = 'frobnicator: no plug-in {library:word}'
code = "library-not-found"
subject = "{library}"
summary = "frobnicator lacks {library}"
"""
PACKAGE_RULE = '[[rule]]\nname = "torch"\nalso = ["einops<0.7"]\n'


def stackmend(directory: Path, *arguments: str, **variables: str) -> subprocess.CompletedProcess:
    (directory / "x.log").write_text(MESSAGE + "\n")
    environment = {"PATH": os.environ["PATH"], "HOME": str(directory), **variables}
    return subprocess.run(
        [STACKMEND, *arguments], cwd=directory, env=environment, capture_output=True, text=True, check=False
    )


def summaries(result: subprocess.CompletedProcess) -> list[str]:
    return [finding["summary"] for finding in parse_report(result.stdout)["findings"]]


def test_one_file_holds_rules_for_logs_and_for_packages(tmp_path: Path) -> None:
    (tmp_path / "t.toml").write_bytes((PACKAGE_RULE + RULE).replace("\n", "\r\n").encode("utf-8-sig"))
    said = "frobnicator lacks libfrob.so.3"
    assert said not in summaries(stackmend(tmp_path, "explain", "x.log", "--json"))
    assert summaries(stackmend(tmp_path, "explain", "x.log", "--json", "--tables", "t.toml")) == [said]
    assert summaries(stackmend(tmp_path, "explain", "x.log", "--json", STACKMEND_TABLES="t.toml")) == [said]
    ran = stackmend(tmp_path, "run", "--tables", "t.toml", "--", sys.executable, "-c", f"exit({MESSAGE!r})")
    assert ran.returncode == 1 and said in ran.stderr
    plan = stackmend(tmp_path, "plan", "torch", "--python", "3.11", "--gpu", "none", "--tables", "t.toml")
    assert "einops<0.7" in plan.stdout


def test_a_fact_reaches_check(tmp_path: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (tmp_path / "t.toml").write_text('[python.packages]\nfrob = ["frobnicator-ng"]\n')
    check = ("check", "env", "--import", "frob", "--offline")
    assert "frobnicator-ng" not in stackmend(tmp_path, *check).stdout
    assert "frobnicator-ng" in stackmend(tmp_path, *check, "--tables", "t.toml").stdout


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (RULE.replace("match", "mtach"), "did you mean match?"),
        (RULE.replace("not-found", "not-fond"), "did you mean library-not-found?"),
        (RULE.replace("summary", "#"), "lacks `summary`"),
        (RULE + 'rank = "high"', "rank is `high`"),
        (RULE + "when = { line = '(' }", "not a valid pattern"),
        (RULE + "[[rule.case]]\nfixx = 'a'", "did you mean fix?"),
        (RULE.replace("{library:word}", "{library:wrod"), "no phrase `wrod`"),
        (RULE.replace("{library:word}", "\\"), "not a valid pattern"),
        (RULE.replace("frobnicator: no plug-in", "a|"), "fixed letters or digits"),
        ("schema = 99\n[[hologram]]", "upgrade stackmend"),
        ("date = 2027-01-01", "should be in quotes"),
        ("[python]\nnot_libary = []", "did you mean not_library?"),
        ("[[native.system]]\nlibrary = 'libfrob.so*'", "it lacks `apt`"),
        ("[snapshot]\nvariables = ['TOKEN']", "no kind of row `snapshot`"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(tmp_path: Path, text: str, complaint: str) -> None:
    (tmp_path / "t.toml").write_text(text)
    result = stackmend(tmp_path, "run", "--tables", "t.toml", "--", "touch", "ran")
    assert result.returncode == 2 and not (tmp_path / "ran").exists()
    assert "t.toml" in result.stderr and complaint in " ".join(result.stderr.split())
