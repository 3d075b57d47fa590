"""Real builds that are cheap enough for every run."""

from pathlib import Path

from failing_builds import Build, Home, each_of
from sources import CMAKE, GREET, MAKE_GREET, MAKE_OLD_STRINGS, OLD_STRINGS, OPTIONAL, UNUSED

BUILDS = [
    Build(
        "compiler-line-header-then-library",
        "gcc a.c -lgreet",
        GREET,
        ["greet/greet.h from ~/odd/place/include", "libgreet.so in ~/odd/place/lib"],
        "./a.out",
        MAKE_GREET,
    ),
    Build(
        "compiler-line-libm",
        "gcc a.c",
        {"a.c": "#include <math.h>\nint main(int n, char** v) { return cos(n) > 1; }\n"},
        ["link -lm,"],
        "./a.out",
    ),
    Build(
        "compiler-line-libstdc++",
        "gcc a.cc",
        {"a.cc": "int main() { delete new int; }\n"},
        ["link -lstdc++,"],
        "./a.out",
    ),
    Build(
        "make-cflags",
        "make",
        {"a.c": UNUSED, "Makefile": "CFLAGS += -Wall -Werror\na:\n"},
        ["-Wunused-variable a warning, in CFLAGS"],
        "./a",
    ),
    Build(
        "make-keeps-its-own-cflags",
        "make",
        {
            "a.c": "#ifndef __OPTIMIZE__\n#error -O2 is lost\n#endif\n" + UNUSED,
            "Makefile": "CFLAGS ?= -O2\na: a.c\n\t$(CC) $(CFLAGS) -Werror=unused-variable a.c -o a\n",
        },
        ["shim on PATH"],
        "./a",
    ),
    Build(
        "make-calls-gcc-by-its-path",
        "make",
        {"a.c": UNUSED, "Makefile": "a: a.c\n\t/usr/bin/gcc -Wall -Werror a.c -o a\n"},
        ["!shim on PATH", "COMPILER_PATH"],
        "./a",
    ),
    Build(
        "make-static-library",
        "make",
        GREET | {"Makefile": "a: a.o\n"},
        ["greet/greet.h", "link -lgreet from ~/odd/place/lib, in LDLIBS"],
        "./a",
        "cd ../odd; mkdir place/lib; gcc -c greet.c; ar rcs place/lib/libgreet.a greet.o",
    ),
    Build(
        "make-library-without-its-link",
        "make",
        GREET | {"Makefile": "LDLIBS = -lgreet\na:\n"},
        ["greet/greet.h", "libgreet.so.9 as libgreet.so"],
        "./a",
        "cd ../odd; mkdir place/lib; gcc -shared -Wl,-soname,libgreet.so.9 greet.c -o place/lib/libgreet.so.9",
    ),
    Build(
        "make-string-abi",
        "make",
        OLD_STRINGS | {"Makefile": "a: a.o\n\tg++ a.o -L../old -Wl,-rpath,../old -lold -o a\n"},
        ["_GLIBCXX_USE_CXX11_ABI=0"],
        "./a",
        MAKE_OLD_STRINGS,
    ),
    Build(
        "make-common-symbols",
        "make",
        {
            "a.c": "int shared;\nint main(void) { return shared; }\n",
            "b.c": "int shared;\n",
            "Makefile": "a: a.o b.o\n",
        },
        ["-fcommon"],
        "./a",
    ),
    Build(
        "cmake-standard",
        "sh -c 'cmake -G Ninja -B b && cmake --build b'",
        {
            "a.cc": OPTIONAL,
            "CMakeLists.txt": CMAKE.format("CXX", "set(CMAKE_CXX_STANDARD 11)\nadd_executable(a a.cc)"),
        },
        ["C++17, through a shim on gcc's COMPILER_PATH"],
        "b/a",
        needs="cmake ninja g++",
    ),
    Build(
        "cmake-package",
        "cmake -B b",
        {
            "CMakeLists.txt": CMAKE.format("NONE", "find_package(Greet REQUIRED)"),
            "../odd/share/cmake/Greet/GreetConfig.cmake": "",
        },
        ["Greet in ~/odd/share/cmake/Greet, by CMAKE_PREFIX_PATH"],
        "test -f b/Makefile",
        needs="cmake",
    ),
    Build(
        "B3-dune-function-pointer",
        "dune build --root .",
        {
            "dune-project": "(lang dune 2.0)",
            "dune": "(executable (name a) (foreign_stubs (language c) (names stubs)))",
            "a.ml": "",
            "stubs.c": "void each(void (*f)(const char*));\nvoid show(char* s) {}\nvoid* f(void) { void (*g)(const char*) = show; return g; }\n",
            "../strict/cc": '#!/bin/sh\nexec clang -Werror=incompatible-function-pointer-types "$@"\n',
        },
        ["-Wincompatible-function-pointer-types a warning, through a compiler shim"],
        "_build/default/a.exe",
        "ln -s cc ../strict/$(ocamlc -config-var c_compiler)",
        "dune clang",
        {"PATH": "~/strict:$PATH"},
    ),
    Build(
        "program-library",
        "./a.out",
        GREET,
        ["load the libgreet.so in ~/odd/place/lib"],
        "test -x a.out",
        f"({MAKE_GREET}); gcc a.c -I../odd/place/include -L../odd/place/lib -lgreet",
    ),
    Build(
        "python-source-folder",
        '~/env/bin/python -c \'import pkg; open("done", "w")\'',
        {"pkg/__init__.py": "from pkg import driver\n", "pkg/driver.py": "import pkg._driver\n"},
        ["import the installed pkg, by PYTHONSAFEPATH"],
        "test -f done",
        "/usr/bin/python3 -m venv --without-pip ../env; site=$(echo ../env/lib/*/site-packages)\n"
        "cp -r pkg $site; touch $site/pkg/_driver.py",
    ),
]


@each_of(*BUILDS)
def test_the_build_goes_through_and_so_does_the_printed_command(tmp_path: Path, build: Build):
    build.check(Home(tmp_path))


def test_a_compiler_that_is_killed_gets_fewer_jobs(tmp_path: Path):
    home = Home(tmp_path)
    # Stands in for the kernel, which kills the compiler once memory runs out.
    killer = (
        '#!/bin/sh\ncase $MAKEFLAGS in *-j[2-9]*) kill -9 $$ ;; esac\nexec $(gcc -print-prog-name=cc1) "$@"\n'
    )
    home.write({"a.c": UNUSED, "Makefile": "CFLAGS = -B.\na:\n", "cc1": killer})
    document, story = home.fix("make -j 8", "--yes")
    assert (document["status"], document["fix"]["shell"]) == (0, "make -j1"), story
    # How many fit at first depends on the machine's memory.
    assert len(document["fix"]["attempts"]) <= 2, story
