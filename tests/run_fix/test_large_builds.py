"""Real builds that need libtorch, a CUDA toolkit, downloads or several seconds of compiling."""

import shlex
from pathlib import Path

import pytest

from failing_builds import Build, Home, each_of, large
from programs import STACKMEND, require
from sources import (
    CMAKE,
    EXTENSION,
    GREET,
    MAKE_GREET,
    MAKE_OLD_STRINGS,
    OLD_STRINGS,
    OPTIONAL,
    UNUSED,
    package,
)

pytestmark = large

BINDING = {path.name: path.read_text() for path in Path(__file__).with_name("ocaml_binding").iterdir()}
DEVICE_QUERY = (
    "#include <cuda_runtime.h>\nint main(void) { int count; cudaGetDeviceCount(&count); return 0; }\n"
)
KERNEL = "__global__ void kernel() {}\n"
CARGO = '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'
SYSTEM_PATH = {"PATH": "/usr/bin:/bin"}
CONDA = "CONDA_PKGS_DIRS=$UV_CACHE_DIR/../conda micromamba create -qy --override-channels -c conda-forge -p"
VENV = "uv venv -q --python /usr/bin/python3 ../env; uv pip install -q --python ../env"
PIP = "~/env/bin/python -m pip install --no-cache-dir"
UV = "uv pip install --reinstall --python ~/env"
SETUP_EXTENSION = "setup(name='a', version='1', ext_modules=[Extension('a', ['{}'], extra_compile_args={})])"
IMPORT_A = "cd /; ~/env/bin/python -c 'import a'"
# Debian's, laid out as `make install` would.
ODD_HDF5 = """mkdir -p ../odd/place/lib ../.debs; cd ../.debs
apt-get -qq download libhdf5-dev libhdf5-103-1 libhdf5-hl-100
for file in *.deb; do dpkg -x $file .; done
mv usr/include/hdf5/serial ../odd/place/include; mv usr/lib/*/libhdf5_serial*.so.* ../odd/place/lib
cd ../odd/place/lib; ln -s libhdf5_serial.so.103 libhdf5.so; ln -s libhdf5_serial_hl.so.100 libhdf5_hl.so"""

STORIES = [
    Build(
        "B3-ocaml-binding",
        "dune build --root .",
        BINDING,
        ["-Wincompatible-function-pointer-types a warning, through a compiler shim"],
        '[ "$(_build/default/main.exe)" = 45 ]',
        # As on macOS, OCaml's `gcc` is a clang that rejects the mismatch.
        "mkdir ../xcode; ln -s $(command -v clang-16) ../xcode/$(ocamlc -config-var c_compiler)",
        "dune clang-16",
        {"PATH": "~/xcode:$PATH"},
    ),
    Build(
        "C6-cuda-runtime",
        "make",
        {"a.c": DEVICE_QUERY, "Makefile": "a: a.c\n\tgcc -I/usr/local/cuda/include a.c -o a\n"},
        ["link -lcudart from /usr/local/cuda"],
        "./a",
        needs="nvcc",
    ),
    Build(
        "C11-h5py",
        f"{PIP} --no-binary h5py --no-deps --force-reinstall h5py==3.16.0",
        {},
        ["use the HDF5 in ~/odd/place, by HDF5_DIR"],
        '~/env/bin/python -c \'import h5py; f = h5py.File("a.h5", "w"); f["x"] = [7]; assert f["x"][0] == 7\'',
        f"{VENV} pip numpy; {ODD_HDF5}",
        "apt-get gcc",
        {"CFLAGS": "-O0 -g0"},
    ),
]

