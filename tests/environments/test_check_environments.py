"""Bare `stackmend check` on each environment."""

from dataclasses import dataclass

from cases.case import Broken, Case, Faulty, Healthy
from programs import STACKMEND
from reports import parse_report

# Absolute, because each case runs in a folder of its own.

# More would not fit one screen.
MOST_WARNINGS_WHEN_HEALTHY = 5


@dataclass(frozen=True)
class Report:
    status: int
    findings: list[dict]

    def of_severity(self, severity: str) -> list[dict]:
        return [found for found in self.findings if found["severity"] == severity]

    def __str__(self) -> str:
        lines = ("{severity}[{code}] {subject}: {summary}".format_map(found) for found in self.findings)
        return "\n".join((f"exit status {self.status}", *lines))


def check(case: Case) -> Report:
    done = case.run(STACKMEND, "check", case.target, "--json")
    assert done.returncode in (0, 1), f"exit status {done.returncode}\n{done.stdout}{done.stderr}"
    return Report(done.returncode, parse_report(done.stdout)["findings"])


def test_check_finds_no_error_and_few_warnings(healthy: Healthy):
    report = check(healthy)
    assert not report.of_severity("error"), str(report)
    assert report.status == 0, str(report)
    assert len(report.of_severity("warning")) <= MOST_WARNINGS_WHEN_HEALTHY, str(report)


def test_check_puts_the_true_cause_first(broken: Broken):
    report = check(broken)
    assert report.status == 1, str(report)
    assert broken.cause.matches(report.findings[0]), f"expected {broken.cause}\n{report}"
    assert report.findings[0]["severity"] == "error", str(report)


def test_check_reports_the_fault_somewhere(with_unranked_findings: Faulty):
    report = check(with_unranked_findings)
    for expected in with_unranked_findings.anywhere:
        assert any(expected.matches(found) for found in report.findings), f"expected {expected}\n{report}"
