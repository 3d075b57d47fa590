"""Writes data/gpu/*_gpus.toml from the PCI ID database: gpus.py /usr/share/misc/pci.ids"""

import re
import sys
from collections import defaultdict
from pathlib import Path

GPU_LIST = "NixOS/nixpkgs:pkgs/development/cuda-modules/_cuda/db/bootstrap/cuda.nix"
# The chips of each compute capability, and whether GPU_LIST names a GPU with one of them.
CHIPS = (
    ("1.0", "G80", False),
    ("1.1", "G84 G86 G92 G94 G96 G98 C77 C78 C79 MCP79", False),
    ("1.2", "GT215 GT216 GT218 MCP89", False),
    ("1.3", "GT200", False),
    ("2.0", "GF100 GF110", False),
    ("2.1", "GF104 GF106 GF108 GF114 GF116 GF117 GF119", False),
    ("3.0", "GK104 GK106 GK107", False),
    ("3.5", "GK110 GK180 GK208", True),
    ("3.7", "GK210", True),
    ("5.0", "GM107 GM108", False),
    ("5.2", "GM200 GM204 GM206", True),
    ("6.0", "GP100", True),
    ("6.1", "GP102 GP104 GP106 GP107 GP108", True),
    ("7.0", "GV100", True),
    ("7.5", "TU102 TU104 TU106 TU116 TU117", True),
    ("8.0", "GA100", True),
    ("8.6", "GA102 GA103 GA104 GA106 GA107", True),
    ("8.9", "AD102 AD103 AD104 AD106 AD107", True),
    ("9.0", "GH100", True),
    ("10.0", "GB100 GB102", True),
    ("10.3", "GB110", True),
    ("12.0", "GB202 GB203 GB205 GB206 GB207", True),
)
NOT_A_GPU = re.compile("Audio|NVSwitch|Reserved|Engineering|Sample|USB|nForce|Graphics Device|Chipset")
AMD_CHIPS = {
    "gfx803": "Ellesmere",
    "gfx900": "Vega 10",
    "gfx906": "Vega 20",
    "gfx908": "Arcturus",
    "gfx90a": "Aldebaran",
    "gfx90c": "Renoir|Cezanne|Lucienne|Barcelo",
    "gfx942": r"Aqua Vanjaram \[Instinct MI3[02]",
    "gfx950": r"Aqua Vanjaram \[Instinct MI35",
    "gfx1010": "Navi 10",
    "gfx1011": "Navi 12",
    "gfx1012": "Navi 14",
    "gfx1030": "Navi 21",
    "gfx1031": "Navi 22",
    "gfx1032": "Navi 23",
    "gfx1033": "VanGogh",
    "gfx1034": "Navi 24",
    "gfx1035": "Rembrandt",
    "gfx1036": "Raphael|Granite Ridge",
    "gfx1100": "Navi 31",
    "gfx1101": "Navi 32",
    "gfx1102": "Navi 33",
    "gfx1103": "Phoenix|HawkPoint",
    "gfx1150": r"Strix \[",
    "gfx1151": "Strix Halo",
    "gfx1152": r"Krackan \[",
    "gfx1200": "Navi 44",
    "gfx1201": "Navi 48",
}
# Those that PyTorch's notes on XPU name, and whether they are part of a CPU.
INTEL_CHIPS = (
    (r"(DG2|Battlemage|Ponte Vecchio).*\[(Arc( Pro)? [AB]|Data Center)", False),
    (r"(Meteor|Arrow|Panther) Lake.*\[.*Arc|Lunar Lake \[|Core Ultra 200V.*Arc", True),
)
HEAD = "# Written by scripts/tables/gpus.py. Each entry is a PCI device id and a name.\n"


def devices_of(database: str, vendor: str) -> dict[str, str]:
    """The descriptions of a vendor's devices by their ids."""
    section = re.split(r"\n(?=[0-9a-f]{4}  )", database.split(f"\n{vendor}  ")[1])[0]
    return dict(re.findall(r"^\t([0-9a-f]{4})  ([^\"\\\n]*)$", section, re.M))


def device_list(devices: list[tuple[str, str]]) -> str:
    return "devices = [\n" + "".join(f'  "{device} {name}",\n' for device, name in sorted(devices)) + "]\n"


def matching(devices: dict[str, str], chips: str) -> list[tuple[str, str]]:
    """With the name in brackets, where there is one."""
    return [
        (device, re.sub(r"^.*\[(Intel )?(.*)\]$|^Core Ultra.*Processors ", r"\2", text))
        for device, text in devices.items()
        if re.match(chips, text) and not re.search("Audio|USB|Bridge|Port|Coprocessor", text)
    ]


def nvidia_table(devices: dict[str, str]) -> str:
    by_chip: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for device, description in devices.items():
        found = re.match(r"([A-Z]+\d+)[^\[]*\[(.*)\]$", description)
        if found and not NOT_A_GPU.search(found[2]):
            by_chip[found[1]].append((device, found[2]))
    text = HEAD
    for capability, chips, confirmed in CHIPS:
        source = f"pci.ids, chips {chips}" + (f"; {GPU_LIST}" if confirmed else "")
        text += f'\n[[cards]]\ncapability = "{capability}"\nsource = "{source}"\n'
        text += "" if confirmed else "confirmed = false\n"
        text += device_list([gpu for chip in chips.split() for gpu in by_chip[chip]])
    return text


def amd_table(devices: dict[str, str]) -> str:
    return HEAD + "".join(
        f'\n[[amd_gpus]]\ntarget = "{target}"\nsource = "pci.ids"\n' + device_list(matching(devices, chips))
        for target, chips in AMD_CHIPS.items()
    )


def intel_table(devices: dict[str, str]) -> str:
    return HEAD + "".join(
        f'\n[[intel_gpus]]\nintegrated = {str(integrated).lower()}\nsource = "pci.ids"\n'
        + device_list(matching(devices, chips))
        for chips, integrated in INTEL_CHIPS
    )


def main() -> None:
    database = Path(sys.argv[1]).read_text(encoding="utf-8")
    makers = (("nvidia", "10de", nvidia_table), ("amd", "1002", amd_table), ("intel", "8086", intel_table))
    for maker, vendor, table in makers:
        path = Path(__file__).parents[2] / f"data/gpu/{maker}_gpus.toml"
        path.write_text(table(devices_of(database, vendor)), encoding="utf-8")


if __name__ == "__main__":
    main()
