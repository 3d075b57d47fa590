"""stackmend as scripts/release builds it for other systems."""

import functools
import os
import subprocess
from pathlib import Path

import pytest

from recipes.lock import locked

ROOT = Path(__file__).resolve().parents[2]
large = pytest.mark.full


@functools.cache
def built(target: str) -> Path:
    """Its unit tests lie beside it, in tests/, where they can be run here."""
    options = ["--debug"] if os.environ.get("STACKMEND_TEST_DEBUG") == "1" else []
    if target in ("windows-x86_64", "linux-aarch64"):
        options.append("--tests")
    script = [ROOT / "scripts/release", *options, target]
    # The workers of one run share the build folders.
    (ROOT / "build").mkdir(exist_ok=True)
    with locked(ROOT / "build/release.lock"):
        return Path(subprocess.run(script, stdout=subprocess.PIPE, text=True, check=True).stdout.strip())
