#!/usr/bin/env python3
"""Holds src/ to the layers of cmake/layers.cmake, the operating system to `host`, the terminal to `cli`.

The linker does none of it: every header is on the include path, and the executable links every layer.
Usage: check_layers.py [ROOT]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The standard headers that reach files, the terminal or signals. Any other without a `.` or `/` is allowed.
SYSTEM_STANDARD_HEADERS = {"csignal", "cstdio", "filesystem", "fstream", "iostream", "print"}
LIBRARY_HEADERS = re.compile(
    r"(CLI|fmt|mbedtls|nlohmann|re2|toml\+\+|tsl)/.*|(cpuid|cxxabi|immintrin|zlib|zstd)\.h"
)
# std::thread cannot set the size of a stack, and that of macOS is too small.
EXCEPTIONS = {("base/task_queue.cpp", "pthread.h")}

# Other headers bring these along, so no include gives them away.
SYSTEM_CALLS = re.compile(
    r"\bstd::(?:filesystem|[io]?fstream|filebuf|cin|cout|cerr|clog)\b|\bfmt::(?:v?print|output_file)\b"
    r"|(?:\bstd::|(?<![\w>])::)(?:rename|system|exit|signal|raise|open|read|write|stat|unlink|fork|kill)(?=\()"
    r"|(?<![\w.>:])(?:system|exit)(?=\()"
    r"|(?<![\w.>])(?:fopen|freopen|tmpfile|popen|f?printf|f?puts|getenv|setenv|putenv|quick_exit|_Exit"
    r"|exec[lv][pe]*|posix_spawnp?|dlopen|gzopen)(?=\()"
    r"|(?:\bstd::|(?<![\w>])::)remove(?=\([^,;]*\);)"
)
TERMINAL_CALLS = re.compile(r"\b(?:write_to|terminal_of|read_typed_line)(?=\()")
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')
COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|(?<![0-9a-fA-F])'(?:\\.|[^'\\\n])+'""", re.S
)
# `ops` links `report` through `snapshot`, but showing a result is a front end's job.
FORBIDDEN_EDGES = {("ops", "report")}
PRIVATE_MARK = "No other layer includes it."


def declared_layers(root: Path) -> dict[str, list[str]]:
    calls = re.findall(r"^add_layer\(([^)]+)\)", (root / "cmake/layers.cmake").read_text(), re.M)
    return {name: uses for name, *uses in map(str.split, calls)}


def usable_by(layer: str, layers: dict[str, list[str]]) -> set[str]:
    return {layer}.union(*(usable_by(used, layers) for used in layers[layer]))


def is_system_header(header: str) -> bool:
    if "." in header or "/" in header:
        return not LIBRARY_HEADERS.fullmatch(header)
    return header in SYSTEM_STANDARD_HEADERS


def fault_of_include(file: str, header: str, sources: dict[str, str], usable: set[str]) -> str | None:
    layer, owner = file.split("/")[0], header.split("/")[0]
    if header in sources:
        if owner not in usable:
            return f"{layer} may not use {owner} (see cmake/layers.cmake)"
        if (layer, owner) in FORBIDDEN_EDGES:
            return f"{layer} may not include {owner}"
        if owner != layer and PRIVATE_MARK in sources[header]:
            return f"{header} is private to {owner}"
    elif ".." in header:
        return f"{header} must be named from src/"
    elif layer != "host" and is_system_header(header) and (file, header) not in EXCEPTIONS:
        return f"only host may include {header}"
    return None


def faults_of_file(file: str, sources: dict[str, str], usable: set[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(sources[file].split("\n"), 1):
        if (include := INCLUDE.match(line)) and (
            fault := fault_of_include(file, include[2], sources, usable)
        ):
            yield number, fault
    if not file.startswith("host/"):
        code = COMMENT_OR_LITERAL.sub(lambda found: "\n" * found[0].count("\n"), sources[file])
        for call in SYSTEM_CALLS.finditer(code):
            yield code.count("\n", 0, call.start()) + 1, f"only host may use {call[0]}"
        if not file.startswith("cli/"):
            for call in TERMINAL_CALLS.finditer(code):
                yield code.count("\n", 0, call.start()) + 1, f"only cli may use {call[0]}"


def faults(root: Path) -> Iterator[str]:
    layers = declared_layers(root)
    paths = sorted(path for path in (root / "src").rglob("*") if path.suffix in (".cpp", ".h"))
    sources = {path.relative_to(root / "src").as_posix(): path.read_text(encoding="utf-8") for path in paths}
    for file in sources:
        layer = file.split("/")[0]
        if layer not in layers:
            yield f"src/{file}:1: is in no layer of cmake/layers.cmake"
            continue
        for number, fault in faults_of_file(file, sources, usable_by(layer, layers)):
            yield f"src/{file}:{number}: {fault}"


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1]))
    sys.exit("\n".join(found) or None)
