"""Writes small PE files that Windows' loader accepts, without a compiler."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

MACHINES = {"x86_64": 0x8664, "x86": 0x14C, "arm64": 0xAA64}
_START = 0x1000
_RETURN_ZERO = b"\x31\xc0\xc3"

# A number stands for an ordinal.
Symbol = str | int
Imports = Mapping[str, Sequence[Symbol]]


class _Section:
    def __init__(self) -> None:
        self.data = bytearray()

    @property
    def end(self) -> int:
        return _START + len(self.data)

    def add(self, data: bytes) -> int:
        address = self.end
        self.data += data + bytes(-len(data) % 8)
        return address

    def text(self, text: str) -> int:
        return self.add(text.encode() + b"\0")

    def array(self, code: str, values: Sequence[int]) -> int:
        return self.add(struct.pack(f"<{len(values)}{code}", *values))


@dataclass(frozen=True)
class Pe:
    """A program, DLL or Python extension, by the suffix of the path that it is written to."""

    exports: Sequence[Symbol] = ()
    imports: Imports = field(default_factory=dict)
    delayed: Imports = field(default_factory=dict)
    forwarders: Mapping[Symbol, str] = field(default_factory=dict)
    cpu: str = "x86_64"
    version: tuple[int, int, int, int] | None = None
    linker: tuple[int, int] = (14, 30)
    python_dll: str = "python312.dll"
    gpu_code: bytes = b""

    def write(self, path: Path) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_bytes(self._image(path.name))
        return path

    def _image(self, name: str) -> bytes:
        section = _Section()
        function = section.add(_RETURN_ZERO)
        is_extension = name.endswith(".pyd")
        imports = ({self.python_dll: ["PyModuleDef_Init"]} if is_extension else {}) | dict(self.imports)
        directories = [(0, 0)] * 16
        directories[1], first_slot = self._import_table(section, imports, is_delayed=False)
        directories[13], _ = self._import_table(section, self.delayed, is_delayed=True)
        functions = dict.fromkeys(self.exports, function)
        if is_extension:
            functions["PyInit_" + name.split(".")[0]] = _module_entry(section, first_slot)
        directories[0] = _export_table(section, name, functions, self.forwarders)
        if self.version:
            directories[2] = _version_resource(section, self.version)
        body = bytes(section.data) + bytes(-len(section.data) % 512)
        return (
            self._headers(len(body), directories, function if name.endswith(".exe") else 0)
            + body
            + self.gpu_code
        )

    def _import_table(self, section: _Section, imports: Imports, is_delayed: bool):
        code, by_ordinal = ("I", 1 << 31) if self.cpu == "x86" else ("Q", 1 << 63)
        table, slots = b"", []
        for dll, symbols in imports.items():
            entries = [by_ordinal | s if isinstance(s, int) else section.text("\0\0" + s) for s in symbols]
            names, name = section.array(code, [*entries, 0]), section.text(dll)
            slots.append(section.array(code, [*entries, 0]))
            if is_delayed:
                table += struct.pack("<5I12x", 1, name, section.add(bytes(8)), slots[-1], names)
            else:
                table += struct.pack("<I8x2I", names, name, slots[-1])
        table += bytes(32 if is_delayed else 20)
        return ((section.add(table), len(table)), slots[0]) if imports else ((0, 0), 0)

    def _headers(self, size: int, directories: list[tuple[int, int]], entry: int) -> bytes:
        is_wide = self.cpu != "x86"
        optional = struct.pack("<H2B5I", 0x20B if is_wide else 0x10B, *self.linker, size, 0, 0, entry, _START)
        base = 0x400000 if entry else 0x10000000
        optional += struct.pack("<Q", base) if is_wide else struct.pack("<2I", _START, base)
        end = _START + size + -size % 0x1000
        sections = [(b".text", size, _START, size, 512)]
        if self.gpu_code:
            sections.append((b".nv_fatb", len(self.gpu_code), end, len(self.gpu_code), 512 + size))
        image_size = end + len(self.gpu_code)
        optional += struct.pack("<2I6H4I2H", 0x1000, 512, 6, 0, 0, 0, 6, 0, 0, image_size, 512, 0, 3, 0x140)
        optional += struct.pack("<4Q2I" if is_wide else "<6I", 1 << 20, 4096, 1 << 20, 4096, 0, 16)
        optional += b"".join(struct.pack("<2I", *each) for each in directories)
        flags = 0x22 if entry else 0x2022
        coff = struct.pack("<2H12x2H", MACHINES[self.cpu], len(sections), len(optional), flags)
        table = b"".join(struct.pack("<8s4I12xI", *each, 0xE0000060) for each in sections)
        return (struct.pack("<2s58xI4s", b"MZ", 64, b"PE") + coff + optional + table).ljust(512, b"\0")


def _module_entry(section: _Section, module_def_init: int) -> int:
    """`return PyModuleDef_Init(&definition)`, for a definition that is empty."""
    definition = section.add(struct.pack("<Q104x", 1))
    here = section.end
    load = struct.pack("<3si", b"\x48\x8d\x0d", definition - (here + 7))
    return section.add(load + struct.pack("<2si", b"\xff\x25", module_def_init - (here + 13)))


def _export_table(section: _Section, name: str, functions: dict, forwarders: Mapping) -> tuple[int, int]:
    if not functions and not forwarders:
        return 0, 0
    # A forwarder is told from a function by lying within the directory.
    start = section.add(bytes(40))
    addresses = functions | {symbol: section.text(target) for symbol, target in forwarders.items()}
    names = sorted(symbol for symbol in addresses if isinstance(symbol, str))
    last = max((symbol for symbol in addresses if isinstance(symbol, int)), default=0)
    table = [addresses.get(ordinal, 0) for ordinal in range(1, last + 1)] + [
        addresses[each] for each in names
    ]
    fields = (
        section.text(name),
        1,
        len(table),
        len(names),
        section.array("I", table),
        section.array("I", [section.text(each) for each in names]),
        section.array("H", range(last, len(table))),
    )
    struct.pack_into("<7I", section.data, start - _START + 12, *fields)
    return start, section.end - start


def _version_resource(section: _Section, version: tuple[int, int, int, int]) -> tuple[int, int]:
    major, minor, build, revision = version
    key = "VS_VERSION_INFO".encode("utf-16-le")
    info = struct.pack("<3H34s2I4H36x", 92, 52, 0, key, 0xFEEF04BD, 0x10000, minor, major, revision, build)
    levels = ((16, 0x80000018), (1, 0x80000030), (0x409, 0x48))
    tree = b"".join(struct.pack("<14xH2I", 1, *level) for level in levels)
    tree += struct.pack("<2I8x", section.end + len(tree) + 16, len(info)) + info
    return section.add(tree), len(tree)
