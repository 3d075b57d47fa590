"""Writes a small wheel and sdist into a folder, as seeds for archive_fuzzer, and prints their paths."""

import io
import sys
import tarfile
import zipfile

METADATA = "Name: lib\nVersion: 1.0\n"
wheel, sdist = f"{sys.argv[1]}/seed.whl", f"{sys.argv[1]}/seed.tar.gz"

with zipfile.ZipFile(wheel, "w") as archive:
    archive.writestr("lib/__init__.py", "x = 1\n" * 9, zipfile.ZIP_DEFLATED)
    archive.writestr("lib-1.0.dist-info/METADATA", METADATA)
    archive.writestr("lib-1.0.dist-info/RECORD", "lib/__init__.py,,54\n")
    with archive.open("lib-1.0.data/data/share/table", "w", force_zip64=True) as member:
        member.write(b"table")

with tarfile.open(sdist, "w:gz", compresslevel=0) as tar:
    for name in ("PKG-INFO", "long" * 30 + "/lib.egg-info/requires.txt"):
        header = tarfile.TarInfo(f"lib-1.0/{name}")
        header.size = len(METADATA)
        tar.addfile(header, io.BytesIO(METADATA.encode()))

print(wheel, sdist, sep="\n")
