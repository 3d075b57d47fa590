"""Chainer 7.7 imports `cupy.util` inside a `try`, and CuPy 8 renamed it: the GPU is silently off."""

from cases.case import Broken, Faulty, Healthy, finding
from recipes.files import Copy
from recipes.install import Conda, PipVenv
from recipes.recipe import Needs, Recipe

# CUDA 11.0 and cuDNN 8.0.5 in a folder of their own. The toolkit's stub stands in for the driver.
CUDA_11 = Recipe(
    "base-cuda-11.0",
    (
        Conda("--no-deps cudatoolkit=11.0.3 cudnn=8.0.5.39"),
        Conda("--no-deps cuda-driver-dev_linux-64=12.0.107", prefix="{outside}/stub"),
        Copy("{outside}/stub/targets/x86_64-linux/lib/stubs/libcuda.so", "{outside}/driver/libcuda.so.1"),
    ),
)
WITH_CUDA_11 = {"LD_LIBRARY_PATH": f"{CUDA_11.folders.env}/lib:{CUDA_11.folders.outside}/driver"}

# Chainer keeps the exception that it swallowed, and this call raises it.
CHAINER_HAS_CUPY = "import chainer; print('chainer imports'); chainer.backends.cuda.check_cuda_available()"
CUPY_UTIL_IS_GONE = finding("api-drift", "chainer", "cupy.util")


def chainer_with_cupy(version: str) -> PipVenv:
    companions = "numpy==1.19.5 protobuf==3.20.3 fastrlock==0.5"
    return PipVenv(f"chainer==7.7.0 cupy-cuda110=={version} {companions}", python="3.7")


CASES = (
    Broken(
        name="story-a",
        steps=(Needs(CUDA_11), chainer_with_cupy("8.5.0")),
        variables=WITH_CUDA_11,
        statement=f"import cupy; {CHAINER_HAS_CUPY}",
        failure=r"chainer imports.*No module named 'cupy\.util'",
        cause=CUPY_UTIL_IS_GONE,
        large=True,
    ),
    Healthy(
        name="story-a-mended",
        steps=(Needs(CUDA_11), chainer_with_cupy("7.8.0")),
        variables=WITH_CUDA_11,
        statement=f"{CHAINER_HAS_CUPY}; assert chainer.backends.cuda.cudnn_enabled",
        large=True,
    ),
    Faulty(
        # The real import stops at the first missing library; the rename hides behind that.
        name="story-a-bare",
        steps=(chainer_with_cupy("8.5.0"),),
        statement=CHAINER_HAS_CUPY,
        failure=r"chainer imports.*libcu\S+: cannot open shared object file",
        anywhere=(CUPY_UTIL_IS_GONE,),
    ),
)
