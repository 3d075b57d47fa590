"""Real macOS environments, built on Linux from conda-forge and PyPI."""

import os
import shlex
from dataclasses import dataclass
from unittest import mock

from recipes.folders import Folders
from recipes.install import Conda
from recipes.recipe import Recipe
from recipes.tools import uv


@dataclass(frozen=True)
class MacConda:
    packages: str
    platform: str = "osx-arm64"

    def apply(self, folders: Folders) -> None:
        with mock.patch.dict(os.environ, CONDA_OVERRIDE_OSX="14.0"):
            Conda(f"--platform {self.platform} {self.packages}").apply(folders)


@dataclass(frozen=True)
class MacWheels:
    """The wheels that an installer picks on macOS 14."""

    packages: str
    python: str = "3.11"
    cpu: str = "aarch64"

    def apply(self, folders: Folders) -> None:
        site = folders.env / f"lib/python{self.python}/site-packages"
        platform = ("--python-platform", f"{self.cpu}-apple-darwin", "--python-version", self.python)
        with mock.patch.dict(os.environ, MACOSX_DEPLOYMENT_TARGET="14.0"):
            uv(
                "pip",
                "install",
                "--target",
                site,
                *platform,
                "--only-binary=:all:",
                *shlex.split(self.packages),
            )


PYTHON = MacConda("python=3.11")
# One has chained fixups, and the other export tries with empty edges and an LC_RPATH twice.
SMALL = Recipe("macos-small", (MacWheels("numpy==1.26.4 pyzmq"),))
OLD_TORCH = Recipe("macos-torch-1.13", (MacWheels("torch==1.13.1 'numpy<2'", python="3.10"),))
TORCH = Recipe("macos-torch", (PYTHON, MacWheels("torch torchvision transformers scikit-learn")))
WHEELS = Recipe(
    "macos-wheels",
    (
        PYTHON,
        MacWheels(
            "numpy scipy pandas scikit-learn pillow h5py pyarrow opencv-python-headless matplotlib lxml pyzmq "
            "shapely tokenizers numba xgboost av psycopg2-binary"
        ),
    ),
)
FRAMEWORKS = Recipe("macos-frameworks", (PYTHON, MacWheels("tensorflow jax onnxruntime mlx")))
INTEL = Recipe(
    "macos-intel",
    (MacWheels("torch==2.2.2 torchvision torchaudio 'numpy<2' scipy", python="3.10", cpu="x86_64"),),
)
CONDA = Recipe("macos-conda", (MacConda("python=3.11 numpy pandas"),))
LARGE = (OLD_TORCH, TORCH, WHEELS, FRAMEWORKS, INTEL, CONDA)
