"""Times `stackmend snapshot` beside `check`, and shows how `diff` grows with the number of nodes.

usage: python3 benchmarks/snapshot.py ENVIRONMENT    (a venv with PyTorch)
"""

import gzip
import sys
import tempfile
from pathlib import Path

from check import STACKMEND, Command, compare


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    prefix = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "saved.json.gz")
        compare(
            {"check": [STACKMEND, "check", prefix], "snapshot": [STACKMEND, "snapshot", prefix, "-o", saved]}
        )
        packed = saved.read_bytes()
        text = gzip.decompress(packed)
        print(f"the snapshot has {len(text)} bytes, and {len(packed)} packed")
        nodes = [Path(folder, f"node{number}.json.gz") for number in range(1000)]
        for node in nodes:
            node.write_bytes(packed)
        nodes[17].write_bytes(text.replace(b'"glibc": "', b'"glibc": "1'))
        runs: dict[str, Command] = {
            f"diff, {count} nodes": [STACKMEND, "diff", *nodes[:count]] for count in (100, 1000)
        }
        compare(runs)


if __name__ == "__main__":
    main()
