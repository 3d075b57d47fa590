"""`check` on each environment's snapshot, against `check` on the environment."""

import ast
from pathlib import Path

from cases.case import Case, Faulty, Healthy
from programs import STACKMEND
from snapshot_twin import assert_same_diagnosis

MOST_BYTES = 5_000_000


def imports_of(case: Case) -> list[str]:
    """The top-level packages that the case's statement imports, as options."""
    names = []
    for node in ast.walk(ast.parse(case.statement)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names += [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
    return ["--import", names[0].partition(".")[0]] if names else []


def assert_its_snapshot_says_the_same(case: Case, saved: Path):
    assert case.run(STACKMEND, "snapshot", case.target, "-o", saved).returncode == 0
    assert saved.stat().st_size < MOST_BYTES
    for what_if in ([], imports_of(case), ["--gpu", "6.1", "--driver", "470.57"]):
        live, again = (
            case.run(STACKMEND, "check", each, "--json", *what_if) for each in (case.target, saved)
        )
        assert_same_diagnosis(again, live, what_if)


def test_the_snapshot_of_a_healthy_one_says_the_same(healthy: Healthy, tmp_path: Path):
    assert_its_snapshot_says_the_same(healthy, tmp_path / "saved.json.gz")


def test_the_snapshot_of_a_faulty_one_says_the_same(faulty: Faulty, tmp_path: Path):
    assert_its_snapshot_says_the_same(faulty, tmp_path / "saved.json.gz")