CUDA = [
    Build(
        "cuda-home",
        "make",
        {"a.cu": KERNEL, "Makefile": "a.o: a.cu\n\t$(CUDA_HOME)/bin/nvcc -c a.cu\n"},
        ["CUDA toolkit in /usr/local/cuda"],
        "test -f a.o",
        needs="nvcc",
        variables=SYSTEM_PATH,
    ),
    Build(
        "nvcc-line-dropped-architecture",
        "nvcc -arch=sm_35 -c a.cu",
        {"a.cu": KERNEL},
        ["in place of sm_35, on the command line"],
        "test -f a.o",
        needs="nvcc",
    ),
    Build(
        "make-dropped-architectures",
        "make",
        {
            "a.cu": KERNEL,
            "Makefile": "a.o:\n\tnvcc --keep -gencode arch=compute_30,code=sm_30 -gencode=arch=compute_35,code=sm_35 -c a.cu\n",
        },
        ["sm_86 in place of sm_30, through a compiler shim"],
        "test -f a.o; grep -q '^.target sm_86' *.ptx",
        needs="nvcc",
        options=("--gpu", "8.6"),
    ),
    Build(
        "cmake-architecture-list",
        "cmake -B b -DCMAKE_CUDA_ARCHITECTURES=35;80",
        {"CMakeLists.txt": CMAKE.format("CUDA", "")},
        ["in place of sm_35, on the command line"],
        "grep -q '^CMAKE_CUDA_ARCHITECTURES.*=80' b/CMakeCache.txt",
        needs="nvcc cmake",
    ),
    Build(
        "nvcc-12.0-refuses-clang-16",
        "make",
        {"a.cu": KERNEL, "Makefile": "a.o:\n\tnvcc -ccbin clang++-16 -c a.cu\n"},
        ["give nvcc /usr/bin/g++"],
        "test -f a.o",
        f"{CONDA} ../cuda --no-deps cuda-nvcc-tools=12.0 cuda-nvcc-impl=12.0 cuda-nvcc-dev_linux-64=12.0"
        " cuda-cudart-dev_linux-64=12.0 cuda-cccl_linux-64=12.0",
        "micromamba clang-16",
        {"PATH": "~/cuda/bin:/usr/bin:/bin"},
    ),
]

PYTHON = [
    Build(
        "pip-warning",
        f"{PIP} --force-reinstall .",
        package(SETUP_EXTENSION.format("a.c", ["-Wall", "-Werror"])) | {"a.c": EXTENSION},
        ["-Wunused-variable a warning, in CPPFLAGS"],
        IMPORT_A,
        f"{VENV} pip",
    ),
    Build(
        "uv-standard",
        f"{UV} .",
        package(SETUP_EXTENSION.format("a.cc", ["-std=c++11"]))
        | {"a.cc": EXTENSION + "#include <optional>\nstd::optional<int> x;\n"},
        ["C++17, through a compiler shim"],
        IMPORT_A,
        f"{VENV} six",
    ),
    *(
        build
        for name, install in (("pip", f"{PIP} --force-reinstall"), ("uv", UV))
        for build in (
            Build(
                f"{name}-isolation",
                f"{install} .",
                package("import numpy\nsetup(name='a', version='1', py_modules=['a'])") | {"a.py": ""},
                ["without isolation, against the installed numpy"],
                IMPORT_A,
                f"{VENV} pip setuptools wheel numpy",
            ),
            Build(
                f"{name}-use-2to3",
                f"{install} .",
                package(
                    "setup(name='a', version='1', py_modules=['a'], use_2to3=True)", '"setuptools", "wheel"'
                )
                | {"a.py": ""},
                ["setuptools<58"],
                IMPORT_A,
                f"{VENV} pip",
            ),
        )
    ),
    Build(
        "pyyaml-5.4.1-under-cython-3",
        f"{PIP} --force-reinstall pyyaml==5.4.1",
        {},
        ["cython<3"],
        "~/env/bin/python -c 'import yaml'",
        f"{VENV} pip",
    ),
]

