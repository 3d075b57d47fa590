"""PyTorch beside the wrong companions. Releases 2.1 and 2.2 share their CUDA wheels, which saves disk."""

from cases.case import Broken, finding
from recipes.install import UvPip, UvVenv

COMPANIONS = "numpy==1.26.4 setuptools==69.5.1"
TORCH_2_1 = f"torch==2.1.2 {COMPANIONS}"
TORCH_2_2 = f"torch==2.2.2 {COMPANIONS}"
OLD_NVJITLINK = "nvidia-nvjitlink-cu12==12.0.140"
NVJITLINK_FAILURE = (
    r"libcusparse\.so\.12: undefined symbol: __nvJitLink\w+_12_1, version libnvJitLink\.so\.12"
)

CASES = (
    Broken(
        name="torchvision-functional-tensor",
        steps=(UvVenv(f"{TORCH_2_2} torchvision==0.17.2 pytorchvideo==0.1.5 av==12.3.0"),),
        statement="import pytorchvideo.transforms",
        failure=r"No module named 'torchvision\.transforms\.functional_tensor'",
        cause=finding("api-drift", "functional_tensor"),
        large=True,
    ),
    Broken(
        name="torchaudio-for-another-torch",
        steps=(UvVenv(TORCH_2_2), UvPip("install --no-deps torchaudio==2.1.2")),
        statement="import torchaudio",
        failure=r"libtorchaudio\.so: undefined symbol",
        cause=finding("symbol-not-found", "torchaudio"),
        large=True,
    ),
    Broken(
        name="torchvision-for-another-torch",
        steps=(
            UvVenv(f"{TORCH_2_1} pillow==11.0.0 requests"),
            UvPip("install --no-deps torchvision==0.17.2"),
        ),
        # torchvision hides why its library did not load, so the statement loads it first.
        statement="import torch; torch.ops.load_library(torch.__path__[0] + 'vision/_C.so')",
        failure=r"torchvision/_C\.so: undefined symbol",
        cause=finding("symbol-not-found", "torchvision"),
        large=True,
    ),
    Broken(
        name="torch-old-nvjitlink",
        steps=(UvVenv(f"{TORCH_2_1} {OLD_NVJITLINK}"),),
        statement="import torch",
        failure=NVJITLINK_FAILURE,
        cause=finding("symbol-not-found or symbol-version", "nvjitlink"),
        large=True,
    ),
    Broken(
        name="torch-old-nvjitlink-first",
        steps=(UvVenv(TORCH_2_1), UvPip(f"install --target {{outside}}/cuda-12.0 {OLD_NVJITLINK}")),
        variables={"LD_LIBRARY_PATH": "{outside}/cuda-12.0/nvidia/nvjitlink/lib"},
        statement="import torch",
        failure=NVJITLINK_FAILURE,
        cause=finding("library-shadowed", "nvjitlink"),
        large=True,
    ),
)
