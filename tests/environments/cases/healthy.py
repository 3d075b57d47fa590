"""Environments that work. Any error reported on them is false."""

from cases.case import Healthy
from recipes.files import Write
from recipes.install import Conda, Pip, PipVenv, UvVenv
from recipes.projects import setuptools_project
from recipes.tools import DEBIAN_PYTHON

CASES = (
    Healthy(
        name="torch-cuda",
        # With bytecode, as pip would leave it: the benchmark compares with this environment's import.
        steps=(UvVenv("--compile-bytecode torch==2.16.0 torchvision==0.29.2 transformers==5.27.1"),),
        statement="import torch, torchvision; from transformers import BertModel; "
        "assert torch.version.cuda; torchvision.ops.nms(torch.ones(1, 4), torch.ones(1), 0.5)",
        large=True,
    ),
    Healthy(
        name="scientific",
        steps=(
            UvVenv(
                "numpy==2.4.6 scipy==1.17.1 pandas==3.1.2 scikit-learn==1.9.1 scikit-image==0.26.0 "
                "matplotlib==3.11.2 pyarrow==27.0.0 numba==0.68.1 h5py==3.16.0 "
                "opencv-python-headless==5.1.0.95 onnxruntime==1.32.0"
            ),
        ),
        statement="import numpy, scipy.stats, pandas, sklearn.ensemble, skimage.filters, matplotlib.pyplot, "
        "pyarrow.parquet, numba, h5py, cv2, onnxruntime",
    ),
    Healthy(
        name="tensorflow",
        steps=(UvVenv("tensorflow==2.22.0 keras==3.16.0"),),
        statement="import tensorflow as tf; assert int(tf.add(1, 2)) == 3",
        large=True,
    ),
    Healthy(
        name="jax",
        steps=(UvVenv("jax==0.10.2 jaxlib==0.10.2 flax==0.12.8 optax==0.2.9"),),
        statement="import jax.numpy, flax.linen, optax; assert int(jax.numpy.add(1, 2)) == 3",
    ),
    Healthy(
        # The plug-in `matplotlib_inline` cannot be imported here, as in every Jupyter without matplotlib.
        name="jupyter",
        steps=(UvVenv("jupyterlab==4.7.0 notebook==7.7.0 ipywidgets==8.1.9 ipykernel==7.4.0"),),
        statement="import jupyterlab.labapp, notebook.app, ipywidgets, ipykernel.kernelapp, nbconvert, zmq",
    ),
    Healthy(
        name="conda-pytorch",
        steps=(Conda("python=3.13 pytorch-cpu=2.14.1 numpy"),),
        statement="import torch; assert torch.ones(2, 2).mm(torch.ones(2, 2)).numpy().sum() == 8",
        large=True,
    ),
    Healthy(
        name="conda-scientific",
        steps=(
            Conda(
                "python=3.12 pip numpy=2.5.4 scipy=1.18.1 pandas=3.0.6 scikit-learn=1.9.1 "
                "matplotlib-base=3.11.2 h5py=3.16.0 libblas=*=*openblas"
            ),
            Pip("install seaborn==0.13.2 lightgbm==4.6.0"),
        ),
        statement="import scipy.stats, pandas, sklearn.ensemble, matplotlib.pyplot, h5py, seaborn, lightgbm",
        large=True,
    ),
    Healthy(
        name="debian-python",
        steps=(),
        interpreter=DEBIAN_PYTHON,
        statement="import ctypes, sqlite3, ssl",
    ),
    Healthy(
        name="python-2.7",
        steps=(Conda("python=2.7.15 numpy=1.16"),),
        statement="import numpy; assert numpy.linalg.det(numpy.eye(2)) == 1",
    ),
    Healthy(
        name="newest-python",
        steps=(
            UvVenv(
                "--only-binary :all: numpy==2.5.5 requests==2.34.2 rich==15.0.0 cffi==2.1.1", python="3.15.1"
            ),
        ),
        statement="import numpy, requests, rich.console, _cffi_backend",
    ),
    Healthy(
        name="editable-and-namespaces",
        steps=(
            # setuptools installs a src layout as a .pth line, and a flat layout as an import hook.
            setuptools_project("{outside}/trainer"),
            Write(
                "{outside}/trainer/src/trainer/__init__.py",
                """
                from google.protobuf import message
                from google.rpc import status_pb2
                from jaraco.functools import compose
                from lab.metrics import accuracy
                from lab.plots import curve
                from loaders import load
                """,
            ),
            setuptools_project("{outside}/loaders"),
            Write("{outside}/loaders/loaders/__init__.py", "def load(): ...\n"),
            PipVenv(
                "-e {outside}/trainer -e {outside}/loaders protobuf==7.37.1 googleapis-common-protos==1.76.0 "
                "jaraco.functools==4.1.0 sphinxcontrib-jsmath==1.0.1 sphinx==7.4.7"
            ),
            # One namespace package spread over two folders that only a .pth file names.
            Write("{outside}/first/lab/metrics.py", "def accuracy(): ...\n"),
            Write("{outside}/second/lab/plots.py", "def curve(): ...\n"),
            Write("{site}/lab.pth", "# shared code\n{outside}/first\n{outside}/second\n"),
        ),
        statement="import trainer, sphinxcontrib.jsmath",
    ),
    Healthy(
        # Not 2.1: its wheel holds a top-level `nvfuser` that really cannot be imported alone.
        name="torch-2.2-cuda-12.1",
        steps=(UvVenv("torch==2.2.2 torchvision==0.17.2 numpy==1.26.4 setuptools==69.5.1"),),
        statement="import torch, torchvision; assert torch.version.cuda == '12.1'; "
        "torchvision.ops.nms(torch.ones(1, 4), torch.ones(1), 0.5).numpy()",
        large=True,
    ),
)
