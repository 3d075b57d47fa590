"""A repair, its roll-back and its undo change the repair's own files, and lose nothing else."""

import shutil
from pathlib import Path

import pytest

from fixing import STACKMEND, Bench, changes, differences, fingerprint, lib_files, link_copy, write_files
from reports import parse_report

OTHER_PROGRAM = "echo mine >bin/launch.sh; mkdir -p share/data; echo mine >share/data/results.db"


def test_what_another_program_writes_meanwhile_survives_the_undo(drifted: Bench):
    drifted.wheel("lib", "1.1", lib_files("1.1", has_helper=True) | {"lib-1.1.data/data/share/lib.txt": "x"})
    drifted.around_uv(after=OTHER_PROGRAM)
    before = fingerprint(drifted.env)
    drifted.fix("--yes")
    assert drifted.undo("--yes")["left_alone"] == ["share/data"]
    assert differences(drifted.env, before) == [
        "bin/launch.sh",
        "share",
        "share/data",
        "share/data/results.db",
    ]


@pytest.mark.parametrize("meanwhile", [":", OTHER_PROGRAM])
def test_a_roll_back_says_as_it_was_only_if_it_is(drifted: Bench, meanwhile: str):
    drifted.around_uv(after=f"{meanwhile}; kill -INT $PPID")
    before = fingerprint(drifted.env)
    why = drifted.fix("--yes", status=1)["why"]
    left = differences(drifted.env, before)
    assert ("as it was" in why) == (not left) == (meanwhile == ":")
    assert ("bin/launch.sh" in left) == ("bin/launch.sh" in why) == (meanwhile != ":")


@pytest.mark.parametrize("path", ["bin/lib-tool", "lib/python3*/site-packages/lib/same.py"])
def test_an_edit_of_a_file_that_was_just_installed_is_kept(drifted: Bench, path: str):
    drifted.around_uv(after=f"echo '# mine' | tee -a {path}")
    drifted.fix("--yes")
    report = drifted.undo("--yes")
    (kept,) = Path(report["kept_in"]).glob(path)
    assert kept.read_text().endswith("# mine\n")


def test_an_edit_in_a_hard_linked_sibling_does_not_reach_the_saved_file(drifted: Bench):
    sibling = link_copy(drifted.env, drifted.root / "sibling")
    before = fingerprint(drifted.env)
    drifted.fix("--yes")
    next(sibling.rglob("same.py")).write_text("SAME = 2\n")
    drifted.undo("--yes")
    assert not differences(drifted.env, before)


def test_an_undo_that_cannot_restore_a_file_does_not_say_that_it_did(drifted: Bench):
    drifted.fix("--yes")
    saved = (drifted.env / ".stackmend/repairs/1/saved").iterdir()
    next(each for each in saved if each.read_text() == "SAME = 1\n").write_text("damaged")
    assert [Path(path).name for path in drifted.undo("--yes", status=1)["not_restored"]] == ["same.py"]


def move_behind_a_link(bench: Bench, name: str) -> None:
    (bench.site / name).symlink_to(shutil.move(bench.site / name, bench.root / "big disk"))


HAND_CHANGES = {
    "an edit": (lambda bench: write_files(bench.site, {"lib/same.py": "SAME = 100\n"}), "lib/same.py"),
    "an edit of the same size": (
        lambda bench: write_files(bench.site, {"lib/same.py": "SAME = 2\n"}),
        "lib/same.py",
    ),
    "a shorter file": (lambda bench: write_files(bench.site, {"lib/same.py": "#\n"}), "lib/same.py"),
    "a linked package": (lambda bench: move_behind_a_link(bench, "lib"), "big disk"),
    "a linked subpackage": (lambda bench: move_behind_a_link(bench, "lib/parts"), "big disk"),
    "a link to data": (lambda bench: (bench.site / "lib/weights").symlink_to(bench.wheels), "lib/weights"),
}


@pytest.mark.parametrize("kind", HAND_CHANGES)
def test_a_package_that_was_changed_by_hand_is_named_and_left(drifted: Bench, kind: str):
    change, named = HAND_CHANGES[kind]
    change(drifted)
    before = fingerprint(drifted.root)
    repair = drifted.fix("--yes", status=1)
    assert repair["outcome"] == "refused" and named in repair["why"]
    assert not differences(drifted.root, before)

    drifted.wheel("app", "2.0", {"app/__init__.py": "import lib\n"}, ("lib",))
    assert changes(drifted.fix("--yes")) == ["replace app 2.0"]


