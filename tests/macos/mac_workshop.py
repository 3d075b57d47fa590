"""Small real Mach-O files from clang and lld, and Macs made of them."""

import functools
import os
import struct
import subprocess
import tempfile
from pathlib import Path

from workshop import Report, check

QUARANTINE = "com.apple.quarantine"
# The SDK's text stub, cut down to what the linker itself asks for.
LIBSYSTEM = """--- !tapi-tbd
tbd-version: 4
targets: [x86_64-macos, arm64-macos]
install-name: /usr/lib/libSystem.B.dylib
exports:
  - targets: [x86_64-macos, arm64-macos]
    symbols: [dyld_stub_binder, _puts]
...
"""


@functools.cache
def object_code(source: str, cpu: str) -> bytes:
    command = ["clang-14", "-target", f"{cpu}-apple-macos11", "-w", "-c", "-xc", "-", "-o", "-"]
    return subprocess.run(command, input=source.encode(), stdout=subprocess.PIPE, check=True).stdout


def link(output: Path, source: str, *options, cpu="arm64", minimum="11.0", sdk="12.0") -> Path:
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        inputs = [Path(folder, "code.o"), Path(folder, "libSystem.tbd")]
        inputs[0].write_bytes(object_code(source, cpu))
        inputs[1].write_text(LIBSYSTEM)
        platform = ["-arch", cpu, "-platform_version", "macos", minimum, sdk]
        subprocess.run(["ld64.lld-14", *platform, "-o", output, *inputs, *options], check=True)
    return output


def dylib(output: Path, source: str, *options, name: str = "", **target: str) -> Path:
    return link(
        output, source, "-dylib", "-install_name", name or f"@rpath/{output.name}", *options, **target
    )


def bundle(output: Path, source: str, *options, **target: str) -> Path:
    return link(output, source, "-bundle", "-undefined", "dynamic_lookup", *options, **target)


def program(output: Path, source: str, *options, **target: str) -> Path:
    return link(output, source + " int main(void) { return 0; }", *options, **target)


def defining(*names: str) -> str:
    return " ".join(f"int {name}(void) {{ return 0; }}" for name in names)


def calling(callee: str, caller: str = "use") -> str:
    return f"int {callee}(void); int {caller}(void) {{ return {callee}(); }}"


def universal(output: Path, build) -> Path:
    """A fat file of what `build(output, cpu=...)` makes for each CPU."""
    slices = [build(output, cpu=cpu).read_bytes() for cpu in ("x86_64", "arm64")]
    page = 1 << 14
    table, body = struct.pack(">II", 0xCAFEBABE, len(slices)), b""
    for image in slices:
        table += struct.pack(">5I", *struct.unpack_from("<II", image, 4), page + len(body), len(image), 14)
        body += image + bytes(-len(image) % page)
    output.write_bytes(table.ljust(page, b"\0") + body)
    return output


def sign_as_developer(path: Path, hardened: bool = False) -> Path:
    """Turns the linker's signature into a team's, whose name is then the file's."""
    data = bytearray(path.read_bytes())
    directory = data.rindex(b"\xfa\xde\x0c\x02")
    struct.pack_into(">I", data, directory + 12, 0x10000 if hardened else 0)
    data[directory + 48 : directory + 52] = data[directory + 20 : directory + 24]
    path.write_bytes(data)
    return path


def apple_double(attributes: dict[str, bytes]) -> bytes:
    names = [name.encode() + b"\0" for name in attributes]
    start = 120 + sum((11 + len(name) + 3) // 4 * 4 for name in names)
    entries, values = b"", b""
    for name, value in zip(names, attributes.values(), strict=True):
        entries += struct.pack(">IIHB", start + len(values), len(value), 0, len(name)) + name
        entries += bytes(-len(entries) % 4)
        values += value
    size = start + len(values)
    header = struct.pack(
        ">II16sH6I", 0x51607, 0x20000, b"Mac OS X".ljust(16), 2, 9, 50, size - 50, 2, size, 0
    )
    table = struct.pack(">34x4s4I14xH", b"ATTR", 0, size, start, len(values), len(names))
    return header + table + entries + values


def quarantine(path: Path, form: str = "attribute", flags: str = "0081") -> Path:
    """Marks a file as a copy from a Mac is marked: by `attribute`, by a file `beside` it, or in `__MACOSX`."""
    value = f"{flags};65f1c2aa;Safari;".encode()
    if form == "attribute":
        os.setxattr(path, f"user.{QUARANTINE}", value)
        return path
    folder = path.parent if form == "beside" else path.parents[2].joinpath("__MACOSX", *path.parts[-3:-1])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"._{path.name}").write_bytes(
        apple_double({"com.apple.provenance": b"\1\2", QUARANTINE: b"q/" + value + b"\0"})
    )
    return path