OTHERS = [
    Build(
        "cmake-libtorch-root",
        "sh -c 'cmake -B b && cmake --build b'",
        {
            "a.cc": "#include <torch/marker.h>\nint main() {}\n",
            "CMakeLists.txt": CMAKE.format(
                "CXX", "add_executable(a a.cc)\ninclude_directories($ENV{LIBTORCH}/include)"
            ),
            "../libtorch/include/torch/marker.h": "",
            "../libtorch/lib/libtorch_cpu.so": "",
        },
        # Debian's own libtorch lacks that header, and is passed over.
        ["use the libtorch in ~/libtorch, by LIBTORCH"],
        "b/a",
        needs="cmake",
    ),
    Build(
        "cmake-string-abi",
        "cmake --build b",
        OLD_STRINGS
        | {
            "CMakeLists.txt": CMAKE.format(
                "CXX", "add_executable(a a.cc)\ntarget_link_libraries(a ${CMAKE_SOURCE_DIR}/../old/libold.so)"
            )
        },
        ["_GLIBCXX_USE_CXX11_ABI=0"],
        "b/a",
        f"{MAKE_OLD_STRINGS}; cmake -B b -G Ninja",
        "cmake ninja",
    ),
    Build(
        "cmake-missing-library",
        "make -C b",
        GREET | {"CMakeLists.txt": CMAKE.format("C", "add_executable(a a.c)")},
        ["greet/greet.h", "link -lgreet from ~/odd/place/lib, through a shim on gcc's COMPILER_PATH"],
        "b/a",
        f"({MAKE_GREET}); cmake -B b",
        "cmake",
    ),
    Build(
        "cmake-clang",
        "cmake --build b",
        {
            "a.cc": OPTIONAL,
            "CMakeLists.txt": CMAKE.format("CXX", "set(CMAKE_CXX_STANDARD 14)\nadd_executable(a a.cc)"),
        },
        ["C++17, in clang's CCC_OVERRIDE_OPTIONS"],
        "b/a",
        "CXX=clang++ cmake -B b",
        "cmake clang++",
    ),
    Build(
        "autoconf-pkg-config",
        "./configure",
        {
            "configure.ac": "AC_INIT([a], [1])\nPKG_CHECK_MODULES([GREET], [greet])\nAC_CONFIG_FILES([done])\nAC_OUTPUT\n",
            "done.in": "",
            "../odd/lib/pkgconfig/greet.pc": "Name: greet\nDescription: a\nVersion: 1\n",
        },
        ["by PKG_CONFIG_PATH"],
        "test -f done",
        "cp /usr/share/aclocal/pkg.m4 aclocal.m4; autoconf",
        "autoconf pkg-config",
    ),
    Build(
        "cargo-library",
        "cargo build --offline",
        GREET
        | {
            "Cargo.toml": CARGO,
            "src/main.rs": 'extern "C" { fn greet_answer() -> i32; }\nfn main() { assert_eq!(unsafe { greet_answer() }, 42) }\n',
        },
        ["link -lgreet from ~/odd/place/lib, through a compiler shim"],
        "target/debug/a",
        MAKE_GREET,
        "cargo",
    ),
    Build(
        "cargo-lint",
        "cargo build --offline",
        {"Cargo.toml": CARGO, "src/main.rs": "#![deny(warnings)]\nfn main() { let spare = 1; }\n"},
        ["the lint unused_variables"],
        "target/debug/a",
        needs="cargo",
    ),
    Build(
        "dune-warning",
        "dune build --root .",
        {
            "dune-project": "(lang dune 2.0)",
            "dune": "(executable (name a))",
            "a.ml": "let () = let spare = 1 in ()",
        },
        ["OCaml's warning 26"],
        "_build/default/a.exe",
        needs="dune",
    ),
    Build(
        "make-fortran",
        "make",
        {"a.f90": "program a\ncall f(1)\ncall f(1.0)\nend\n", "Makefile": "a.o:\n\tgfortran -c a.f90\n"},
        ["Fortran arguments"],
        "test -f a.o",
        needs="gfortran",
    ),
]


@each_of(*STORIES, *CUDA, *PYTHON, *OTHERS)
def test_the_build_goes_through_and_so_does_the_printed_command(tmp_path: Path, build: Build):
    build.check(Home(tmp_path))


def test_a_full_temporary_folder_gives_way_to_another(tmp_path: Path):
    require("unshare")
    home = Home(tmp_path)
    home.write({"a.c": "char big[1 << 20] = {1};\n" + UNUSED, "../small/mark": ""})
    script = (
        f"mount -t tmpfs -o size=64k small ~/small; export TMPDIR=~/small; {shlex.quote(str(STACKMEND))} run --fix"
        ' --yes -- gcc a.c 2>log; cat log; rm a.out; eval "$(tail -n1 log)"; ./a.out'
    )
    if home.shell("unshare -rm true || echo refused"):
        pytest.skip("this system allows no user namespaces")
    assert "worked: keep temporary files in" in home.shell(f"unshare -rm sh -ec {shlex.quote(script)}")
