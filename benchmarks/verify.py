"""Times `stackmend verify` beside the framework's own import, in one run.

usage: python3 benchmarks/verify.py ENVIRONMENT [FRAMEWORK]    (default: torch)
"""

import subprocess
import sys
from pathlib import Path

from check import STACKMEND, Command, compare


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    prefix = Path(sys.argv[1]).absolute()
    framework = sys.argv[2] if len(sys.argv) == 3 else "torch"
    verify: Command = [STACKMEND, "verify", prefix, "--framework", framework, "--device", "cpu"]
    # A run that fails early would look fast.
    subprocess.run(verify, check=True)
    compare(
        {
            f"import {framework}": [prefix / "bin/python", "-c", f"import {framework}"],
            "stackmend verify": verify,
        }
    )


if __name__ == "__main__":
    main()