def libtorch(folder: Path, cpu: str = "arm64") -> list[Path]:
    near = ("-rpath", "@loader_path")
    c10 = dylib(folder / "lib/libc10.dylib", defining("c10"), cpu=cpu)
    kernels = dylib(folder / "lib/libtorch_cpu.dylib", calling("c10", "at_add"), c10, *near, cpu=cpu)
    return [c10, kernels, dylib(folder / "lib/libtorch.dylib", "", kernels, c10, *near, cpu=cpu)]


def opam_switch(folder: Path, libraries: list[Path], rpath: str | Path, cpu: str = "arm64") -> Path:
    """OCaml's runtime, and ocaml-torch's stubs where there are libraries to link them with."""
    program(folder / "bin/ocamlrun", defining("caml_alloc"), cpu=cpu)
    (folder / "lib/stublibs").mkdir(parents=True)
    if libraries:
        source = calling("at_add") + calling("caml_alloc", "stub")
        bundle(folder / "lib/stublibs/dlltorch_core_stubs.so", source, *libraries, "-rpath", rpath, cpu=cpu)
    return folder


class Mac:
    """The files of a whole Mac, for --root. Paths are the Mac's own."""

    def __init__(self, root: Path, version: str = "14.5"):
        self.root = root
        self.set_version(version)

    def __truediv__(self, path: str) -> Path:
        return self.root / path.lstrip("/")

    def set_version(self, version: str) -> None:
        text = f"<plist><dict><key>ProductVersion</key>\n<string>{version}</string></dict></plist>"
        self.write("/System/Library/CoreServices/SystemVersion.plist", text)

    def write(self, path: str, text: str = "") -> Path:
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).write_text(text)
        return self / path

    def symlink(self, path: str, target: str) -> None:
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).symlink_to(target)

    def python(self, prefix: str, version: str = "3.11", *options, **target: str) -> str:
        """A static build, as pyenv and conda have. Answers with its site-packages."""
        program(self / f"{prefix}/bin/python{version}", defining("PyLong_FromLong"), *options, **target)
        self.symlink(f"{prefix}/bin/python", f"python{version}")
        return self.standard_library(prefix, version)

    def standard_library(self, prefix: str, version: str) -> str:
        self.write(f"{prefix}/lib/python{version}/os.py", "environ = {}\n")
        (self / f"{prefix}/lib/python{version}/site-packages").mkdir()
        return f"{prefix}/lib/python{version}/site-packages"

    def framework(self, prefix: str, version: str = "3.11", name: str = "Python") -> str:
        """A fat framework build, whose bin/python3 only starts Python.app."""
        path = f"{prefix}/{name}"
        runtime = universal(
            self / path, functools.partial(dylib, source=defining("PyLong_FromLong"), name=path)
        )
        application = self / f"{prefix}/Resources/Python.app/Contents/MacOS/Python"
        universal(application, lambda output, cpu: program(output, "", runtime, cpu=cpu))
        universal(self / f"{prefix}/bin/python{version}", functools.partial(program, source=""))
        self.symlink(f"{prefix}/bin/python3", f"python{version}")
        return self.standard_library(prefix, version)

    def install(self, site: str, name: str, *options, source="", tag="macosx_11_0_arm64", **target) -> Path:
        """A package that imports its one extension, with whatever its folder holds already."""
        self.write(f"{site}/{name}/__init__.py", "from . import _core\n")
        source += calling("PyLong_FromLong", "PyInit__core")
        extension = bundle(self / f"{site}/{name}/_core.so", source, *options, **target)
        files = [path for path in extension.parent.rglob("*") if path.is_file()]
        record = "".join(f"{path.relative_to(self / site)},,{path.stat().st_size}\n" for path in files)
        self.write(f"{site}/{name}-1.dist-info/RECORD", record)
        self.write(f"{site}/{name}-1.dist-info/METADATA", f"Name: {name}\nVersion: 1\n")
        self.write(f"{site}/{name}-1.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: py3-none-{tag}\n")
        return extension

    def check(self, *arguments: str, **variables: str) -> Report:
        return check("--root", self.root, *arguments, **variables)
