"""Packages that were not made for each other, or for this Python."""

from cases.case import Broken, finding
from recipes.install import Conda, Pip, UvPip, UvVenv

CASES = (
    Broken(
        name="pandas-numpy-2",
        steps=(UvVenv("pandas==2.0.3 numpy==2.4.6"),),
        statement="import pandas",
        failure=r"numpy\.dtype size changed",
        cause=finding("numpy-abi", "pandas"),
    ),
    Broken(
        name="opencv-numpy-2",
        steps=(UvVenv("opencv-python-headless==4.8.1.78 numpy==2.4.6"),),
        statement="import cv2",
        failure=r"compiled using NumPy 1\.x cannot be run in",
        cause=finding("numpy-abi", "numpy"),
    ),
    Broken(
        # Only conda's record bounds NumPy; pandas's own metadata allows version 2.
        name="conda-pandas-pip-numpy-2",
        steps=(Conda("python=3.11 pip pandas=2.0.3 numpy=1.26"), Pip("install numpy==2.4.6")),
        statement="import pandas",
        failure=r"numpy\.dtype size changed",
        cause=finding("numpy-abi", "pandas"),
    ),
    Broken(
        name="conda-numba-pip-numpy",
        steps=(Conda("python=3.11 pip numba=0.57.1 numpy=1.24"), Pip("install numpy==1.26.4")),
        statement="import numba",
        failure=r"Numba needs NumPy 1\.24 or less",
        cause=finding("requirement-conflict", "numba", "numpy"),
        large=True,
    ),
    Broken(
        name="tensorboardx-protobuf-4",
        steps=(UvVenv("tensorboardX==2.5.1 numpy==1.26.4 six==1.17.0"), UvPip("install protobuf==4.25.3")),
        statement="import tensorboardX",
        failure=r"Descriptors cannot (not )?be created directly",
        cause=finding("requirement-conflict", "protobuf"),
    ),
    Broken(
        name="extension-for-python-3.10",
        steps=(UvVenv("six==1.17.0"), UvPip("install --python-version 3.10 --target {site} numpy==1.26.4")),
        statement="import numpy",
        failure=r"No module named 'numpy\.core\._multiarray_umath'",
        cause=finding("python-abi", "numpy"),
    ),
    Broken(
        name="opencv-two-variants",
        steps=(
            UvVenv("opencv-python-headless==4.8.1.78 numpy==1.26.4"),
            UvPip("install opencv-contrib-python-headless==4.5.5.64"),
        ),
        statement="import cv2",
        failure=r"AttributeError: .*module 'cv2",
        cause=finding("overlapping-packages", "opencv-python-headless", "opencv-contrib-python-headless"),
    ),
    Broken(
        # The second owner left no trace, so the files can only be seen to be gone.
        name="opencv-variant-uninstalled",
        steps=(
            UvVenv("opencv-python-headless==4.8.1.78 numpy==1.26.4"),
            UvPip("install opencv-contrib-python-headless==4.5.5.64"),
            UvPip("uninstall opencv-contrib-python-headless"),
        ),
        statement="import cv2; cv2.imread",
        failure=r"module 'cv2' has no attribute 'imread'",
        cause=finding("module-not-found or corrupt-file", "opencv-python-headless"),
    ),
)
