"""Writes data/logs/words.txt from the standard library of the Python that runs it: words.py

A masked log keeps these words. One that several modules use is common in messages, and nobody's secret.
"""

import re
import sysconfig
import textwrap
from collections import Counter
from pathlib import Path

FEWEST_MODULES = 3
LEFT_OUT = {"encodings", "idlelib", "site-packages", "test", "tests"}


def main() -> None:
    library = Path(sysconfig.get_path("stdlib"))
    modules: Counter[str] = Counter()
    for path in library.rglob("*.py"):
        if LEFT_OUT.isdisjoint(path.relative_to(library).parts):
            modules.update(
                set(re.findall(r"(?<![a-z0-9])[a-z]{2,16}(?![a-z0-9])", path.read_text("latin-1").lower()))
            )
    words = sorted(word for word, count in modules.items() if count >= FEWEST_MODULES)
    lines = ["# Written by scripts/tables/words.py.", *textwrap.wrap(" ".join(words), 120)]
    (Path(__file__).parents[2] / "data/logs/words.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
