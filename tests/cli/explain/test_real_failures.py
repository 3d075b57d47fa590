"""Real tools, made to fail here. Each is watched by `run`, and its saved output is given to `explain`."""

import subprocess
import sys
from pathlib import Path

import pytest

from explaining import answer_of, explain, stackmend
from programs import require

C_MAIN = "int main(void) { return 0; }\n"
CMAKE = "cmake_minimum_required(VERSION 3.16)\nproject(a {})\n{}\n"
CARGO = '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'
DUNE = "(executable (name a) {})"
SETUP = "from setuptools import Extension, setup\n{}\nsetup(name='a', version='1', ext_modules=[Extension('a', ['a.c'])])"
PIP = f"{sys.executable} -m pip wheel --use-pep517 --no-deps --no-cache-dir --disable-pip-version-check"
AUTOCONF = "AC_INIT([a], [1])\nAC_PROG_CC\n{}\nAC_OUTPUT\n"


def failure(name: str, tool: str, files: dict[str, str], script: str, code: str, *words: str):
    # The toolkit is a large download.
    marks = [pytest.mark.full] if tool == "nvcc" else []
    return pytest.param(tool, files, script, code, words, id=name, marks=marks)


def in_language(language: str, script: str) -> str:
    return f"LC_ALL=C.UTF-8 LANGUAGE={language} {script}"


FAILURES = [
    failure(
        "header", "gcc", {"a.c": "#include <absent/thing.h>\n"}, "gcc -c a.c", "header-not-found", "thing.h"
    ),
    failure(
        "clang-header", "clang", {"a.c": "#include <hdf6.h>\n"}, "clang -c a.c", "header-not-found", "hdf6.h"
    ),
    failure(
        "werror",
        "gcc",
        {"a.c": "void f(void) { int x; }\n"},
        "gcc -Wall -Werror -c a.c",
        "warning-as-error",
        "-Wno-error=unused-variable",
    ),
    failure(
        "standard",
        "g++",
        {"a.cc": "#include <optional>\nstd::optional<int> x;\n"},
        "g++ -std=c++14 -c a.cc",
        "cxx-standard",
    ),
    failure("option", "gcc", {"a.c": C_MAIN}, "gcc -fopenmpp a.c", "bad-option", "did you mean -fopenmp?"),
    failure("disk", "gcc", {"a.c": C_MAIN}, "gcc -S a.c -o /dev/full", "disk-full"),
    failure(
        "memory",
        "g++",
        {"a.cc": '#include <regex>\nstd::regex r("a");\n'},
        "ulimit -v 120000; g++ -c a.cc",
        "build-out-of-memory",
    ),
    failure("link-library", "gcc", {"a.c": C_MAIN}, "gcc a.c -labsent", "link-library-missing", "absent"),
    failure(
        "link-cudart",
        "gcc",
        {"a.c": "int cudaGetDeviceCount(int*);\nint main(void) { return cudaGetDeviceCount(0); }\n"},
        "gcc a.c",
        "link-library-missing",
        "-lcudart",
    ),
    failure(
        "link-string-abi",
        "g++",
        {
            "f.cc": "#include <string>\nvoid greet(const std::string&) {}\n",
            "a.cc": '#include <string>\nvoid greet(const std::string&);\nint main() { greet("a"); }\n',
        },
        "g++ -c -D_GLIBCXX_USE_CXX11_ABI=0 f.cc && g++ a.cc f.o",
        "cxx-abi-mismatch",
        "greet",
    ),
    failure(
        "loader",
        "gcc",
        {"f.c": "int f;\n", "a.c": "extern int f;\nint main(void) { return f; }\n"},
        "gcc -shared f.c -o libf.so && gcc a.c -L. -lf && ./a.out",
        "library-not-found",
        "libf.so",
    ),
    failure(
        "musl-loader",
        "musl-gcc",
        {"f.c": "int f;\n", "a.c": "extern int f;\nint main(void) { return f; }\n"},
        "musl-gcc -shared f.c -o libf.so && musl-gcc a.c -L. -lf && ./a.out",
        "library-not-found",
        "libf.so",
    ),
    failure(
        "cmake-package",
        "cmake",
        {"CMakeLists.txt": CMAKE.format("NONE", "find_package(Absent QUIET)\nfind_package(Torchh REQUIRED)")},
        "cmake -B b",
        "header-not-found",
        "Torchh",
    ),
    failure(
        "cmake-compiler",
        "cmake",
        {"CMakeLists.txt": CMAKE.format("C", "")},
        "cmake -B b -DCMAKE_C_COMPILER=gcc-99",
        "compiler-missing",
    ),
    failure(
        "cmake-trial-build",
        "cmake",
        {"CMakeLists.txt": CMAKE.format("C", "")},
        "LDFLAGS=-labsent cmake -B b",
        "link-library-missing",
        "absent",
    ),
    failure(
        "ninja",
        "ninja",
        {"build.ninja": "rule r\n  command = swig-absent $out\nbuild a: r\n"},
        "ninja",
        "tool-missing",
        "swig-absent",
    ),
    failure(
        "config-log",
        "autoconf",
        {"configure.ac": AUTOCONF.format("")},
        "autoconf && ./configure LIBS=-labsent",
        "link-library-missing",
        "absent",
        "config.log",
    ),
    failure(
        "config-log-after-other-probes",
        "autoconf",
        {
            "configure.ac": AUTOCONF.format(
                "AC_CHECK_HEADER([optional_one.h])\nAC_CHECK_HEADER([needed.h], [], [AC_MSG_ERROR([giving up])])"
            )
        },
        "autoconf && ./configure",
        "header-not-found",
        "needed.h",
    ),
    failure(
        "dune-library",
        "dune",
        {"dune-project": "(lang dune 2.0)", "dune": DUNE.format("(libraries torch)"), "a.ml": ""},
        "dune build",
        "module-not-found",
        "torch",
    ),
    failure(
        "dune-stubs",
        "dune",
        {
            "dune-project": "(lang dune 2.0)",
            "dune": DUNE.format("(foreign_stubs (language c) (names stubs))"),
            "a.ml": "",
            "stubs.c": "#include <tensorlib/api.h>\n",
        },
        "dune build",
        "header-not-found",
        "tensorlib/api.h",
    ),
    failure(
        "cargo-link",
        "cargo",
        {
            "Cargo.toml": CARGO,
            "src/main.rs": '#[link(name = "tensorlib_cpu")]\nextern "C" {}\nfn main() {}\n',
        },
        "cargo build --offline",
        "link-library-missing",
        "tensorlib_cpu",
    ),
    failure(
        "cargo-old-rust",
        "cargo",
        {"Cargo.toml": CARGO + 'rust-version = "1.999"\n', "src/main.rs": "fn main() {}\n"},
        "cargo build --offline",
        "cxx-standard",
        "Rust",
    ),
    failure(
        "pip-header",
        "gcc",
        {"setup.py": SETUP.format(""), "a.c": "#include <hdf5_absent.h>\n"},
        f"{PIP} .",
        "header-not-found",
        "hdf5_absent.h",
    ),
    failure(
        "pip-isolation",
        "gcc",
        {"setup.py": SETUP.format("import torch"), "pyproject.toml": ""},
        f"{PIP} .",
        "build-isolation",
        "--no-build-isolation",
    ),
    failure(
        "pip-compiler",
        "gcc",
        {"setup.py": SETUP.format(""), "a.c": ""},
        f"CC=gcc-99 {PIP} .",
        "compiler-missing",
        "gcc-99",
    ),
    failure("pip-no-release", "sh", {}, f"{PIP} --no-index tensorflow==1.0", "no-wheel", "tensorflow==1.0"),
    *(
        failure(
            f"gcc-in-{language}",
            "gcc",
            {"a.c": "#include <lapacke_absent.h>\n"},
            # Without the catalogue gcc speaks English, and the test would prove nothing.
            in_language(language, "gcc -c a.c 2>log; grep -q 'fatal error' log || cat log; exit 1"),
            "header-not-found",
            "lapacke_absent.h",
        )
        for language in ("de", "fr", "ru", "ja", "zh_CN")
    ),
    *(
        failure(
            f"ld-in-{language}",
            "gcc",
            {"a.c": C_MAIN},
            in_language(language, "gcc a.c -labsent 2>log; grep -q 'cannot find' log || cat log; exit 1"),
            "link-library-missing",
            "absent",
        )
        for language in ("fr", "es", "ja", "zh_CN")
    ),
    failure(
        "nvcc-refuses-gcc",
        "nvcc",
        {"a.cu": "", "g++": '#!/bin/sh\nexec /usr/bin/g++ -U__GNUC__ -D__GNUC__=99 "$@"\n'},
        "chmod +x g++ && nvcc -ccbin ./g++ -c a.cu",
        "host-compiler-unsupported",
        "gcc",
    ),
    failure("nvcc-old-gpu", "nvcc", {"a.cu": ""}, "nvcc -arch=compute_20 -c a.cu", "gpu-arch-unsupported"),
]


