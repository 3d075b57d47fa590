"""The executable under test, and the other programs that a test needs."""

import os
import shutil
from pathlib import Path

STACKMEND = Path(os.environ.get("STACKMEND") or Path(__file__).parents[1] / "build/stackmend").resolve()


def require(*tools: str) -> None:
    """Skips the test without one of them. CI must have them all."""
    # Not at the top: scripts that only borrow a suite's builders run without it.
    import pytest

    for tool in tools:
        if not shutil.which(tool):
            assert os.environ.get("CI") != "true", f"{tool} is not installed"
            pytest.skip(f"{tool} is not installed")
