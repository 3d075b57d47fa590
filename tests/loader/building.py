"""Turns a graph into real files. Assembly rather than C keeps each library at a few milliseconds."""

import subprocess
from pathlib import Path

from graphs import NAMES, Graph, Library

GLIBC_LOADER = "/lib64/ld-linux-x86-64.so.2"
MUSL_LOADER = "/lib/ld-musl-x86_64.so.1"


def _symbols(name: str, release: int) -> list[str]:
    return [
        f"{name}_{kind}_{number}" for number in range(1, release + 1) for kind in ("function", "variable")
    ]


def _assembly(library: Library, entry: str) -> str:
    lines = ['.section .note.GNU-stack,"",@progbits']
    for symbol in _symbols(library.name, library.release) if library.name in NAMES else ():
        kind, section = ("function", ".text") if "function" in symbol else ("object", ".data")
        lines += [
            section,
            f".globl {symbol}",
            f".type {symbol},@{kind}",
            f"{symbol}: ret",
            f".size {symbol},1",
        ]
    # Never executed: the references only give the loader something to bind.
    lines += [".text", *(f"call {name}_function_{release}@PLT" for name, release in library.calls)]
    lines += [f"mov {name}_variable_{release}@GOTPCREL(%rip),%rax" for name, release in library.reads]
    return "\n".join((*lines, entry, ""))


def _extension_entry(name: str) -> str:
    """PyInit_NAME, which hands Python a PyModuleDef with nothing but the name."""
    return f"""
        .globl PyInit_{name}
        .type PyInit_{name},@function
        PyInit_{name}: lea definition(%rip),%rdi
        jmp PyModuleDef_Init@PLT
        .data
        .balign 8
        definition: .quad 1,0,0,0,0,module_name,0,0,0,0,0,0,0
        module_name: .asciz "{name}"
    """


_EXIT_AT_ONCE = ".globl _start\n_start: mov $60,%eax\nxor %edi,%edi\nsyscall"


class Builder:
    """Links against whole release-2 copies of the libraries, which it keeps in a folder of its own."""

    def __init__(self, scratch: Path):
        self.scratch = scratch
        for name in NAMES:
            for has_versions in (False, True):
                output = self._reference(name, has_versions)
                self._link(Library(name, "", has_versions=has_versions), output, set(), "", ["-shared"])

    def _reference(self, name: str, has_versions: bool) -> Path:
        return self.scratch / f"{name}-{has_versions}.so"

    def _link(
        self, library: Library, output: Path, versioned: set[str], entry: str, options: list[str]
    ) -> None:
        output.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            ["as", "-o", self.scratch / "part.o"], input=_assembly(library, entry), text=True, check=True
        )
        command = [
            "ld",
            "-o",
            output,
            self.scratch / "part.o",
            f"--hash-style={library.hash_style}",
            *options,
        ]
        command += [self._reference(name, name in versioned) for name in library.needs]
        if library.has_soname and library.name in NAMES:
            command.append(f"-soname=lib{library.name}.so")
        if library.search_path:
            command.append("-rpath=" + ":".join(f"$ORIGIN/../{folder}" for folder in library.search_path))
            command.append("--enable-new-dtags" if library.uses_runpath else "--disable-new-dtags")
        if library.has_versions:
            script = self.scratch / "versions"
            nodes = (
                f"{library.name.upper()}_{n} {{ {library.name}_*_{n}; }};"
                for n in range(1, library.release + 1)
            )
            script.write_text("\n".join(nodes))
            command.append(f"--version-script={script}")
        subprocess.run([*command, "-z", "now" if library.binds_now else "lazy"], check=True)

    def libraries(self, graph: Graph, root: Path) -> None:
        for library in graph.libraries:
            path = root / library.file
            self._link(library, path, graph.versioned, "", ["-shared"])
            _put_into_state(path, library.state, root)

    def extension(self, graph: Graph, library: Library, root: Path) -> None:
        output = root / "app" / f"{library.name}.so"
        self._link(library, output, graph.versioned, _extension_entry(library.name), ["-shared"])

    def program(self, graph: Graph, root: Path, loader: str) -> Path:
        output = root / "app/program"
        # A program may only use what it lists, or it would not link.
        graph.program.calls = [use for use in graph.program.calls if use[0] in graph.program.needs]
        graph.program.reads = [use for use in graph.program.reads if use[0] in graph.program.needs]
        self._link(
            graph.program, output, graph.versioned, _EXIT_AT_ONCE, ["-pie", f"--dynamic-linker={loader}"]
        )
        return output


def _put_into_state(path: Path, state: str, root: Path) -> None:
    contents = bytearray(path.read_bytes())
    if state == "other-cpu":
        contents[18] = 183
    elif state == "32-bit":
        contents[4] = 1
    elif state in ("garbage", "empty"):
        contents = bytearray(b"not a library " * 20 if state == "garbage" else b"")
    path.write_bytes(contents)
    if state in ("dangling", "linked"):
        # $ORIGIN is the link's folder, so nothing is to be found from the real file's.
        real = root / "store/deep" / f"{path.parent.name}-{path.name}"
        real.parent.mkdir(parents=True, exist_ok=True)
        path.rename(real)
        path.symlink_to(real if state == "linked" else root / "nowhere")
