"""Times `stackmend check PROJECT` beside the type checker ty, and shows how it scales.

usage: python3 benchmarks/project.py ENVIRONMENT [REPOSITORY]

ENVIRONMENT is a venv with NumPy and PyTorch. `ty` must be on PATH, or be named by the variable TY.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from check import STACKMEND, Command, compare

SCRIPT = """\
import numpy as np
import torch
from torch import nn

model = nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 1))
optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
data = torch.from_numpy(np.random.rand(16, 4).astype(np.float32))
for step in range(100):
    loss = model(data).pow(2).mean()
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
"""

# Twenty lines.
PART = """\
class Block{number}(nn.Module):
    def __init__(self, width: int = 8, rate: float = 0.1):
        super().__init__()
        self.inner = nn.Linear(width, width)
        self.drop = nn.Dropout(p=rate)

    def forward(self, data):
        if data.dim() > 2:
            data = data.flatten(start_dim=1)
        return self.drop(torch.relu(self.inner(data)))


def score{number}(batches, scale=1.0):
    totals = []
    for batch in batches:
        output = Block{number}(width=batch.shape[-1])(batch)
        totals.append(np.mean(output.detach().numpy()) * scale)
    return {{"mean": np.mean(totals), "name": f"block {{len(totals)}}"}}


"""


def generate_project(root: Path, lines: int) -> Path:
    """Modules of 500 lines, which main.py imports and calls."""
    modules = range(lines // 500)
    (root / "model").mkdir(parents=True)
    (root / "model/__init__.py").write_text("")
    body = "import numpy as np\nimport torch\nfrom torch import nn\n"
    body += "".join(PART.format(number=number) for number in range(25))
    for index in modules:
        (root / f"model/part{index}.py").write_text(body)
    calls = "".join(f"from model import part{index}\npart{index}.score0([])\n" for index in modules)
    (root / "main.py").write_text(calls)
    return root


def check(project: Path, prefix: Path) -> Command:
    command: Command = [STACKMEND, "check", "--gpu", "none", project, "--env", prefix]
    status = subprocess.run(command, capture_output=True).returncode
    if status not in (0, 1):
        sys.exit(f"stackmend cannot check {project}: exit status {status}")
    return command


def beside_ty(ty: str, title: str, project: Path, prefix: Path) -> None:
    print(title)
    root = project if project.is_dir() else project.parent
    peer: Command = [ty, "check", "--python", prefix, "--project", root, project]
    compare({"stackmend check": check(project, prefix), "ty check": peer})


def large_notebook(path: Path) -> Path:
    cell = {
        "cell_type": "code",
        "source": ["import numpy"],
        "outputs": [{"data": {"image/png": "A" * 500_000}}],
    }
    path.write_text(json.dumps({"cells": [cell] * 100, "metadata": {}, "nbformat": 4}))
    return path


def data_directory(root: Path) -> Path:
    (root / "images").mkdir(parents=True)
    (root / "main.py").write_text("import numpy\n")
    for number in range(1_000_000):
        os.close(os.open(root / f"images/{number}.png", os.O_CREAT))
    return root


def main() -> None:
    ty = os.environ.get("TY") or shutil.which("ty")
    if len(sys.argv) not in (2, 3) or not ty:
        sys.exit(__doc__)
    prefix, *repositories = (Path(each).absolute() for each in sys.argv[1:])
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        (root / "script").mkdir()
        (root / "script/train.py").write_text(SCRIPT)
        beside_ty(ty, "a script", root / "script/train.py", prefix)
        projects = {
            lines: generate_project(root / str(lines), lines) for lines in (10_000, 100_000, 1_000_000)
        }
        beside_ty(ty, "100,000 generated lines", projects[100_000], prefix)
        for repository in repositories:
            beside_ty(ty, repository.name, repository, prefix)
        print("ten times the code")
        compare({f"{lines:,} lines": check(project, prefix) for lines, project in projects.items()})
        print("large inputs")
        compare(
            {
                "a notebook of 50 MB": check(large_notebook(root / "script/large.ipynb"), prefix),
                "a million data files": check(data_directory(root / "data"), prefix),
            }
        )


if __name__ == "__main__":
    main()
