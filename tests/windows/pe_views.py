"""One PE file as LLVM's tools see it and as stackmend's reader does, in the same words."""

import re
import subprocess
from pathlib import Path

from workshop import STACKMEND

Facts = set[tuple[str, ...]]


def _output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, encoding="latin-1", check=True).stdout


def own_view(path: Path) -> Facts:
    lines = _output(STACKMEND.parent / "tests/pe_dump", path).splitlines()
    return {tuple(line.split("\t")) for line in lines}


def llvm_view(path: Path) -> Facts:
    text = _output("llvm-readobj-14", "--file-headers", "--coff-imports", "--coff-exports", path)
    machine = int(re.search(r"Machine: .*\((0x\w+)\)", text)[1], 16)
    facts = {("machine", str(machine)), ("dll", str(int("IMAGE_FILE_DLL " in text)))}
    for kind, block in re.findall(r"^(Import|DelayImport|Export) \{\n(.*?)^\}", text, re.M | re.S):
        name = re.search(r"Name: (.*)", block)[1]
        if kind != "Export":
            for symbol, number in re.findall(r"Symbol: (.*) \((\d+)\)", block):
                facts.add(("import" if kind == "Import" else "delayed", name, symbol or f"ordinal {number}"))
        elif not block.endswith("RVA: 0x0\n"):
            facts.add(("export", name or "ordinal " + re.search(r"Ordinal: (\d+)", block)[1]))
    forwarders = re.findall(r"\(forwarded to (.*)\)", _output("llvm-objdump-14", "--private-headers", path))
    return facts | {("forwarder", each) for each in forwarders}
