"""What wheels and source archives say about stackmend."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VERSION = re.findall(r"project\(stackmend VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text("utf-8"))[0]
RELEASE = f"stackmend-{VERSION}"

FIELDS = [
    ("Metadata-Version", "2.4"),
    ("Name", "stackmend"),
    ("Version", VERSION),
    (
        "Summary",
        "Finds and repairs the reason why a machine-learning stack does not install, load or use the GPU",
    ),
    ("License", "MIT"),
    ("Keywords", "cuda,pytorch,tensorflow,jax,import,diagnosis"),
    ("Classifier", "Environment :: Console"),
    ("Classifier", "Programming Language :: C++"),
    ("Classifier", "Topic :: Software Development :: Debuggers"),
    ("Description-Content-Type", "text/markdown"),
]


def core_metadata(licence_files: "list[str]") -> bytes:
    fields = FIELDS + [("License-File", name) for name in licence_files]
    head = "".join(f"{name}: {value}\n" for name, value in fields)
    return f"{head}\n".encode() + (ROOT / "README.md").read_bytes()
