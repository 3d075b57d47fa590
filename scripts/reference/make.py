#!/usr/bin/env python3
"""Writes the man page, the completions, the JSON Schema, docs/commands.md and docs/codes.md."""

import argparse
import sys
from pathlib import Path

import completions
import man_page
import pages
import schema
from tables import REPOSITORY, read_tables

WRITERS = {
    "docs/codes.md": pages.codes,
    "docs/commands.md": pages.commands,
    "share/completions/_stackmend": completions.zsh,
    "share/completions/stackmend.bash": completions.bash,
    "share/completions/stackmend.fish": completions.fish,
    "share/completions/stackmend.ps1": completions.powershell,
    "share/man/man1/stackmend.1": man_page.roff,
    "share/schema/report.schema.json": schema.text,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable", nargs="?", type=Path, default=REPOSITORY / "build/stackmend")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is stale")
    arguments = parser.parse_args()
    tables = read_tables(arguments.executable.resolve())
    stale = []
    for name, writer in WRITERS.items():
        path, wanted = REPOSITORY / name, writer(tables).encode()
        if path.is_file() and path.read_bytes() == wanted:
            continue
        stale.append(name)
        if not arguments.check:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(wanted)
    if stale and arguments.check:
        sys.exit(f"stale: {', '.join(stale)}\nrun scripts/reference/make.py {arguments.executable}")


if __name__ == "__main__":
    main()
