"""`fix --trust` lifts quarantine from just the listed files, and `undo` puts it back."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from mac_workshop import QUARANTINE, defining, dylib, libtorch, opam_switch, quarantine
from reports import parse_report
from workshop import STACKMEND, check

FORMS = ("attribute", "beside", "__MACOSX")


def state_of(root: Path) -> dict[Path, tuple]:
    files = (path for path in root.rglob("*") if path.is_file() and ".stackmend" not in path.parts)
    return {
        path: (
            path.read_bytes(),
            path.stat().st_mode,
            path.stat().st_mtime_ns,
            {name: os.getxattr(path, name) for name in os.listxattr(path)},
        )
        for path in files
    }


def stackmend(command: str, *arguments, status: int = 0) -> dict:
    offline = ["--offline"] * (command == "fix")
    done = subprocess.run(
        [STACKMEND, command, *offline, *arguments, "--json"], stdin=subprocess.DEVNULL, capture_output=True
    )
    assert done.returncode == status, done
    return parse_report(done.stdout)


@pytest.mark.parametrize(
    ("forms", "target"),
    [
        (["attribute"], "switch"),
        (["beside"], "libtorch"),
        (["__MACOSX"], "switch/lib/stublibs/dlltorch_core_stubs.so"),
        (FORMS, "switch"),
    ],
)
@pytest.mark.story("B4")
def test_b4_trust_lifts_it_and_undo_puts_it_back(tmp_path: Path, forms, target: str):
    libraries = libtorch(tmp_path / "libtorch")
    opam_switch(tmp_path / "switch", libraries, tmp_path / "libtorch/lib")
    other = dylib(tmp_path / "libtorch/other/libother.dylib", defining("other"))
    for path in (*libraries, other):
        os.setxattr(path, "user.com.apple.provenance", b"\0\1")
        for form in forms:
            quarantine(path, form)
    os.link(libraries[0], tmp_path / "sibling")
    libraries[1].chmod(0o444)
    before = state_of(tmp_path)

    for flags in (["--yes"], ["--trust"], ["--trust", "--dry-run"]):
        repair = stackmend("fix", tmp_path / target, *flags, status=1)["repair"]
        assert repair["quarantined"] == sorted(map(str, libraries)) and state_of(tmp_path) == before
        assert ("--trust" in repair["why"]) == (flags == ["--yes"])

    assert stackmend("fix", tmp_path / target, "--trust", "--yes")["repair"]["outcome"] == "repaired"
    assert check(tmp_path / target).codes == []
    after = state_of(tmp_path)
    changed = [path for path in before if after[path] != before[path]]
    assert len(changed) == 3 * len(forms)
    assert {path.name.removeprefix("._") for path in changed} == {path.name for path in libraries}
    assert all("com.apple.provenance" in str(after[path]) for path in changed)
    assert not any(QUARANTINE in str(after[path]) for path in changed)

    assert stackmend("undo", tmp_path / target, "--yes")["later_changes"] == []
    assert state_of(tmp_path) == before


def test_on_a_mounted_mac_and_with_files_that_have_changed_since(mac):
    c10, kernels, torch = libtorch(mac / "/opt/libtorch")
    for path, form in ((c10, "attribute"), (kernels, "beside"), (torch, "attribute")):
        quarantine(path, form)
    target = ("--root", mac.root, "/opt/libtorch", "--yes")
    stackmend("fix", *target, "--trust")
    torch.unlink()
    mac.write(f"/opt/libtorch/lib/._{kernels.name}", "mine")

    report = stackmend("undo", *target, status=1)
    assert report["not_restored"] == [torch.name] and report["later_changes"] == [f"._{kernels.name}"]
    assert [path.read_text() for path in Path(report["kept_in"]).iterdir()] == ["mine"]
    assert os.getxattr(c10, f"user.{QUARANTINE}")


def test_a_kill_half_way_loses_no_mark(tmp_path: Path):
    folder = tmp_path / "libtorch"
    for path, form in zip(libtorch(folder), FORMS, strict=True):
        quarantine(path, form)
    before = state_of(tmp_path)
    for number in range(3, 8):
        strace = ("strace", "-o", os.devnull, "-e", f"inject=rename:signal=KILL:when={number}")
        done = subprocess.run([*strace, STACKMEND, "fix", folder, "--offline", "--trust", "--yes"])
        assert done.returncode == -signal.SIGKILL and state_of(tmp_path) != before
        stackmend("undo", folder, "--yes")
        assert state_of(tmp_path) == before
