"""Imports a release, for the names that reading cannot tell."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from rows import CLOSED_MODULE, MAYBE, Modules, Rows, alias
from tree import Tree

QUIET = {"HF_HUB_OFFLINE": "1", "MPLBACKEND": "agg", "JAX_PLATFORMS": "cpu", "OPENBLAS_NUM_THREADS": "1"}
OF_EVERY_OBJECT = re.compile(
    r"__(builtins|cached|doc|file|loader|name|package|path|spec|dict|weakref|module|pyx_\w+|test|warningregistry|annotations|firstlineno|static_attributes|slotnames)__$"
)


def load(python: Path, packages: list[str], asked: dict[str, list[str]]) -> Modules:
    """Nothing if the release does not even start."""
    with tempfile.TemporaryDirectory() as directory:
        answer = Path(directory, "names.json")
        try:
            subprocess.run(
                [python, Path(__file__).with_name("dump_names.py"), answer],
                input=json.dumps({"packages": packages, "modules": asked}).encode(),
                capture_output=True,
                cwd=directory,
                env=os.environ | QUIET,
                timeout=600,
            )
        except subprocess.TimeoutExpired:
            return {}
        loaded: Modules = json.loads(answer.read_text()) if answer.exists() else {}
    # A package that fails half-way leaves some of its modules behind, half made.
    return {name: rows for name, rows in loaded.items() if name.partition(".")[0] in loaded}


def merge(read: Rows, loaded: Rows, was_asked: bool) -> Rows:
    rows = dict(read)
    if was_asked:
        rows[""] = CLOSED_MODULE
        for name, value in read.items():
            if name and "." not in name and name not in loaded:
                # What the source binds may be there on another system, or beside another package.
                rows[name] = MAYBE
                if value == MAYBE:
                    del rows[name]
    for name, value in loaded.items():
        owner, _, member = name.rpartition(".")
        if OF_EVERY_OBJECT.match(member) or not member.isidentifier():
            continue
        is_vague = rows.get(name, MAYBE) == MAYBE or (rows[name] == "v" and value[0] == "=")
        if not owner and is_vague:
            rows[name] = alias(name, value[1:]) if value[0] == "=" else "c?" if value == "c" else value
        elif owner and rows.get(owner, "").startswith("c"):
            has_bases = rows[owner].lstrip("c?*") != ""
            if value != "i" or not has_bases:
                rows.setdefault(name, "f" if value == "i" else value)
    for name, value in read.items():
        if value.startswith("c*") and loaded.get(name) == "c" and f"{name}.__getattr__" not in loaded:
            rows[name] = "c?" + value[2:]
    return rows


def with_loaded(tree: Tree, loaded: Modules) -> Modules:
    asked = set(tree.unsettled())
    return {
        name: merge(rows, loaded[name], name in asked) if name in loaded and name not in tree.unread else rows
        for name, rows in tree.modules.items()
    }
