"""The oracle: each environment really is as healthy or as broken as its case says."""

import re
import signal

from cases.case import Case, Faulty, Healthy


def run_statement(case: Case) -> tuple[int, str]:
    # Through env, so that an interpreter that is gone fails as it does in a shell.
    done = case.run("env", case.python, "-c", case.statement)
    death = f"killed by {signal.Signals(-done.returncode).name}" if done.returncode < 0 else ""
    return done.returncode, done.stdout + done.stderr + death


def test_real_import_succeeds(healthy: Healthy):
    status, output = run_statement(healthy)
    assert status == 0, output


def test_real_import_fails_as_stated(faulty: Faulty):
    status, output = run_statement(faulty)
    assert status != 0, output
    assert re.search(faulty.failure, output, re.DOTALL), output
