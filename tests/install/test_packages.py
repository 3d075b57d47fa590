"""What `cmake --install`, the archive and the wheel hold."""

import os
import tarfile
from pathlib import Path

from packed import ROOT, TARGET, bundle, succeed
from workshop import STACKMEND, check, run

LAYOUT = {
    "bin/stackmend",
    "share/bash-completion/completions/stackmend",
    "share/doc/stackmend/LICENSE",
    "share/fish/vendor_completions.d/stackmend.fish",
    "share/man/man1/stackmend.1",
    "share/stackmend/report.schema.json",
    "share/stackmend/stackmend.ps1",
    "share/zsh/site-functions/_stackmend",
}


def files_in(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_cmake_installs_each_file_where_its_reader_looks(installed: Path):
    assert files_in(installed) - {"share/doc/stackmend/NOTICES.txt"} == LAYOUT
    assert run(installed / "bin/stackmend", "--version").stdout == run(STACKMEND, "--version").stdout != ""


def test_the_archive_is_that_tree_and_matches_its_checksum(installed: Path, dist: Path, tmp_path: Path):
    assert succeed("sha256sum", "--check", "SHA256SUMS", cwd=dist).count(": OK") == 2
    with tarfile.open(next(dist.glob("*.tar.gz"))) as archive:
        archive.extractall(tmp_path)
    (folder,) = tmp_path.iterdir()
    assert files_in(folder) == files_in(installed) | {"README.md"}
    _, version = run(folder / "bin/stackmend", "--version").stdout.split()
    assert folder.name == f"stackmend-{version}-{TARGET}"


def test_packing_again_gives_the_same_bytes(installed: Path, dist: Path, tmp_path: Path):
    os.utime(installed / "bin/stackmend", (10**9, 10**9))
    (installed / "share/man/man1/stackmend.1").chmod(0o664)
    assert (bundle(installed, tmp_path) / "SHA256SUMS").read_text() == (dist / "SHA256SUMS").read_text()


def test_check_finds_nothing_in_its_own_wheel(wheel: Path):
    assert check(wheel).codes == []


def test_a_folder_without_the_executable_is_refused(tmp_path: Path):
    done = run("/usr/bin/python3", "-B", ROOT / "packaging/bundle.py", tmp_path, TARGET, tmp_path / "dist")
    assert done.returncode == 2 and "has no bin/stackmend" in done.stderr
