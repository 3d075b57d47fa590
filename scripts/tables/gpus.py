"""Writes data/gpu/nvidia_gpus.toml from the PCI ID database: gpus.py /usr/share/misc/pci.ids"""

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


def nvidia_devices(database: str) -> dict[str, dict[str, str]]:
    """For each chip, its GPUs by device id."""
    devices: dict[str, dict[str, str]] = defaultdict(dict)
    vendor = ""
    for line in database.splitlines():
        if re.match(r"[0-9a-f]{4}  ", line):
            vendor = line[:4]
        found = re.match(r"\t([0-9a-f]{4})  ([A-Z]+\d+)[^\[]*\[([^\"\\]*)\]$", line)
        if vendor == "10de" and found and not NOT_A_GPU.search(found[3]):
            devices[found[2]][found[1]] = found[3]
    return devices


def main() -> None:
    devices = nvidia_devices(Path(sys.argv[1]).read_text(encoding="utf-8"))
    text = "# Written by scripts/tables/gpus.py. Each entry is a PCI device id and a name.\n"
    for capability, chips, confirmed in CHIPS:
        gpus = sorted(gpu for chip in chips.split() for gpu in devices[chip].items())
        source = f"pci.ids, chips {chips}" + (f"; {GPU_LIST}" if confirmed else "")
        text += f'\n[[cards]]\ncapability = "{capability}"\nsource = "{source}"\n'
        text += "" if confirmed else "confirmed = false\n"
        text += "devices = [\n" + "".join(f'  "{device} {name}",\n' for device, name in gpus) + "]\n"
    (Path(__file__).parents[2] / "data/gpu/nvidia_gpus.toml").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
