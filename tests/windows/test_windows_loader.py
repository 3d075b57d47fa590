"""The rules of Windows' loader, one at a time, on small programs."""

import random

import pytest

from pe_writer import Pe
from windows_tree import write
from workshop import STACKMEND, check, run


@pytest.fixture
def program(drive):
    """main.exe needs mid.dll, which needs leaf.dll."""
    write(drive.root / "app/mid.dll", Pe(["mid"], {"LEAF.dll": ["leaf", 7]}))
    write(drive.root / "app/Leaf.DLL", Pe(["leaf", 7]))
    return write(drive.root / "app/main.exe", Pe(imports={"mid.dll": ["mid"], "KERNEL32.dll": ["Sleep"]}))


def test_names_match_without_case(drive, program):
    assert drive.check(r"C:\APP\Main.exe").codes == []
    assert check(program).codes == []


def test_the_dll_that_is_missing_is_named_with_its_chain(drive, program):
    (program.parent / "Leaf.DLL").unlink()
    report = drive.check(program)
    assert report.codes == ["error library-not-found"]
    assert "main.exe -> mid.dll -> LEAF.dll" in report.first


@pytest.mark.parametrize(("exports", "named"), [(["other", 7], "lacks leaf"), (["leaf"], "lacks ordinal 7")])
def test_a_missing_export_is_named(drive, program, exports, named):
    write(program.parent / "Leaf.DLL", Pe(exports))
    report = drive.check(program)
    assert report.codes == ["error symbol-not-found"] and named in report.first


def test_a_forwarder_counts_only_where_it_is_imported(drive, program):
    write(program.parent / "Leaf.DLL", Pe([7], forwarders={"leaf": "real.#3", "unused": "absent.f"}))
    assert "real.dll" in drive.check(program).findings[0]["summary"]
    write(program.parent / "real.dll", Pe([2]))
    assert drive.check(program).codes == ["error symbol-not-found"]
    write(program.parent / "real.dll", Pe([3]))
    assert drive.check(program).codes == []


def test_api_sets_and_known_dlls_are_never_taken_from_a_folder(drive):
    write(drive.root / "app/kernel32.dll", Pe(["other"]))
    imports = {"kernel32.dll": ["Sleep"], "api-ms-win-crt-heap-l1-1-0.dll": ["free"]}
    assert drive.check(write(drive.root / "app/main.exe", Pe(imports=imports))).codes == []


def test_system32_comes_before_path(drive, program):
    (program.parent / "Leaf.DLL").unlink()
    write(drive.root / "good/leaf.dll", Pe(["leaf", 7]))
    assert drive.check(program, PATH=r"C:\Windows;C:\Good").codes == []
    write(drive.system / "leaf.dll", Pe([7]))
    assert drive.check(program, PATH=r"C:\Windows;C:\Good").codes == ["error library-shadowed"]


def test_a_dll_for_another_cpu_is_named(drive, program):
    write(program.parent / "Leaf.DLL", Pe(["leaf", 7], cpu="x86"))
    report = drive.check(program)
    assert report.codes == ["error wrong-architecture"] and "32-bit" in report.first


def test_a_missing_delay_load_is_a_warning(drive):
    report = drive.check(write(drive.root / "app/main.exe", Pe(delayed={"late.dll": ["f"]})))
    assert report.codes == ["warning library-not-found"] and "C06D007E" in report.first


def test_a_missing_runtime_names_its_installer_or_is_unknown(drive):
    program = write(drive.root / "app/main.exe", Pe(imports={"VCRUNTIME140_1.dll": ["f"]}))
    report = drive.check(program)
    assert report.codes == ["error library-not-found"] and "Microsoft.VCRedist.2015+.x64" in report.first
    without_windows = check(program)
    assert without_windows.codes == [] and "Visual C++" in str(without_windows.unknown)


def test_an_old_runtime_is_found_by_its_exports_and_by_its_version(drive):
    program = write(drive.root / "app/main.exe", Pe(imports={"msvcp140.dll": ["_Mtx_lock"]}, linker=(14, 42)))
    for exports, version, codes in [
        (["other"], (14, 0, 23026, 0), ["error symbol-not-found"]),
        (["_Mtx_lock"], (14, 29, 30133, 0), ["warning symbol-version"]),
        (["_Mtx_lock"], (14, 40, 33810, 0), []),
    ]:
        write(drive.system / "msvcp140.dll", Pe(exports, version=version))
        report = drive.check(program)
        assert report.codes == codes and (not codes or "Visual C++ Redistributable" in report.first)


def test_an_api_set_of_a_later_windows(drive):
    program = write(drive.root / "app/main.exe", Pe(imports={"api-ms-win-core-path-l1-1-0.dll": ["f"]}))
    assert drive.check(program, "--os-version", "7").codes == ["error os-too-old"]
    assert drive.check(program, "--os-version", "10").codes == []


@pytest.mark.parametrize("kept", [0, 1, 63, 100, 400, 600])
def test_a_file_that_is_cut_short(program, kept):
    leaf = program.parent / "Leaf.DLL"
    leaf.write_bytes(leaf.read_bytes()[:kept])
    for target in (program, leaf, program.parent):
        report = check(target)
        assert report.codes == ["error corrupt-file"] and "Leaf.DLL" in report.first


def test_a_library_of_another_system(program):
    write(program.parent / "Leaf.DLL", b"\x7fELF" + bytes(600))
    assert check(program).codes == ["error wrong-architecture"]


def test_scrambled_bytes_never_end_check(program):
    mid = program.parent / "mid.dll"
    whole = mid.read_bytes()
    chance = random.Random(0)
    for _ in range(40):
        scrambled = bytearray(whole)
        for _ in range(12):
            scrambled[chance.randrange(800)] = chance.choice([0, 0xFF, chance.randrange(256)])
        mid.write_bytes(scrambled)
        assert run(STACKMEND, "check", program).returncode in (0, 1)


def test_a_cxx_export_is_shown_by_its_name(drive, program):
    write(program.parent / "mid.dll", Pe(["mid"], {"leaf.dll": ["?str@Device@c10@@QEBAHXZ"]}))
    report = drive.check(program)
    assert (
        "lacks c10::Device::str," in report.findings[0]["summary"]
        and "?str@Device@c10@@QEBAHXZ" in report.first
    )
