"""Runs the executable on logs, and judges its first error by the labels of a log's case."""

import json
import os
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

from programs import STACKMEND
from reports import parse_report

ROOT = Path(__file__).resolve().parents[3]
SHARED_LOGS = Path(os.environ.get("STACKMEND_SHARED") or ROOT.parent / "shared") / "logs"
OWN_LOGS = ROOT / "tests/logs"


@dataclass(frozen=True)
class Answer:
    status: int
    document: dict

    @property
    def findings(self) -> list[dict]:
        return self.document["findings"]

    @property
    def errors(self) -> list[dict]:
        return [found for found in self.findings if found["severity"] == "error"]

    @property
    def verdict(self) -> tuple[str, ...]:
        return (self.errors[0]["code"], self.errors[0]["subject"]) if self.errors else ()

    def says(self, code: str, *words: str, severity: str = "error") -> bool:
        """Whether the first finding is of this kind, and holds each of the words anywhere."""
        if not self.findings:
            return False
        first = self.findings[0]
        text = json.dumps(first, ensure_ascii=False)
        return (first["code"], first["severity"]) == (code, severity) and all(word in text for word in words)

    def __repr__(self) -> str:
        return json.dumps(self.document, indent=1, ensure_ascii=False)


def stackmend(*words: str | Path, **options) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([STACKMEND, *words], capture_output=True, timeout=300, check=False, **options)


def answer_of(done: subprocess.CompletedProcess[bytes]) -> Answer:
    return Answer(done.returncode, parse_report(done.stdout))


def explain(log: str | bytes, *words: str | Path, **options) -> Answer:
    data = log.encode() if isinstance(log, str) else log
    return answer_of(stackmend("explain", "--json", *words, input=data, **options))


def run(*command: str | Path, **options) -> Answer:
    options.setdefault("stdin", subprocess.DEVNULL)
    return answer_of(stackmend("run", "--json", "--", *command, **options))


@dataclass(frozen=True)
class LabelledLog:
    name: str
    text: str
    codes: list[str]
    names: list[str]
    missed: bool = False
    """The log does not show the labelled cause. It counts as wrong, and nothing may be claimed."""

    def is_right(self, answer: Answer) -> bool:
        if not answer.errors:
            return "none" in self.codes
        first = answer.errors[0]
        said = f"{first['subject']} {first['summary']}".lower()
        is_named = not self.names or any(name.lower() in said for name in self.names)
        return first["code"] in self.codes and is_named


def shared_logs(pattern: str = "logs/*") -> list[LabelledLog]:
    logs = []
    for case in sorted(SHARED_LOGS.parent.glob(f"{pattern}/case.toml")):
        labels = tomllib.loads(case.read_text(encoding="utf-8"))
        text = case.with_name("log.txt").read_text(encoding="utf-8")
        logs.append(LabelledLog(case.parent.name, text, labels["codes"], labels["names"]))
    return logs


def own_logs(pattern: str = "*.toml") -> list[LabelledLog]:
    return [
        LabelledLog(row["name"], row["log"], row["codes"], row["names"], row.get("missed", False))
        for file in sorted(OWN_LOGS.glob(pattern))
        for row in tomllib.loads(file.read_text(encoding="utf-8"))["case"]
    ]
