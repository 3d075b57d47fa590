"""What glibc's loader does, on the files of another machine."""

import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from workshop import check, library

PT_GNU_STACK = 0x6474E551


def test_a_library_that_the_cache_lists_only_for_newer_cpus_is_found(tmp_path: Path):
    fast = library(tmp_path / "opt/lib/glibc-hwcaps/x86-64-v2/libfast.so.1", "", "-nostdlib")
    library(tmp_path / "app/libuser.so", "", "-nostdlib", fast)
    (tmp_path / "etc").mkdir()
    assert check("--root", tmp_path, "/app/libuser.so").codes == ["error library-not-found"]
    (tmp_path / "etc/ld.so.conf").write_text("/opt/lib\n")
    subprocess.run([shutil.which("ldconfig") or "/sbin/ldconfig", "-r", tmp_path], check=True)
    assert check("--root", tmp_path, "/app/libuser.so").codes == []


@pytest.mark.parametrize(("glibc", "codes"), [("2.40", []), ("2.41", ["error blocked-by-os"])])
def test_a_library_that_says_nothing_of_the_stack_asks_for_an_executable_one(
    tmp_path: Path, glibc: str, codes: list[str]
):
    (tmp_path / "versions").write_text(f"GLIBC_{glibc} {{ global: f; }};")
    libc = library(
        tmp_path / "usr/lib/libc.so.6", "int f;", "-nostdlib", f"-Wl,--version-script={tmp_path}/versions"
    )
    old = library(tmp_path / "app/libold.so", "", "-nostdlib", libc)
    assert check("--root", tmp_path, "/app/libold.so").codes == []
    old.write_bytes(old.read_bytes().replace(struct.pack("<I", PT_GNU_STACK), bytes(4), 1))
    assert check("--root", tmp_path, "/app/libold.so").codes == codes
