"""The rows of the four stories that a log can show. The logs are model-written after those accounts."""

import re
from pathlib import Path

import pytest

from explaining import ROOT, explain, run, stackmend

japanese = pytest.mark.parametrize("encoding", ["utf-8", "cp932"])


def opam_failure(home: Path) -> str:
    """opam prints only the end of the output, which holds nothing but warnings."""
    warning = (
        "stubs.c:{}:9: warning: passing 'const char *' discards qualifiers [-Wincompatible-pointer-types]\n"
    )
    error = (
        "stubs.c:61:30: error: incompatible function pointer types passing 'void (*)(const char *, void *)' "
        "[-Wincompatible-function-pointer-types]\n"
    )
    lines = [warning.format(row) for row in range(121)]
    lines.insert(60, error)
    (home / ".opam/log").mkdir(parents=True)
    (home / ".opam/log/torch-77-a1b2.out").write_text("".join(lines))
    return (
        "#=== ERROR while compiling torch.v0.16.0 ===#\n# exit-code   1\n"
        "# output-file ~/.opam/log/torch-77-a1b2.out\n### output ###\n# [...]\n"
        f"# {lines[-1]}# 121 warnings and 1 error generated.\n"
    )


@pytest.mark.story("B3")
def test_b3_the_error_is_only_in_opams_output_file(tmp_path: Path):
    summary = tmp_path / "summary.txt"
    summary.write_text(opam_failure(tmp_path))
    variables = {"HOME": str(tmp_path), "PATH": "/usr/bin:/bin"}
    watched = run("sh", "-c", f"cat {summary}; exit 31", env=variables)
    for answer in explain(summary.read_text(), env=variables), watched:
        assert answer.says("warning-as-error", "-Wno-error=incompatible-function-pointer-types"), answer
        place = answer.errors[0]["evidence"][0]
        assert (Path(place["path"]).name, place["line"]) == ("torch-77-a1b2.out", 61)
    assert watched.status == 31


@pytest.mark.story("B3")
def test_b3_on_another_machine_the_missing_file_is_named(tmp_path: Path):
    answer = explain(opam_failure(tmp_path), env={"HOME": "/nonexistent"})
    assert not answer.errors
    assert any("torch-77-a1b2.out" in each["what"] for each in answer.document["unknown"])


@pytest.mark.story("C2")
def test_c2_nvcc_refuses_apple_clang():
    log = "nvcc fatal   : The version ('70300') of the host compiler ('Apple clang') is not supported\n"
    assert explain(log).says("host-compiler-unsupported", "70300", "Xcode 7.2")


@pytest.mark.parametrize(
    "log",
    [
        "error: unrecognized option: --with-pyton=python2.7\nTry `./bootstrap.sh --help' for more information.",
        "configure: error: unrecognized option: `--with-pyton'",
        "error: option --with-pyton not recognized",
    ],
)
@pytest.mark.story("C4")
def test_c4_a_misspelt_option(log: str):
    assert explain(log).says("bad-option", "--with-pyton", "did you mean --with-python?")


@pytest.mark.story("C5")
def test_c5_the_linker_may_not_write():
    log = (
        "ld: can't open output file for writing: deviceQuery, errno=13 for architecture x86_64\n"
        "clang: error: linker command failed with exit code 1 (use -v to see invocation)\n"
    )
    assert explain(log).says("permission-denied", "deviceQuery", "that you own")


@pytest.mark.story("C6")
def test_c6_the_cuda_runtime_is_not_linked():
    log = (
        'Undefined symbols for architecture x86_64:\n  "_cudaDriverGetVersion", referenced from:\n'
        '      _main in query.o\n  "_cudaGetDeviceCount", referenced from:\n      _main in query.o\n'
        "ld: symbol(s) not found for architecture x86_64\n"
    )
    answer = explain(log)
    assert answer.says("link-library-missing", "-lcudart", "-L", "_cudaGetDeviceCount"), answer
    assert len(answer.errors) == 1


@pytest.mark.story("C7")
def test_c7_sudo_hides_nvcc(tmp_path: Path):
    log = "$ sudo python setup.py install\n*** WARNING: nvcc not in path.\nFinished processing dependencies\n"
    assert explain(log).says("toolkit-not-found", "sudo", severity="warning")
    (tmp_path / "cuda/bin").mkdir(parents=True)
    (tmp_path / "cuda/bin/nvcc").touch(mode=0o755)
    variables = {"PATH": str(tmp_path / "cuda/bin")}
    answer = explain(log, "--env", tmp_path, env=variables)
    assert answer.says("toolkit-not-found", str(tmp_path / "cuda/bin/nvcc"), "sudo", severity="warning"), (
        answer
    )
    assert answer.status == 0


@pytest.mark.story("C8")
def test_c8_python_started_in_the_source_folder():
    log = (
        '>>> import pycuda.autoinit\nTraceback (most recent call last):\n  File "<stdin>", line 1, in <module>\n'
        '  File "pycuda/autoinit.py", line 2, in <module>\n    import pycuda.driver as cuda\n'
        '  File "pycuda/driver.py", line 5, in <module>\n    from pycuda._driver import *\n'
        "ImportError: No module named _driver\n"
    )
    assert explain(log).says("source-tree-shadowing", "pycuda", "_driver")


@pytest.mark.story("C11")
def test_c11_h5py_without_hdf5():
    log = "h5py/api_compat.h:27:10: fatal error: 'hdf5.h' file not found\nerror: command 'cc' failed\n"
    assert explain(log).says("header-not-found", "hdf5.h", "HDF5_DIR")


