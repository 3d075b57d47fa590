"""Real Windows environments, built on Linux from conda-forge and PyPI."""

import os
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from recipes.folders import Folders
from recipes.install import Conda
from recipes.recipe import Recipe
from recipes.tools import uv

PYTHON = "3.12"


def link_tree(source: Path, destination: Path) -> Path:
    """A copy of hard links, whose files may be replaced and must not be written to."""

    def link_or_copy(file: str, copy: str) -> None:
        try:
            os.link(file, copy)
        except OSError:
            shutil.copy2(file, copy)

    return Path(shutil.copytree(source, destination, copy_function=link_or_copy, symlinks=True))


def windows_conda(name: str, packages: str) -> Recipe:
    return Recipe(name, (Conda(f"--platform win-64 --relocate-prefix /e {packages}"),))


CONDA_PYTHON = windows_conda("windows-conda-python", f"python={PYTHON}")


@dataclass(frozen=True)
class PlainPython:
    """python.org's layout, made of conda-forge's files: no conda-meta, and the libraries in DLLs."""

    def apply(self, folders: Folders) -> None:
        CONDA_PYTHON.build()
        prefix = link_tree(CONDA_PYTHON.folders.env, folders.env)
        for library in (prefix / "Library/bin").glob("*.dll"):
            if not (prefix / library.name).exists():
                library.rename(prefix / "DLLs" / library.name)
        for folder in ("conda-meta", "Library", "lib", "bin"):
            shutil.rmtree(prefix / folder, ignore_errors=True)
        # These are the Visual C++ Redistributable's to supply.
        for pattern in ("msvcp140*", "concrt140*", "vcomp140*", "vcamp140*", "vccorlib140*"):
            for library in prefix.glob(pattern):
                library.unlink()


@dataclass(frozen=True)
class WindowsWheels:
    packages: str
    folder: str = "{env}/Lib/site-packages"

    def apply(self, folders: Folders) -> None:
        platform = ("--python-platform", "windows", "--python-version", PYTHON, "--only-binary", ":all:")
        uv("pip", "install", "--target", folders.expand(self.folder), *platform, *shlex.split(self.packages))


def windows_wheels(name: str, packages: str) -> Recipe:
    return Recipe(name, (PlainPython(), WindowsWheels(packages)))


PLAIN_PYTHON = Recipe("windows-python", (PlainPython(),))
TORCH = windows_wheels("windows-torch", "torch torchvision triton-windows")
WHEELS = windows_wheels(
    "windows-wheels",
    "numpy scipy pandas scikit-learn pillow h5py pyarrow opencv-python-headless matplotlib lxml pyzmq shapely "
    "tokenizers numba lightgbm pywin32",
)
CONDA = windows_conda("windows-conda", "python=3.13 numpy")
CONDA_DATA = windows_conda("windows-conda-data", "python=3.11 pandas pillow")
FRAMEWORKS = windows_wheels("windows-tf", "tensorflow jax")
GPU = windows_wheels(
    "windows-gpu",
    "cupy-cuda12x onnxruntime-gpu nvidia-cuda-runtime-cu12 nvidia-cublas-cu12 xgboost ctranslate2",
)
STACKS = (TORCH, WHEELS, CONDA, CONDA_DATA, FRAMEWORKS, GPU)
