"""`fix --yes` on copies of the real broken environments, with an index on loopback."""

import shutil
from pathlib import Path

import pytest

from best_repairs import REPAIRS, Repair
from cases import ALL_CASES
from cases.case import Broken
from fixing import differences
from real_copy import CASES, Copy, wheel_of
from reports import parse_report

IN_CI = ("dependency-uninstalled",)


def each_of(names) -> list:
    return [pytest.param(name, marks=[] if name in IN_CI else [pytest.mark.full]) for name in names]


@pytest.fixture
def copy(name: str, tmp_path: Path):
    yield Copy(CASES[name], tmp_path)
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize("name", each_of(REPAIRS))
def test_repaired_unattended_and_undone(name: str, copy: Copy):
    assert copy.run_statement(REPAIRS[name].statement).returncode != 0
    packages = copy.packages()
    done, index = copy.fix(REPAIRS[name])
    assert done.returncode == 0, done.stderr + done.stdout
    statement = copy.run_statement(REPAIRS[name].statement)
    assert statement.returncode == 0, statement.stderr
    changed = {each.split()[0].replace("_", "-") for each in packages ^ copy.packages()}
    assert len(changed) <= REPAIRS[name].most_changes, changed
    if name == "story-a":
        assert [each["to"] for each in parse_report(done.stdout)["repair"]["packages"]] == ["7.8.0"]
        rejected = [
            wheel_of(each, "3.7") for each in REPAIRS[name].requirements if not each.endswith("7.8.0")
        ]
        read = [wheel for wheel in rejected if index.bytes_sent(wheel.name)]
        assert read and all(index.bytes_sent(wheel.name) < 0.05 * wheel.stat().st_size for wheel in read)
    copy.assert_undo_restores()


@pytest.mark.parametrize(
    "name", each_of(case.name for case in ALL_CASES if isinstance(case, Broken) and case.name not in REPAIRS)
)
def test_the_rest_get_steps_and_stay_as_they_are(copy: Copy):
    done, _ = copy.fix(Repair(""))
    assert done.returncode == 1, done.stderr + done.stdout
    assert parse_report(done.stdout)["findings"][0]["remedies"]
    assert not differences(copy.env, copy.before)
