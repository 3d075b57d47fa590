"""Executables, libraries, folders of libraries, opam switches, and another machine's files."""

import shutil
from pathlib import Path

from workshop import check, compile_to, library, run

MAIN = "int core(void); int main(void) { return core(); }"
CORE = "int core(void) { return 0; }"


def make_foreign(path: Path) -> None:
    contents = bytearray(path.read_bytes())
    contents[18] = 183
    path.write_bytes(contents)


def test_a_library_that_is_there_but_unfit_is_told_from_a_missing_one(tmp_path):
    core = library(tmp_path / "libcore.so", CORE)
    program = compile_to(tmp_path / "program", MAIN, core, "-Wl,-rpath,$ORIGIN")
    whole = core.read_bytes()
    assert (run(program).returncode, check(program).codes) == (0, [])
    make_foreign(core)
    assert check(program).codes == ["error wrong-architecture"]
    core.write_bytes(whole[:5000])
    assert run(program).returncode != 0
    assert check(program).codes == ["error corrupt-file"]
    core.unlink()
    report = check(program)
    assert report.codes == ["error library-not-found"]
    assert f"searched {tmp_path}" in report.first


def test_the_string_abis_are_named_with_the_flag_that_mends_it(tmp_path):
    source = "#include <string>\nnamespace core { int size(const std::string& s) { return s.size(); } }"
    core = library(tmp_path / "libcore.so", source, language="c++")
    main = '#include <string>\nnamespace core { int size(const std::string&); } int main() { return core::size(""); }'
    program = compile_to(tmp_path / "program", main, core, "-Wl,-rpath,$ORIGIN", language="c++")
    library(core, source, "-D_GLIBCXX_USE_CXX11_ABI=0", language="c++")
    assert "undefined symbol" in run(program).stderr
    report = check(program)
    assert report.codes == ["error cxx-abi-mismatch"]
    assert "core::size(" in report.first
    assert "-D_GLIBCXX_USE_CXX11_ABI=0" in report.first


def test_a_glibc_that_is_too_old_is_the_systems_fault(tmp_path):
    (tmp_path / "versions").write_text("GLIBC_2.99 { core; };")
    future = library(tmp_path / "future/libm.so.6", CORE, f"-Wl,--version-script={tmp_path / 'versions'}")
    program = compile_to(tmp_path / "program", MAIN, future)
    assert "GLIBC_2.99' not found" in run(program).stderr
    assert check(program).codes == ["error os-too-old"]


def test_an_unpacked_libtorch_is_checked_as_a_whole(tmp_path):
    lib = tmp_path / "libtorch/lib"
    base = library(lib / "libcore10.so", "int c10_new(void) { return 0; }")
    library(lib / "libops.so", "int c10_new(void); int op(void) { return c10_new(); }", base)
    assert check(lib.parent).codes == []
    library(base, "int c10_old(void) { return 0; }")
    report = check(lib.parent)
    assert report.codes == ["error symbol-not-found"]
    assert report.findings[0]["subject"] == "libcore10.so"


def test_an_opam_switchs_stubs_may_use_the_runtime_and_each_other(tmp_path):
    stubs = tmp_path / "switch/lib/stublibs"
    library(stubs / "dllbase_stubs.so", "int caml_alloc(void); int base(void) { return caml_alloc(); }")
    core = library(tmp_path / "libtorch/libcore.so", CORE)
    library(
        stubs / "dlltorch_stubs.so",
        "int base(void), core(void); int f(void) { return base() + core(); }",
        core,
    )
    assert check(tmp_path / "switch", LD_LIBRARY_PATH=str(core.parent)).codes == []
    assert check(tmp_path / "switch").codes == ["error library-not-found"]


def test_under_root_only_that_machines_files_count(tmp_path):
    root = tmp_path / "image"
    core = library(root / "opt/real/libcore.so", CORE)
    compile_to(root / "opt/program", MAIN, core, "-Wl,-rpath,/opt/link")
    (root / "opt/link").symlink_to("/opt/real")
    assert "libc.so.6" in str(check("--root", root, "/opt/program").findings)
    for path in ("lib64/ld-linux-x86-64.so.2", "lib/x86_64-linux-gnu/libc.so.6"):
        (root / path).parent.mkdir(parents=True)
        shutil.copy(Path("/") / path, root / path)
    assert check("--root", root, "/opt/program").codes == []
