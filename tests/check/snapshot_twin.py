"""Holds `check` on a snapshot to `check` on what it was taken of."""

import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

# Runs stackmend with these arguments, as the user of the checked machine.
Runner = Callable[..., subprocess.CompletedProcess[str]]

WHAT_IFS = ("--import", "--gpu", "--driver", "--tables")
FOR_THE_SNAPSHOT = ("--root", "--os", "--os-version", "--arch", "--python")
OFFER = "; stackmend can search for it, install it and prove it"


def is_sampled() -> bool:
    """Every test of a full run, and always the same sixth of the others."""
    name = os.environ.get("PYTEST_CURRENT_TEST", "").partition("::")[2]
    return os.environ.get("STACKMEND_TEST_FULL") == "1" or zlib.crc32(name.encode()) % 6 == 0


def diagnosis_in(done: subprocess.CompletedProcess[str]) -> dict:
    """Without the names of homes and GPUs, which a snapshot masks."""
    assert done.returncode in (0, 1, 3), done.stdout + done.stderr
    text = re.sub(r"(/home/|/Users/|\\\\Users\\\\)[-\w]+", r"\1", done.stdout)
    document = json.loads(re.sub(r"GPU-[-\w]+", "GPU", text))
    return {"status": done.returncode, "findings": document["findings"], "unknown": document["unknown"]}


def without_offers(document: dict) -> dict:
    """Less the offer of `stackmend fix`, which needs the machine itself."""
    for remedy in (remedy for finding in document["findings"] for remedy in finding["remedies"]):
        if OFFER in remedy["summary"]:
            assert [command[:2] for command in remedy["commands"]] == [["stackmend", "fix"]]
            remedy |= {"summary": remedy["summary"].partition(OFFER)[0], "commands": []}
    return document


def is_masked_form(masked: str, line: str) -> bool:
    """Whether it is the line, but for what stands as *** and the comment."""
    return bool(
        masked and re.fullmatch(".*".join(map(re.escape, masked.split("***"))) + r";?\s*(#.*)?", line)
    )


def assert_same_diagnosis(
    from_snapshot: subprocess.CompletedProcess[str],
    live: subprocess.CompletedProcess[str],
    what_ifs: list[str],
):
    again, expected = diagnosis_in(from_snapshot), without_offers(diagnosis_in(live))
    for masked, finding in zip(again["findings"], expected["findings"], strict=False):
        for quoted, evidence in zip(masked["evidence"], finding["evidence"], strict=False):
            if is_masked_form(quoted.get("excerpt", ""), evidence.get("excerpt", "")):
                quoted["excerpt"] = evidence["excerpt"]
    # A fault that only --import meets has no quoted line in the snapshot, which says so.
    if "--import" in what_ifs and any(
        each["what"].startswith("more evidence about") for each in again["unknown"][-1:]
    ):
        again["unknown"].pop()
        for finding in again["findings"] + expected["findings"]:
            del finding["evidence"]
    assert again == expected, (
        f"with {what_ifs} the snapshot says\n{json.dumps(again)}\nnot\n{json.dumps(expected)}"
    )


def assert_snapshot_agrees(run: Runner, arguments: Iterable[object], live: subprocess.CompletedProcess[str]):
    """The snapshot is taken without the what-ifs among the arguments, and checked with them."""
    words = iter(map(str, arguments))
    targets, options, what_ifs = [], [], []
    for word in words:
        if word in WHAT_IFS + FOR_THE_SNAPSHOT:
            (what_ifs if word in WHAT_IFS else options).extend((word, next(words)))
        else:
            targets.append(word)
    # A snapshot holds only as much of the standard library as the packages reach.
    if any(word in sys.stdlib_module_names for word in what_ifs):
        options, what_ifs = options + what_ifs, []
    if len(targets) > 1 or any(word.startswith("-") or word.endswith(".whl") for word in targets):
        return
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        saved = Path(folder, "saved.json.gz")
        taken = run("snapshot", *targets, *options, "-o", saved)
        assert taken.returncode == 0, taken.stderr
        again = run("check", saved, "--json", *what_ifs)
        # A submodule that nothing imports is a gap. The snapshot says how to close it, and that must work.
        is_gap = again.returncode == 3 and "take one with the same options" in again.stdout
        if is_gap and any(
            option == "--import" and "." in module for option, module in itertools.pairwise(what_ifs)
        ):
            saved = saved.with_name("again.json.gz")
            assert run("snapshot", *targets, *options, *what_ifs, "-o", saved).returncode == 0
            again = run("check", saved, "--json", *what_ifs)
        assert_same_diagnosis(again, live, what_ifs)
