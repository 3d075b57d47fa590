"""The first printed fix, pasted at most three times, gets real broken programs to run."""

import shutil
import tomllib
from pathlib import Path

import pytest

from pasting import build_case, paste_until_it_runs
from programs import require

CASES = Path(__file__).parents[3] / "shared/environments"
LEAST_SHARE = 0.7  # the rest are faults that no name shows, and take `stackmend fix`


@pytest.mark.full
@pytest.mark.skipif(not CASES.is_dir(), reason="the cases of shared/environments are not here")
def test_pasting_the_first_fix_gets_the_program_to_run(tmp_path: Path, monkeypatch: pytest.MonkeyPatch):
    require("micromamba")
    # These wheels take 10 GB, and no other test wants them.
    monkeypatch.setenv("UV_NO_CACHE", "1")
    outcomes = {}
    for case in sorted(CASES.glob("*.toml")):
        if "repair" not in tomllib.loads(case.read_text()):
            continue
        directory = tmp_path / case.stem
        build_case(case, directory)
        outcomes[case.stem] = paste_until_it_runs(directory)
        shutil.rmtree(directory)
    assert not {name: each.failed_install for name, each in outcomes.items() if each.failed_install}
    still_broken = [name for name, each in outcomes.items() if not each.runs]
    print(f"{len(outcomes) - len(still_broken)} of {len(outcomes)} run; not: {', '.join(still_broken)}")
    assert len(still_broken) <= len(outcomes) * (1 - LEAST_SHARE), still_broken