@pytest.mark.story("C11")
def test_c11_configure_wants_fortran():
    log = (
        "$ ./configure --prefix=/usr/local/hdf5 --enable-fortran --enable-cxx\n"
        "checking whether the Fortran compiler works... no\n"
        "configure: error: Fortran compiler cannot create executables\n"
    )
    assert explain(log).says("tool-missing", "drop --enable-fortran")


@pytest.mark.story("D1")
def test_d1_no_triton_wheel_for_windows():
    log = (
        "C:\\work> pip install triton\n"
        "ERROR: Could not find a version that satisfies the requirement triton (from versions: none)\n"
        "ERROR: No matching distribution found for triton\n"
    )
    assert explain(log).says("no-wheel", "triton-windows")


@japanese
@pytest.mark.parametrize(
    "message",
    [
        "error C3487: 'long': すべての return 式は同じ型に推測される必要があります: 以前は 'int64_t' でした",
        "error C2664: 'void f(llvm::ArrayRef<int64_t>)': 引数 1 を 'llvm::SmallVector<long,4>' から "
        "'llvm::ArrayRef<int64_t>' へ変換できません。",
    ],
)
@pytest.mark.story("D2")
def test_d2_long_is_not_int64(message: str, encoding: str):
    answer = explain(f"  Dialect.cpp\r\nC:\\t\\Dialect.cpp(88,5): {message}\r\n".encode(encoding))
    assert answer.says("data-model", "long", "int64_t"), answer
    assert "�" not in repr(answer) and any(word in repr(answer) for word in ("式", "引数"))


MOVED_HEADER = (
    "C:\\t\\Dialect.h(9,10): fatal error C1083: include ファイルを開けません。"
    "'mlir/Interfaces/FunctionInterfaces.h':No such file or directory\r\n"
)
NO_WALK = "C:\\t\\Pass.cpp(40,8): error C2672: 'mlir::OpState::walk': 一致するオーバーロードされた関数が見つかりませんでした。\r\n"


@japanese
@pytest.mark.story("D3")
def test_d3_the_header_is_in_another_folder(tmp_path: Path, encoding: str):
    (tmp_path / "include/mlir/IR").mkdir(parents=True)
    (tmp_path / "include/mlir/IR/FunctionInterfaces.h").touch()
    assert explain(MOVED_HEADER.encode(encoding)).says("header-not-found", "FunctionInterfaces.h")
    answer = explain(MOVED_HEADER.encode(encoding), "--env", tmp_path)
    assert answer.says("source-mismatch", "mlir/IR/FunctionInterfaces.h", "pins", "do not edit"), answer


@japanese
@pytest.mark.story("D3")
def test_d3_another_commit_has_no_such_overload(encoding: str):
    assert explain(NO_WALK.encode(encoding)).says("source-mismatch", "walk", "pins")
    assert explain((MOVED_HEADER + NO_WALK).encode(encoding)).says("source-mismatch", "FunctionInterfaces.h")


@japanese
@pytest.mark.parametrize(
    ("log", "code", "word"),
    [
        (
            "main.cc(1): fatal error C1083: include ファイルを開けません。'pybind11/pybind11.h':No such file or directory",
            "header-not-found",
            "pybind11",
        ),
        (
            "downloading llvm.tar.gz ...\nerror: <urlopen error [WinError 10060] 接続済みの呼び出し先が応答しませんでした。>",
            "network",
            "download",
        ),
        (
            "OSError: [WinError 1314] クライアントは要求された特権を保有していません。: 'C:\\\\t\\\\nvidia' -> 'backends'",
            "permission-denied",
            "Developer Mode",
        ),
    ],
)
@pytest.mark.story("D4")
def test_d4_what_setup_needs(log: str, code: str, word: str, encoding: str):
    assert explain(log.encode(encoding)).says(code, word)


@pytest.mark.story("B3")
def test_b3_the_report_ends_with_the_command_that_gets_it_through(tmp_path: Path):
    (tmp_path / "a.c").write_text("int main(void) { int unused; }\n")
    command = ["gcc", "-Wall", "-Werror", "-fsyntax-only", "a.c"]
    log = stackmend("run", "--", *command, cwd=tmp_path).stderr
    assert log.split()[-9:] == [word.encode() for word in ("stackmend", "run", "--fix", "--", *command)]
    assert b"stackmend run --fix -- YOUR-COMMAND" in stackmend("explain", input=log).stdout


@pytest.mark.story("B6")
def test_b6_the_examples_message_leads_to_verify():
    message = "The size of tensor a (10) must match the size of tensor b (10000) at non-singleton dimension 0"
    assert explain(f'Fatal error: exception Failure("{message}")').says(
        "program-error", "argmax", "verify", severity="note"
    )
    assert "argmax" not in repr(explain(f"RuntimeError: {message}"))


@pytest.mark.story("C10")
def test_c10_the_warning_alone_leaves_the_cause_to_check():
    (finding,) = explain("UserWarning: cuDNN is not enabled.").findings
    assert (finding["code"], finding["confidence"]) == ("cudnn-mismatch", "likely")
    assert finding["remedies"][0]["commands"] == [["stackmend", "check"]]


@pytest.mark.story("C12")
def test_c12_no_message_or_table_holds_a_way_to_turn_off_system_integrity_protection():
    advice = rb"(?i)csrutil|(disabl|turn\w* off|switch\w* off)[^\n.]{0,20}(System Integrity|\bSIP\b)"
    files = [*(ROOT / "src").rglob("*.cpp"), *(ROOT / "data").rglob("*.toml")]
    texts = [path.read_bytes() for path in files]
    assert any(b"System Integrity Protection" in text for text in texts)
    assert not [path for path, text in zip(files, texts, strict=True) if re.search(advice, text)]
