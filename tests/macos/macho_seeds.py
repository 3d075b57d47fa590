"""Writes a few small files into a folder for macho_fuzzer to start from, and prints their paths."""

import functools
import sys
from pathlib import Path

from mac_workshop import QUARANTINE, apple_double, bundle, calling, defining, dylib, universal

folder = Path(sys.argv[1]).absolute()
leaf = dylib(folder / "libleaf.dylib", defining("leaf", "leaf_too", "other"))
dylib(folder / "libouter.dylib", calling("leaf"), "-reexport_library", leaf, "-rpath", "@loader_path")
universal(folder / "fat.so", functools.partial(bundle, source=calling("leaf")))
(folder / "double").write_bytes(apple_double({"first": b"1", QUARANTINE: b"0081;0;Safari;"}))
print(*folder.iterdir(), sep="\n")
