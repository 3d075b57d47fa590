"""Times `stackmend snapshot` and `check` on its result beside `check`, and how `diff` grows with the nodes.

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
            {
                "check": [STACKMEND, "check", prefix],
                "snapshot": [STACKMEND, "snapshot", prefix, "-o", saved],
                "check, the snapshot": [STACKMEND, "check", saved],
            }
        )
        text = gzip.decompress(saved.read_bytes())
        print(f"the snapshot has {len(text)} bytes, and {saved.stat().st_size} packed")
        nodes = [Path(folder, f"node{number}.json.gz") for number in range(1000)]
        odd = nodes[17]
        odd.write_bytes(text.replace(b'"glibc": "', b'"glibc": "1'))
        for node in nodes:
            # Links, because a thousand copies would fill gigabytes.
            if node != odd:
                node.hardlink_to(saved)
        runs: dict[str, Command] = {
            f"diff, {count} nodes": [STACKMEND, "diff", *nodes[:count]] for count in (100, 1000)
        }
        compare(runs)


if __name__ == "__main__":
    main()
