"""The best repair by hand of each broken case, and the releases that the index offers for it.

The releases include ones that do not help, and ones that help but lie further away.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Repair:
    by_hand: str
    """The packages that the best repair changes; empty where it changes a variable."""
    releases: str = ""
    """`name==1,2` stands for two releases."""
    python: str = "3.11"
    statement: str = ""
    """Where the case's own statement cannot succeed, even in a healthy environment."""

    @property
    def most_changes(self) -> int:
        return len(self.by_hand.split())

    @property
    def requirements(self) -> list[str]:
        offers = (word.split("==") for word in self.releases.split())
        return [f"{name}=={version}" for name, versions in offers for version in versions.split(",")]


NUMPY = "numpy==1.23.5,1.24.4,1.26.4,2.0.2,2.4.6"
OPENCV = "opencv-python-headless==4.8.1.78 opencv-contrib-python-headless==4.5.5.64"
SCIPY = "scipy==1.12.0,1.13.1,1.15.3,1.17.1"

BY_PACKAGES = {
    "library-deleted": Repair("numpy", NUMPY),
    "library-of-one-extension-deleted": Repair("pillow", "pillow==11.0.0", statement="import PIL._imagingft"),
    "library-truncated": Repair("numpy", NUMPY),
    "library-garbage": Repair("h5py", f"h5py==3.16.0 {NUMPY}"),
    "library-for-aarch64": Repair("pyzmq", "pyzmq==26.2.0"),
    "wheel-for-aarch64": Repair("bcrypt", "bcrypt==4.2.0"),
    "conda-library-force-removed": Repair("libsodium"),
    "conda-library-at-another-soname": Repair("libtiff"),
    # The same release has a wheel for manylinux_2_28, with the new string.
    "two-string-abis": Repair("pyarrow", "pyarrow==14.0.2"),
    "pandas-numpy-2": Repair("numpy", f"{NUMPY} pandas==2.0.3,2.3.3"),
    "opencv-numpy-2": Repair("numpy", f"{NUMPY} {OPENCV}"),
    "conda-pandas-pip-numpy-2": Repair("numpy", NUMPY),
    "conda-numba-pip-numpy": Repair("numpy", NUMPY),
    "tensorboardx-protobuf-4": Repair("protobuf", "protobuf==3.20.1,3.20.3,4.25.3"),
    "extension-for-python-3.10": Repair("numpy", NUMPY),
    "opencv-two-variants": Repair("opencv-contrib-python-headless opencv-python-headless", OPENCV),
    "opencv-variant-uninstalled": Repair("opencv-python-headless", OPENCV),
    "flask-werkzeug-3": Repair("werkzeug", "werkzeug==2.2.3,2.3.8,3.0.6,3.1.3 flask==2.2.2,3.0.3"),
    # For this Python, MarkupSafe 2.0.1 has only a source.
    "jinja2-markupsafe-2.1": Repair(
        "markupsafe", "markupsafe==2.0.1,2.1.3,2.1.5 jinja2==2.11.3,3.1.6 setuptools==80.9.0"
    ),
    "librosa-numpy-1.26": Repair("numpy", NUMPY),
    "gensim-scipy-1.13": Repair("scipy", SCIPY),
    "diffusers-cached-download": Repair("huggingface-hub", "huggingface-hub==0.24.7,0.25.2,0.26.0,0.26.2"),
    "statsmodels-subpackage-only": Repair("scipy", SCIPY),
    "distutils-gone": Repair("setuptools", "setuptools==69.5.1,80.9.0,84.2.1", "3.12"),
    "imp-gone": Repair("flatbuffers", "flatbuffers==1.12,2.0,2.0.7,23.5.26", "3.12"),
    "pkg-resources-gone": Repair("setuptools", "setuptools==69.5.1,80.9.0,84.2.1", "3.12"),
    "dependency-uninstalled": Repair("urllib3", "urllib3==1.26.20,2.2.3"),
    "story-a": Repair("cupy-cuda110", "cupy-cuda110==7.8.0,8.0.0,8.3.0,8.5.0,8.6.0", "3.7"),
    "torchvision-functional-tensor": Repair(
        "torchvision torch triton nvidia-nccl-cu12 requests urllib3 idna certifi charset-normalizer",
        "torchvision==0.16.2,0.17.2 torch==2.1.2 triton==2.1.0 nvidia-nccl-cu12==2.18.1 requests==2.32.3 "
        "urllib3==2.2.3 idna==3.10 certifi==2024.8.30 charset-normalizer==3.4.0",
    ),
    "torchaudio-for-another-torch": Repair("torchaudio", "torchaudio==2.1.2,2.2.0,2.2.2,2.3.1"),
    "torchvision-for-another-torch": Repair("torchvision", "torchvision==0.16.2,0.17.2,0.18.1"),
    "torch-old-nvjitlink": Repair(
        "nvidia-nvjitlink-cu12", "nvidia-nvjitlink-cu12==12.0.140,12.1.105,12.4.127"
    ),
}

BY_VARIABLES = {
    name: Repair("")
    for name in (
        "old-libstdcxx-first",
        "stale-package-in-user-site",
        "other-python-on-pythonpath",
        "torch-old-nvjitlink-first",
    )
}

REPAIRS = BY_PACKAGES | BY_VARIABLES
