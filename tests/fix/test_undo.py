"""`undo` after the user has gone on working, and with journals that are old or damaged."""

import json
import shutil
from pathlib import Path

import pytest

from fixing import STACKMEND, Bench, differences, fingerprint, lib_files, write_files


@pytest.fixture
def before(drifted: Bench) -> dict:
    """The environment before its repair, which has been made."""
    found = fingerprint(drifted.env)
    drifted.fix("--yes")
    return found


def test_keeps_a_later_edit_of_the_repairs_file_and_leaves_other_files_where_they_are(
    bench: Bench, before: dict
):
    note = "lib/only_1_1/notes \n%é.txt"
    write_files(bench.site, {"lib/same.py": "MINE = 1\n", note: "mine\n", "unrelated.py": ""})
    changed = fingerprint(bench.env)

    done = bench.run(STACKMEND, "undo", bench.env)
    assert done.returncode == 1 and "warning: 1 file" in done.stdout and "lib/same.py" in done.stdout
    assert not differences(bench.env, changed)

    report = bench.undo("--yes")
    site = bench.site.relative_to(bench.env)
    assert differences(bench.env, before) == [
        f"{site}/{name}" for name in ("lib/only_1_1", note, "unrelated.py")
    ]
    assert report["left_alone"] == [f"{site}/{note}"]
    assert (Path(report["kept_in"]) / site / "lib/same.py").read_text() == "MINE = 1\n"


def test_bytecode_and_new_times_are_no_later_change(bench: Bench, before: dict):
    bench.run(bench.python, "-c", "import lib.only_1_1, lib.parts.part_1")
    (bench.site / "lib/same.py").touch()
    assert bench.undo("--yes")["later_changes"] == []
    assert not differences(bench.env, before)


def test_a_release_installed_since_is_not_mixed_with_the_one_that_comes_back(bench: Bench, before: dict):
    bench.install("lib==2.0")
    assert bench.undo("--yes")["later_changes"]
    # `install` writes the INSTALLER of every package.
    assert [path for path in differences(bench.env, before) if "app-1.0" not in path] == []


def test_nothing_is_written_through_a_link_that_took_a_folders_place(bench: Bench, before: dict):
    checkout = Path(shutil.move(bench.site / "lib", bench.root / "checkout"))
    (bench.site / "lib").symlink_to(checkout)
    theirs = fingerprint(checkout)
    bench.undo("--yes")
    assert not differences(checkout, theirs) and not differences(bench.env, before)


def test_repairs_are_taken_back_one_by_one(bench: Bench, before: dict):
    (bench.site / "lib/__init__.py").rename(bench.root / "lost")
    between = fingerprint(bench.env)
    bench.fix("--yes")
    bench.undo("--yes")
    assert bench.states() == ["applied", "undone"] and not differences(bench.env, between)
    bench.undo("--yes")
    assert not differences(bench.env, before)
    assert "no repair" in bench.undo("--yes", status=1)["why"]


def test_a_damaged_journal_changes_nothing(bench: Bench, before: dict):
    entry = bench.env / ".stackmend/repairs/1"
    repaired = fingerprint(bench.env)
    rows, record = (entry / "changes").read_text(), (entry / "journal.json").read_text()
    for name, text, complaint in (
        ("changes", rows[: rows.rindex("end")], "damaged"),
        ("changes", "../" + rows, "damaged"),
        ("journal.json", record[:40], "damaged"),
        ("journal.json", json.dumps(json.loads(record) | {"directories": ["../work"]}), "damaged"),
        (
            "journal.json",
            json.dumps(json.loads(record) | {"directories": [str(bench.root / "work")]}),
            "damaged",
        ),
        ("journal.json", json.dumps(json.loads(record) | {"format": 3}), "format 3"),
    ):
        write_files(entry, {"changes": rows, "journal.json": record} | {name: text})
        assert complaint in bench.undo("--yes", status=2)["error"]
    write_files(entry, {"journal.json": record})
    next((entry / "saved").iterdir()).unlink()
    assert "--forget" in bench.undo("--yes", status=1)["why"]
    bench.undo("--forget", "--yes")
    assert not bench.states() and not entry.exists() and not differences(bench.env, repaired)


def test_an_interrupted_repairs_directory_is_not_followed_through_a_link(bench: Bench, before: dict):
    entry = bench.env / ".stackmend/repairs/1"
    write_files(bench.root, {"work/thesis/text.tex": "mine"})
    (bench.env / "door").symlink_to(bench.root / "work")
    record = json.loads((entry / "journal.json").read_text()) | {"directories": ["door/thesis"]}
    (entry / "state.applied").unlink()
    (entry / "changes").unlink()
    write_files(entry, {"journal.json": json.dumps(record), "files": "end\n", "state.applying": ""})
    bench.undo("--yes")
    assert (bench.root / "work/thesis/text.tex").exists()


def test_a_project_in_the_venvs_folder_is_left_alone(drifted: Bench):
    """As after `python -m venv .`; the installer stands for an editor that saves during the repair."""
    write_files(drifted.env, {"src/train.py": "old\n"})
    drifted.around_uv(before="echo new >saved; mv saved src/train.py; echo new >notes.txt")
    files = lib_files("1.1", has_helper=True) | {"lib-1.1.data/data/licences/lib.txt": "free"}
    drifted.wheel("lib", "1.1", files)
    before = fingerprint(drifted.env)
    drifted.fix("--yes")
    assert (drifted.env / "licences/lib.txt").exists()
    drifted.undo("--yes")
    assert differences(drifted.env, before) == ["notes.txt", "src/train.py"]
