"""A kill or a full disk at any point of a repair, or of its undo, loses nothing."""

import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

from fixing import STACKMEND, UV, Bench, differences, fingerprint, lib_files, link_copy, write_files
from reports import parse_report

CHANGING_CALLS = "mkdir,link,rename,unlink,unlinkat,rmdir,fsync,chmod,wait4"
few_then_many = pytest.mark.parametrize("count", [4, pytest.param(60, marks=pytest.mark.full)])

# Runs inside pip, and kills stackmend, and with ALSO pip, before the numbered change to a file.
KILLER = """
import os, signal, sys
left = int(os.environ.get("KILL_AT", 0))
def count(event, details):
    global left
    changes = event in ("os.rename", "os.remove", "os.mkdir") or (event == "open" and "w" in str(details[1]))
    if changes and str(details[0]).startswith(sys.prefix + "/lib"):
        left -= 1
        if left == 0:
            os.kill(os.getppid(), signal.SIGKILL)
            if os.environ["ALSO"] == "pip":
                os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
"""


def points_of(bench: Bench, command: list, count: int, calls: str = CHANGING_CALLS) -> list[tuple[str, int]]:
    """Runs the command, and picks evenly from its system calls: each a name, and which call of that name."""
    trace = bench.root / "trace"
    assert bench.run("strace", "-y", "-o", trace, "-e", f"trace={calls}", *command).returncode == 0
    seen: Counter = Counter()
    points = []
    # Threads share out the flushing of the saved copies, so another run may not make those calls.
    for name in re.findall(r"^(?!fsync.*/saved/)(\w+)\(", trace.read_text(), re.MULTILINE):
        seen[name] += 1
        points.append((name, seen[name]))
    assert len(points) >= count
    return [points[(2 * step + 1) * len(points) // (2 * count)] for step in range(count)]


def run_with_fault(bench: Bench, command: list, point: tuple[str, int], fault: str, onwards: str = ""):
    name, number = point
    injection = f"inject={name}:{fault}:when={number}{onwards}"
    return bench.run("strace", "-o", os.devnull, "-e", f"trace={name}", "-e", injection, *command)


def assert_undo_restores(bench: Bench, before: dict, why: object) -> None:
    done = bench.run(STACKMEND, "undo", bench.env, "--yes")
    assert done.returncode == 0 or "has no repair" in done.stdout, f"{why}: {done.stdout}{done.stderr}"
    assert not differences(bench.env, before), why
    subprocess.run(["rm", "-rf", bench.env / ".stackmend"], check=True)


@few_then_many
def test_a_kill_of_the_repair(drifted: Bench, count: int):
    link_copy(drifted.env, drifted.root / "sibling")
    before = fingerprint(drifted.env)
    points = points_of(drifted, drifted.fix_command("--yes"), count)
    assert_undo_restores(drifted, before, "no kill")
    for point in points:
        # An undo gives shared files back as copies.
        sibling = link_copy(drifted.env, drifted.root / f"sibling {point}")
        done = run_with_fault(drifted, drifted.fix_command("--yes"), point, "signal=KILL")
        assert done.returncode == -signal.SIGKILL, point
        assert_undo_restores(drifted, before, point)
        assert not differences(sibling, before)


def test_a_kill_while_a_shared_file_gets_its_own_copy(drifted: Bench):
    link_copy(drifted.env, drifted.root / "sibling")
    before = fingerprint(drifted.env)
    points_of(drifted, drifted.fix_command("--yes"), 1, "rename")
    renames = (drifted.root / "trace").read_text().splitlines()
    renames = [line for line in renames if line.startswith("rename(")]
    number = next(index for index, line in enumerate(renames, 1) if f'"{drifted.env}/.lock")' in line)
    assert_undo_restores(drifted, before, "no kill")
    link_copy(drifted.env, drifted.root / "second sibling")
    run_with_fault(drifted, drifted.fix_command("--yes"), ("rename", number), "signal=KILL")
    assert (drifted.env / ".stackmend-draft").exists()
    assert_undo_restores(drifted, before, "the draft stays")


@pytest.mark.parametrize("count", [2, pytest.param(30, marks=pytest.mark.full)])
def test_a_kill_of_the_undo(drifted: Bench, count: int):
    before = fingerprint(drifted.env)
    undo = [STACKMEND, "undo", drifted.env, "--yes"]
    drifted.fix("--yes")
    for point in points_of(drifted, undo, count):
        assert_undo_restores(drifted, before, point)
        drifted.fix("--yes")
        assert run_with_fault(drifted, undo, point, "signal=KILL").returncode == -signal.SIGKILL, point
        assert "warning" not in drifted.run(*undo, "--dry-run").stdout, point
    assert_undo_restores(drifted, before, "the last point")


@pytest.mark.parametrize(
    "points", [(12,), pytest.param(range(1, 40, 2), marks=pytest.mark.full)], ids=["one", "many"]
)
def test_a_kill_while_pip_is_half_way(bench: Bench, points):
    write_files(bench.with_drift("pip").site, {"killer.py": KILLER, "killer.pth": "import killer\n"})
    before = fingerprint(bench.env)
    for point in points:
        # Without the second kill, pip goes on as an orphan, and undo has to wait for it.
        also = "" if point % 8 == 7 else "pip"
        done = bench.run(*bench.fix_command("--yes"), KILL_AT=str(point), ALSO=also)
        assert done.returncode == -signal.SIGKILL, point
        assert point < 4 or differences(bench.env, before), point
        assert_undo_restores(bench, before, point)


def paused_in_its_proof(bench: Bench) -> subprocess.Popen:
    """A repair that has installed lib 1.1, whose import waits for the file `go`."""
    wait = "import os, time\nopen('waiting', 'w')\nwhile not os.path.exists('go'): time.sleep(0.02)"
    bench.wheel("lib", "1.1", lib_files("1.1", has_helper=True, extra=wait))
    repair = subprocess.Popen(bench.fix_command("--yes"), env=bench.variables, cwd=bench.root / "work")
    while not (bench.root / "work/waiting").exists():
        assert repair.poll() is None
        time.sleep(0.02)
    return repair


def test_an_import_that_outlives_a_kill_does_not_hold_up_the_undo(drifted: Bench):
    before = fingerprint(drifted.env)
    repair = paused_in_its_proof(drifted)
    repair.kill()
    repair.wait()
    try:
        subprocess.run(
            [STACKMEND, "undo", drifted.env, "--yes"], env=drifted.variables, check=True, timeout=60
        )
    finally:
        (drifted.root / "work/go").touch()
    assert not differences(drifted.env, before)


def test_one_repair_at_a_time_and_a_request_to_stop_rolls_back(drifted: Bench):
    before = fingerprint(drifted.env)
    repair = paused_in_its_proof(drifted)
    try:
        assert "another repair" in drifted.fix("--yes", status=1)["why"]
        assert "another repair" in drifted.undo("--yes", status=1)["why"]
        repair.terminate()
    finally:
        (drifted.root / "work/go").touch()
    assert repair.wait() == 1
    assert drifted.states() == ["rolled-back"] and not differences(drifted.env, before)


def killed_in_its_proof(bench: Bench) -> None:
    repair = paused_in_its_proof(bench)
    repair.kill()
    repair.wait()
    (bench.root / "work/go").touch()


def killed_between_removing_and_installing(bench: Bench) -> None:
    bench.around_uv(before=f"{UV} pip uninstall --python bin/python lib; kill -9 $PPID; exit")
    assert bench.run(*bench.fix_command("--yes")).returncode == -signal.SIGKILL
    bench.around_uv()


def unfinished_repair_in(bench: Bench) -> dict:
    first = parse_report(bench.run(STACKMEND, "check", bench.env, "--json").stdout)["findings"][0]
    assert first["code"] == "unfinished-repair"
    return first


def test_fix_finishes_a_repair_that_was_killed_in_its_proof(drifted: Bench):
    before = fingerprint(drifted.env)
    killed_in_its_proof(drifted)
    write_files(drifted.site, {"mine.py": "MINE = 1\n"})
    assert unfinished_repair_in(drifted)["severity"] == "warning"
    assert "interrupted" in drifted.fix(status=1)["why"]
    drifted.fix("--yes")
    assert drifted.states() == ["applied"] and drifted.imports("import app, mine")
    drifted.undo("--yes")
    assert [Path(path).name for path in differences(drifted.env, before)] == ["mine.py"]


def test_the_command_that_check_prints_takes_a_half_made_repair_back(drifted: Bench):
    before = fingerprint(drifted.env)
    killed_between_removing_and_installing(drifted)
    finding = unfinished_repair_in(drifted)
    assert finding["severity"] == "error"
    assert drifted.run(STACKMEND, *finding["remedies"][0]["commands"][0][1:], "--yes").returncode == 0
    assert not differences(drifted.env, before)


def test_fix_takes_a_half_made_repair_back_first(drifted: Bench):
    killed_between_removing_and_installing(drifted)
    drifted.wheel("later", "1.0", {"later.py": ""})
    drifted.install("later")
    drifted.fix("--yes")
    assert drifted.states() == ["undone", "applied"] and drifted.imports("import app, later")


def test_fix_leaves_what_the_user_has_put_right_since_a_kill(drifted: Bench):
    killed_between_removing_and_installing(drifted)
    drifted.install("lib==1.0")
    by_hand = fingerprint(drifted.env)
    assert drifted.fix("--yes")["outcome"] == "not-needed"
    assert not differences(drifted.env, by_hand)


@pytest.mark.parametrize("count", [3, pytest.param(20, marks=pytest.mark.full)])
def test_a_disk_that_reports_no_space_from_some_call_on(drifted: Bench, count: int):
    before = fingerprint(drifted.env)
    points = points_of(drifted, drifted.fix_command("--yes"), count, "mkdir,fsync,rename")
    assert_undo_restores(drifted, before, "no fault")
    for point in points:
        done = run_with_fault(drifted, drifted.fix_command("--yes"), point, "error=ENOSPC", "+")
        assert drifted.imports() if done.returncode == 0 else "No space left" in done.stdout, (point, done)
        assert_undo_restores(drifted, before, point)


def with_own_mounts(scenario, folder: Path) -> None:
    code = f"import pathlib, sys; sys.path[:] = {sys.path!r}; import {scenario.__module__}; "
    code += f"{scenario.__module__}.{scenario.__name__}(pathlib.Path('{folder}'))"
    subprocess.run(
        ["unshare", "-rm", sys.executable, "-B", "-c", code], cwd=Path(__file__).parent, check=True
    )


def fill(disk: Path, leaving: int) -> None:
    (disk / "filler").unlink(missing_ok=True)
    status = os.statvfs(disk)
    (disk / "filler").write_bytes(bytes(status.f_bavail * status.f_frsize - leaving))


def repair_on_a_small_disk(disk: Path) -> None:
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk], check=True)
    for installer in ("uv", "pip"):
        bench = Bench(disk / installer).with_drift(installer)
        bench.wheel("lib", "1.1", lib_files("1.1", has_helper=True) | {"lib/weights": bytes(400_000)})
        before = fingerprint(bench.env)
        outcomes = set()
        for room in (0, 4, 128, 260, 280, 320, 400, 600, 700, 740, 1600):
            fill(disk, leaving=room * 1024)
            repair = bench.fix("--yes", status=0 if room == 1600 else 1) if room != 740 else None
            if repair:
                outcomes.add(repair["outcome"])
                assert room == 1600 or "No space left" in repair["why"], repair
                assert room == 1600 or not differences(bench.env, before), repair
            fill(disk, leaving=0)
            assert_undo_restores(bench, before, (installer, room))
        assert outcomes >= {"failed", "rolled-back", "repaired"}
        (disk / "filler").unlink()


@pytest.mark.full
def test_a_really_full_disk(tmp_path: Path):
    with_own_mounts(repair_on_a_small_disk, tmp_path)


def repair_on_an_overlay(folder: Path) -> None:
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], check=True)
    bench = Bench(folder / "image").with_drift()
    for name in ("upper", "work"):
        (folder / name).mkdir()
    layers = f"lowerdir={bench.env},upperdir={folder}/upper,workdir={folder}/work,userxattr"
    subprocess.run(["mount", "-t", "overlay", "-o", layers, "overlay", bench.env], check=True)
    before = fingerprint(bench.env)
    bench.fix("--yes")
    assert not list((folder / "upper").rglob("app")), "a package that stays was copied out of the image"
    assert_undo_restores(bench, before, "overlay")


@pytest.mark.full
def test_a_containers_overlay(tmp_path: Path):
    with_own_mounts(repair_on_an_overlay, tmp_path)
