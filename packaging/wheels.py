"""Makes a wheel of what `cmake --install` put in a folder."""

from __future__ import annotations

import base64
import hashlib
from pathlib import Path

from archives import Member, members_of, under, write_zip
from metadata import RELEASE, ROOT, core_metadata

INFO = f"{RELEASE}.dist-info"
DOCUMENTS = "share/doc/stackmend/"
# The launcher runs on any Python.
PYTHONS = ("py2", "py3")


def _name_in_wheel(name: str) -> str:
    if name.startswith("bin/"):
        return name.replace("bin", f"{RELEASE}.data/scripts", 1)
    if name.startswith(DOCUMENTS):
        return name.replace(DOCUMENTS, f"{INFO}/licenses/", 1)
    return f"{RELEASE}.data/data/{name}"


def _record(members: list[Member]) -> Member:
    lines = []
    for member in members:
        digest = base64.urlsafe_b64encode(hashlib.sha256(member.content).digest()).decode().rstrip("=")
        lines.append(f"{member.name},sha256={digest},{len(member.content)}\n")
    return Member(f"{INFO}/RECORD", "".join([*lines, f"{INFO}/RECORD,,\n"]).encode())


def write_wheel(installed: Path, platforms: list[str], output: Path) -> Path:
    files = members_of(installed)
    licences = [Path(member.name).name for member in files if member.name.startswith(DOCUMENTS)]
    tags = "".join(f"Tag: {python}-none-{platform}\n" for python in PYTHONS for platform in platforms)
    about = f"Wheel-Version: 1.0\nGenerator: stackmend\nRoot-Is-Purelib: false\n{tags}"
    members = [
        *under("stackmend", members_of(ROOT / "packaging/stackmend")),
        *sorted(member._replace(name=_name_in_wheel(member.name)) for member in files),
        Member(f"{INFO}/METADATA", core_metadata(licences)),
        Member(f"{INFO}/WHEEL", about.encode()),
    ]
    name = f"{RELEASE}-{'.'.join(PYTHONS)}-none-{'.'.join(sorted(platforms))}.whl"
    return write_zip(output / name, [*members, _record(members)])