@pytest.mark.parametrize(("tool", "files", "script", "code", "words"), FAILURES)
def test_real_failure(
    tmp_path: Path, tool: str, files: dict[str, str], script: str, code: str, words: tuple[str]
):
    require(tool)
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    done = stackmend("run", "--json", "--", "sh", "-c", script, cwd=tmp_path, stdin=subprocess.DEVNULL)
    assert done.returncode != 0
    for answer in answer_of(done), explain(done.stderr, cwd=tmp_path):
        assert answer.says(code, *words), f"{done.stderr.decode()}\n{answer}"
        assert len(answer.errors) == 1, answer


def test_a_mistake_in_the_users_own_code_is_called_so(tmp_path: Path):
    (tmp_path / "a.c").write_text("int main(void) { int x return 0; }\n")
    (tmp_path / "a.py").write_text("{}['label']\n")
    for command in ("gcc", "a.c"), (sys.executable, "a.py"):
        answer = answer_of(stackmend("run", "--json", "--", *command, cwd=tmp_path))
        assert answer.says("program-error", command[1], severity="note"), answer


def test_the_probes_of_a_configure_run_that_succeeds_are_no_fault(tmp_path: Path):
    require("autoconf")
    (tmp_path / "configure.ac").write_text(
        AUTOCONF.format("AC_CHECK_HEADER([no.h])\nAC_CHECK_LIB([no], [f])")
    )
    subprocess.run("autoconf && ./configure", shell=True, cwd=tmp_path, check=True, capture_output=True)
    log = (tmp_path / "config.log").read_bytes()
    assert b"fatal error" in log
    assert not explain(log).errors
