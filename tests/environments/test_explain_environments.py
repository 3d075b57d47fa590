"""`explain`, `run` and `check --live` on each environment's real failure, and on the healthy ones."""

from pathlib import Path

import pytest

from cases.case import Broken, Case, Healthy
from programs import STACKMEND
from reports import parse_report
from test_check_environments import Report

# What the traceback alone shows, where the true cause needs the files. None: Python prints nothing.
FROM_THE_TEXT_ALONE = {
    "library-for-aarch64": "library-not-found",
    "wheel-for-aarch64": "library-not-found",
    "old-libstdcxx-first": "symbol-version",
    "torch-old-nvjitlink-first": "symbol-not-found",
    "opencv-variant-uninstalled": "api-drift",
    "library-truncated": None,
}


def report_of(case: Case, *words: str | Path) -> Report:
    done = case.run(STACKMEND, words[0], "--json", *words[1:])
    return Report(done.returncode, parse_report(done.stdout)["findings"])


def test_explain_names_the_cause_of_the_real_traceback(broken: Broken, tmp_path: Path):
    failure = broken.run("env", broken.python, "-c", broken.statement)
    log = tmp_path / "traceback.txt"
    log.write_text(failure.stdout + failure.stderr)
    shown = FROM_THE_TEXT_ALONE.get(broken.name, broken.cause.codes)
    if shown is None:
        assert not log.read_text()
        return
    alone = report_of(broken, "explain", log)
    assert alone.status == 1 and alone.findings[0]["code"] in shown, str(alone)
    settled = report_of(broken, "explain", log, "--env", broken.target)
    assert settled.status == 1 and broken.cause.matches(settled.findings[0]), f"{broken.cause}\n{settled}"


def test_run_names_the_cause(broken: Broken):
    report = report_of(broken, "run", "--", broken.python, "-c", broken.statement)
    assert report.findings and broken.cause.matches(report.findings[0]), f"{broken.cause}\n{report}"
    assert report.findings[0]["severity"] == "error"


def test_run_is_silent_on_a_healthy_environment(healthy: Healthy):
    report = report_of(healthy, "run", "--", healthy.python, "-c", healthy.statement)
    assert (report.status, report.of_severity("error")) == (0, []), str(report)


# Importing every package of a large environment takes minutes.
@pytest.mark.full
def test_live_finds_no_error_in_a_healthy_environment(healthy: Healthy):
    report = report_of(healthy, "check", "--live", healthy.target)
    assert report.status == 0, str(report)


@pytest.mark.full
def test_live_keeps_the_true_cause_first(broken: Broken):
    report = report_of(broken, "check", "--live", broken.target)
    assert report.status == 1 and broken.cause.matches(report.findings[0]), f"{broken.cause}\n{report}"
