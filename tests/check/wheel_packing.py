"""A wheel of the files in a folder."""

import zipfile
from pathlib import Path


def pack(tree: Path, stem: str, *requirements: str) -> Path:
    """`stem` is the file's name without `.whl`."""
    name, version, tags = stem.split("-", 2)
    info = f"{name}-{version}.dist-info"
    files = {str(path.relative_to(tree)): path.read_bytes() for path in tree.rglob("*") if path.is_file()}
    headers = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {each}" for each in requirements)]
    files[f"{info}/METADATA"] = "\n".join(["Metadata-Version: 2.1", *headers, ""]).encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nTag: {tags}\n".encode()
    files[f"{info}/RECORD"] = "".join(f"{path},,{len(data)}\n" for path, data in files.items()).encode()
    wheel = tree.parent / f"{stem}.whl"
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return wheel
