"""PyTorch beside the wrong companions. All cases use one release, so its files are on disk once."""

from cases.case import Broken, finding
from recipes.install import UvPip, UvVenv

TORCH = "torch==2.2.2 numpy==1.26.4 setuptools==69.5.1"
OLD_NVJITLINK = "nvidia-nvjitlink-cu12==12.0.140"
NVJITLINK_FAILURE = (
    r"libcusparse\.so\.12: undefined symbol: __nvJitLink\w+_12_1, version libnvJitLink\.so\.12"
)

CASES = (
    Broken(
        name="torchvision-functional-tensor",
        steps=(UvVenv(f"{TORCH} torchvision==0.17.2 pytorchvideo==0.1.5 av==12.3.0"),),
        statement="import pytorchvideo.transforms",
        failure=r"No module named 'torchvision\.transforms\.functional_tensor'",
        cause=finding("api-drift", "functional_tensor"),
        large=True,
    ),
    Broken(
        name="torchaudio-for-another-torch",
        steps=(UvVenv(TORCH), UvPip("install --no-deps torchaudio==2.1.2")),
        statement="import torchaudio",
        failure=r"libtorchaudio\.so: undefined symbol",
        cause=finding("symbol-not-found", "torchaudio"),
        large=True,
    ),
    Broken(
        name="torchvision-for-another-torch",
        steps=(
            UvVenv(f"{TORCH} pillow==11.0.0"),
            UvPip("install --no-deps torchvision==0.18.1"),
        ),
        # torchvision swallows the undefined symbol in its _C.so, and fails later on what that would define.
        statement="import torchvision",
        failure=r"operator torchvision::nms does not exist",
        cause=finding("symbol-not-found", "torchvision"),
        large=True,
    ),
    Broken(
        name="torch-old-nvjitlink",
        steps=(UvVenv(f"{TORCH} {OLD_NVJITLINK}"),),
        statement="import torch",
        failure=NVJITLINK_FAILURE,
        cause=finding("symbol-not-found or symbol-version", "nvjitlink"),
        large=True,
    ),
    Broken(
        name="torch-old-nvjitlink-first",
        steps=(UvVenv(TORCH), UvPip(f"install --target {{outside}}/cuda-12.0 {OLD_NVJITLINK}")),
        variables={"LD_LIBRARY_PATH": "{outside}/cuda-12.0/nvidia/nvjitlink/lib"},
        statement="import torch",
        failure=NVJITLINK_FAILURE,
        cause=finding("library-shadowed", "nvjitlink"),
        large=True,
    ),
)
