"""Runs `stackmend verify` on real frameworks, as they are or with a fault planted."""

import os
import subprocess
import textwrap
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from cases import ALL_CASES
from programs import STACKMEND
from recipes.skipping import build_or_skip
from reports import parse_report

REPOSITORY = Path(__file__).parents[2]
MNIST = Path(os.environ.get("STACKMEND_SHARED", REPOSITORY.parent / "shared")) / "mnist"


@dataclass(frozen=True)
class Verdict:
    status: int
    document: dict

    @property
    def errors(self) -> list[dict]:
        return [each for each in self.document["findings"] if each["severity"] == "error"]

    @property
    def only_error(self) -> dict:
        assert self.status == 1 and len(self.errors) == 1, self.document["findings"]
        return self.errors[0]

    @property
    def failed(self) -> list[str]:
        return [each["name"] for each in self.document["checks"] if not each["passed"]]

    def checks(self, framework: str, device: str = "cpu") -> dict[str, dict]:
        checks = self.document["checks"]
        return {
            each["name"]: each
            for each in checks
            if (each["framework"], each["device"]) == (framework, device)
        }

    def why_untested(self, framework: str, device: str) -> str:
        return " ".join(
            each["why"]
            for each in self.document["unknown"]
            if framework in each["what"] and each["what"].endswith(f" on {device}")
        )

    def assert_healthy(self) -> None:
        assert (self.status, self.document["findings"], self.failed) == (0, [], []), self.document["findings"]


@dataclass(frozen=True)
class Stack:
    target: str | Path
    variables: dict[str, str] = field(default_factory=dict)

    def with_variables(self, **variables: object) -> "Stack":
        return replace(self, variables=self.variables | {name: str(each) for name, each in variables.items()})

    def with_fault(self, folder: Path, source: str) -> "Stack":
        """The source runs as Python starts, and changes the real framework in that process only."""
        (folder / "sitecustomize.py").write_text(textwrap.dedent(source))
        return self.with_variables(PYTHONPATH=folder)

    def command(self, *words: object) -> dict:
        """One thread, and no GPU of the developer's, so that every machine sees the same."""
        variables = {"PATH": "/usr/bin:/bin", "OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
        arguments = [str(each) for each in (STACKMEND, "verify", self.target, *words)]
        return {"args": arguments, "env": variables | self.variables, "cwd": "/", "text": True}

    def run(self, *words: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run(**self.command(*words), capture_output=True, timeout=7200, check=False)

    def verify(self, *words: object) -> Verdict:
        done = self.run("--json", *words)
        assert done.returncode in (0, 1, 3), done.stderr
        return Verdict(done.returncode, parse_report(done.stdout))


def stack_of(name: str) -> Stack:
    (case,) = [each for each in ALL_CASES if each.name == name]
    build_or_skip(case.recipe)
    return Stack(case.target, case.process_variables())


def evidence_of(finding: dict) -> str:
    return "\n".join(each["text"] for each in finding["evidence"])


def assert_linear_model_is_right(verdict: Verdict, framework: str) -> None:
    verdict.assert_healthy()
    run = verdict.checks(framework)["mnist linear"]
    assert run["steps"] == 200
    assert run["loss"] == pytest.approx(0.313977, abs=1e-4)
    assert run["accuracy"] == pytest.approx(91.68, abs=0.0201)
