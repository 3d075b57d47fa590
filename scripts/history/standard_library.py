"""Reads the standard library of an installed Python."""

import json
import subprocess
from pathlib import Path

from loading import load, with_loaded
from rows import OPEN_MODULE
from store import Contents
from tree import Layout, TreeReader

DESCRIBE = "import json, os, sys; print(json.dumps([os.path.dirname(os.__file__), sys.builtin_module_names]))"
# They act when they are imported, or are programs.
LEFT_OUT = [
    "antigravity",
    "this",
    "idlelib",
    "turtledemo",
    "pydoc_data",
    "ensurepip._*",
    "lib2to3.fixes",
    "encodings.*",
]


def read_standard_library(python: Path, known: dict[str, set[str]]) -> Contents:
    directory, built_in = json.loads(subprocess.check_output([python, "-S", "-c", DESCRIBE]))
    root = Path(directory)
    files = [(path.relative_to(root).as_posix(), "") for path in root.rglob("*.py")]
    files += [(path.name, "") for path in root.glob("lib-dynload/*.so")]
    tree = TreeReader(Layout(skip=LEFT_OUT)).read(
        root, [each for each in files if not each[0].startswith(("_test", "_sysconfig", "xx"))]
    )
    tree.extensions |= set(built_in) - {"__main__"}
    tree.resolve()
    # Source that today's Python cannot parse is known only by importing it.
    tree.incomplete |= {name for name, source in tree.sources.items() if source.rows[""] == OPEN_MODULE}
    asked = {
        name: sorted(n for n in known.get(name, set()) | set(tree.modules[name]) if n.isidentifier())
        for name in tree.unsettled()
    }
    tops = [name for name in tree.modules if "." not in name]
    modules = with_loaded(tree, load(python, tops, asked))
    for name, rows in modules.items():
        known.setdefault(name, set()).update(rows)
    return Contents(modules)
