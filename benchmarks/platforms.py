"""Times `stackmend check` on the same packages, installed for Linux, Windows and macOS.

usage: python3 benchmarks/platforms.py FOLDER    (uv installs about 3 GB there, once)
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from check import STACKMEND, Command, compare

PYTHON = "3.12"
PACKAGES = [
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "matplotlib",
    "pyarrow",
    "h5py",
    "jax",
    "transformers",
]
# As `--os` and uv name them.
PLATFORMS = {"linux": "x86_64-manylinux_2_28", "windows": "windows", "macos": "aarch64-apple-darwin"}


def install(site: Path, platform: str) -> None:
    uv = shutil.which("uv") or Path(__file__).parents[1] / "build/tools/bin/uv"
    options = ["--python-platform", platform, "--python-version", PYTHON, "--only-binary", ":all:"]
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    subprocess.run(
        [uv, "pip", "install", "-q", "--target", site, *options, *PACKAGES], env=variables, check=True
    )


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    commands: dict[str, Command] = {}
    for system, platform in PLATFORMS.items():
        site = Path(sys.argv[1]).absolute() / system
        if not site.exists():
            install(site, platform)
        command: Command = [STACKMEND, "check", "--os", system, "--python", PYTHON, site]
        # A check that stopped early would look fast.
        subprocess.run(command, stdout=subprocess.DEVNULL, cwd="/", check=True)
        commands[f"{system}, {sum(path.is_file() for path in site.rglob('*'))} files"] = command
    compare(commands)


if __name__ == "__main__":
    main()
