"""Times `check` with a GPU to judge, beside `import torch`: check_gpu.py ENVIRONMENT (a venv with PyTorch)"""

import sys
from pathlib import Path

from check import STACKMEND, compare

if __name__ == "__main__":
    prefix = Path(sys.argv[1]).absolute()
    plain = [STACKMEND, "check", str(prefix)]
    compare(
        {
            "python -c 'import torch'": [prefix / "bin/python", "-c", "import torch"],
            "check, no GPU": [*plain, "--gpu", "none"],
            "check, a GPU that fits": [*plain, "--gpu", "RTX 4090", "--driver", "580"],
            "check, a GPU that does not": [*plain, "--gpu", "GTX 1080 Ti", "--driver", "580"],
        }
    )
