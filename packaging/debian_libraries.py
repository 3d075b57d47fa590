"""Takes the libraries that a build lacks from the machine's own apt sources, without root and without installing."""

from __future__ import annotations

import shutil
import subprocess
import sys
from pathlib import Path


def unpack_debian_libraries(packages: list[str], folder: Path) -> bool:
    """Whether they are now in `folder`/usr."""
    if not shutil.which("apt-get") or not shutil.which("dpkg-deb"):
        return False
    print(f"Unpacking {', '.join(packages)} from apt, for this build only", file=sys.stderr, flush=True)
    downloads = folder / "apt"
    (downloads / "lists/partial").mkdir(parents=True)
    # A container's own lists are empty or old, and only root could renew them.
    apt = [
        "apt-get",
        "-qq",
        "-o",
        f"Dir::State::Lists={downloads / 'lists'}",
        "-o",
        f"Dir::Cache={downloads}",
    ]
    apt += ["-o", "APT::Sandbox::User=root"]  # the folder is closed to _apt; other users stay themselves
    # One source that is out of reach does not matter, if the others have the packages.
    subprocess.call([*apt, "update"])
    if subprocess.call([*apt, "download", *packages], cwd=downloads) != 0:
        return False
    return all(
        subprocess.call(["dpkg-deb", "--extract", str(package), str(folder)]) == 0
        for package in downloads.glob("*.deb")
    )
