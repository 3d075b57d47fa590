"""The same facts of a Mach-O file from stackmend's reader and from LLVM's tools.

LLVM 14 cannot decode chained fixups, so its symbols come from the symbol table, which the reader does not use.
"""

import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

DUMP = (
    Path(os.environ.get("STACKMEND") or Path(__file__).parents[2] / "build/stackmend").parent
    / "tests/macho_dump"
)
KINDS = {
    "LC_ID_DYLIB": "id",
    "LC_LOAD_DYLIB": "needs",
    "LC_LOAD_UPWARD_DYLIB": "needs",
    "LC_LOAD_WEAK_DYLIB": "weak",
    "LC_REEXPORT_DYLIB": "reexport",
    "LC_RPATH": "rpath",
}
SYMBOL = re.compile(
    r"\((?P<section>[^)]*)\) (?:\[.*?\] )?(?:weak )?(?:\[.*?\] )?external (?:\[.*?\] )?(?P<name>.*?)"
    r"(?: \(for \S+\))?(?: \(from (?P<library>.*)\)| \(dynamically looked up\))?$"
)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=True).stdout


def is_macho(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(8)
    return start[:4] in (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe") or start[:7] == b"\xca\xfe\xba\xbe\0\0\0"


def load_commands(path: Path, cpu: str) -> list[tuple[str, str]]:
    facts = []
    text = output_of("llvm-objdump-14", "--macho", "--private-headers", f"--arch={cpu}", path)
    for command in text.split("Load command ")[1:]:
        name = re.search(r"cmd (\S+)", command)[1]
        if name in KINDS:
            facts.append((KINDS[name], re.search(r"(?:name|path) (.*) \(offset", command)[1]))
        elif name == "LC_CODE_SIGNATURE":
            facts.append(("signed", ""))
        elif name in ("LC_BUILD_VERSION", "LC_VERSION_MIN_MACOSX"):
            facts.append(("minimum", re.search(r"(?:minos|version) (\S+)", command)[1]))
    return facts


def exports_in_trie(path: Path, cpu: str) -> set[str]:
    text = output_of("llvm-objdump-14", "--macho", "--exports-trie", f"--arch={cpu}", path)
    return set(re.findall(r"^(?:0x\w+ |\[re-export\]) (\S+)", text, re.MULTILINE))


def disagreements(path: Path) -> list[str]:
    ours = defaultdict(list)
    for line in output_of(DUMP, path).splitlines():
        cpu, kind, text = line.split("\t", 2)
        ours[cpu].append((kind, text))
    cpus = output_of("llvm-lipo-14", "-archs", path).split()
    if sorted(ours) != sorted(cpus):
        return [f"{path}: slices {sorted(ours)}, and LLVM has {cpus}"]
    return [f"{path} ({cpu}): {each}" for cpu in cpus for each in slice_disagreements(path, cpu, ours[cpu])]


def slice_disagreements(path: Path, cpu: str, ours: list[tuple[str, str]]) -> list[str]:
    theirs = load_commands(path, cpu)
    libraries = [text for kind, text in theirs if kind in ("needs", "weak", "reexport")]
    headers = [fact for fact in ours if fact[0] not in ("import", "export")]
    found = []
    if (
        sorted(headers) != sorted(theirs)
        or [text for _, text in ours if text in libraries][-len(libraries) :] != libraries
    ):
        found.append(f"load commands {headers}, and LLVM has {theirs}")

    undefined, defined, passed_on = {}, set(), set()
    for line in output_of("llvm-nm-14", "-m", "-g", "-p", f"--arch={cpu}", path).splitlines():
        if symbol := SYMBOL.search(line):
            name = symbol["name"]
            if symbol["section"].startswith("undefined"):
                undefined[name] = symbol["library"]
            else:
                defined.add(name)
            if symbol["section"] == "indirect":
                passed_on.add(name)
    exports = {text for kind, text in ours if kind == "export"}
    # Stripping a program thins out its symbol table, and leaves the trie whole.
    if exports != defined and exports != exports_in_trie(path, cpu):
        found.append(f"exports differ in {sorted(exports ^ defined)[:5]}")
    imports = set()
    for ordinal, name in (text.split(" ", 1) for kind, text in ours if kind == "import"):
        imports.add(name)
        if int(ordinal) > 0 and not Path(libraries[int(ordinal) - 1]).name.startswith(
            Path(undefined.get(name) or "?").name
        ):
            found.append(f"{name} comes from library {ordinal}, and LLVM says {undefined.get(name)}")
    if extra := imports - set(undefined) - exports:
        found.append(f"LLVM knows nothing of {sorted(extra)[:5]}")
    # The symbol table may list a symbol that nothing binds, and ld64 always lists its stub binder.
    if unbound := set(undefined) - imports - passed_on - {"dyld_stub_binder"}:
        binds = output_of(
            "llvm-objdump-14", "--macho", "--bind", "--lazy-bind", f"--arch={cpu}", path
        ).split()
        missed = unbound & set(binds) if len(binds) > 30 else unbound
        if missed:
            found.append(f"imports lack {sorted(missed)[:5]}")
    return found