def test_putting_a_damaged_package_back_does_not_take_an_edit_with_it(drifted: Bench):
    drifted.install("lib==1.1")
    (drifted.site / "lib/parts/part_1.py").unlink()
    write_files(drifted.site, {"lib/same.py": "SAME = 100\n"})
    assert "lib/same.py" in drifted.fix("--yes", status=1)["why"]


def test_a_file_that_no_package_owns_is_not_overwritten(drifted: Bench):
    write_files(drifted.site, {"lib/only_1_1/__init__.py": "# a shim of mine\n"})
    before = fingerprint(drifted.env)
    assert "only_1_1/__init__.py" in drifted.fix("--yes", status=1)["why"]
    assert not differences(drifted.env, before)


def test_a_new_package_is_not_installed_through_a_link(bench: Bench):
    bench.wheel("app", "1.0", {"app/__init__.py": "import dep\n"}, ("dep",))
    bench.wheel("dep", "1.0", {"dep.py": "", "space/dep.py": ""})
    bench.install("app")
    (bench.site / "space").symlink_to(bench.root / "work")
    assert "is a link" in bench.fix("--yes", status=1)["why"] and not list((bench.root / "work").iterdir())


@pytest.mark.parametrize(
    "source, requires", [("", ("lib<2",)), ("from lib import helper\n", ())], ids=["declared", "imported"]
)
def test_undo_stops_for_a_later_package_that_needs_the_repair(drifted: Bench, source: str, requires: tuple):
    drifted.fix("--yes")
    drifted.wheel("newer", "1.0", {"newer/__init__.py": source}, requires)
    drifted.wheel("content", "1.0", {"content/__init__.py": "import lib\n"}, ("lib",))
    drifted.install("newer", "content")
    why = drifted.undo("--yes", status=1)["why"]
    assert "newer 1.0" in why and "content" not in why and drifted.imports("import app, newer")
    drifted.uv("pip", "uninstall", "--python", drifted.python, "newer")
    assert drifted.undo("--yes")["undone"] and drifted.imports("import content")


def test_undo_leaves_a_file_that_a_later_package_has_too(bench: Bench):
    bench.wheel("app", "1.0", {"app/__init__.py": "import dep\n"}, ("dep",))
    for name in ("dep", "later"):
        bench.wheel(name, "1.0", {"space/__init__.py": "SHARED = 1\n", f"{name}.py": ""})
    bench.install("app")
    bench.fix("--yes")
    bench.install("later")
    bench.undo("--yes")
    assert bench.imports("from space import SHARED") and not bench.imports()


def test_an_import_that_still_fails_is_never_called_repaired(drifted: Bench):
    drifted.wheel("user", "1.0", {"user/__init__.py": "import lib\n[][len(lib.VERSION)]\n"}, ("lib",))
    drifted.install("user")
    done = drifted.run(*drifted.fix_command("--yes"))
    assert (
        done.returncode == 1 and "repaired" not in done.stdout and "`import user` still fails" in done.stdout
    )
    drifted.undo("--yes")
    report = parse_report(drifted.run(*drifted.fix_command("--yes", "--json")).stdout)
    assert (report["repair"]["outcome"], report["repair"]["failing_imports"]) == ("incomplete", ["user"])
    assert report["findings"][0]["severity"] == "error" and drifted.imports()


def test_a_proof_that_runs_out_of_time_is_undecided(drifted: Bench):
    drifted.wheel("lib", "1.1", lib_files("1.1", has_helper=True))
    drifted.wheel(
        "app", "1.1", {"app/__init__.py": "from lib import helper\nimport time\ntime.sleep(60)\n"}, ("lib",)
    )
    drifted.install("app==1.1")
    assert drifted.fix("--yes", "--time-limit", "3", status=3)["outcome"] == "incomplete"
    assert drifted.run(STACKMEND, "check", drifted.env).returncode == 0


def test_an_environment_that_is_itself_reached_through_a_link_is_repaired(tmp_path: Path):
    bench = Bench(tmp_path / "my-packages").with_drift()
    before = fingerprint(bench.env)
    (bench.root / "door").symlink_to(bench.env)
    for command in (("fix", *bench.from_wheels), ("undo",)):
        done = bench.run(STACKMEND, *command, bench.root / "door", "--yes")
        assert done.returncode == 0, done.stdout + done.stderr
    assert not differences(bench.env, before)
