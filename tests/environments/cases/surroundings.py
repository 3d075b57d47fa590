"""The packages are sound. The fault is in the working directory, the variables or the home folder."""

from cases.case import Broken, Faulty, finding
from recipes.files import Copy, Delete, Write
from recipes.install import Conda, Pip, PipVenv, Run, UvPip, UvVenv
from recipes.projects import Extension, setuptools_project
from recipes.tools import DEBIAN_PYTHON

CASES = (
    Broken(
        name="source-checkout-shadows",
        steps=(
            PipVenv("psutil==5.9.8"),
            Pip("download --no-deps --no-binary psutil --dest {outside} psutil==5.9.8"),
            Run("tar -xf {outside}/psutil-5.9.8.tar.gz -C {work}"),
        ),
        directory="{work}/psutil-5.9.8",
        statement="import psutil",
        failure=r"cannot import name '_psutil_linux'",
        cause=finding("source-tree-shadowing", "psutil"),
    ),
    Broken(
        name="stray-numpy-py",
        steps=(
            UvVenv("h5py==3.16.0 numpy==2.4.6"),
            Write("{work}/numpy.py", "import numpy as np\n\nprint(np.array([1, 2, 3]))\n"),
        ),
        statement="import numpy",
        failure=r"partially initialized module 'numpy' has no attribute 'array'",
        cause=finding("source-tree-shadowing", "numpy"),
    ),
    Broken(
        name="stray-random-py",
        steps=(UvVenv("requests==2.34.2"), Write("{work}/random.py", "def roll():\n    return 4\n")),
        statement="import requests",
        failure=r"cannot import name '\w+' from 'random'",
        cause=finding("source-tree-shadowing", "random"),
    ),
    Broken(
        # The contract has no code of its own for an installed package that hides another.
        name="stale-package-in-user-site",
        steps=(
            Conda("python=3.11 flask=3.0.3 jinja2=3.1 markupsafe=2.1"),
            UvPip("install --no-deps --target {home}/.local/lib/python3.11/site-packages jinja2==2.11.3"),
        ),
        statement="import flask",
        failure=r"\.local/lib/python3\.11/site-packages/jinja2.*cannot import name 'soft_unicode'",
        cause=finding("source-tree-shadowing or library-shadowed or api-drift", "jinja2"),
    ),
    Broken(
        # As ROS's set-up script does: PYTHONPATH names the packages of another Python.
        name="other-python-on-pythonpath",
        steps=(
            UvVenv("numpy==2.4.6"),
            UvPip("install --python-version 3.10 --target {outside}/python3.10/site-packages numpy==1.26.4"),
        ),
        variables={"PYTHONPATH": "{outside}/python3.10/site-packages"},
        statement="import numpy",
        failure=r"No module named 'numpy\.core\._multiarray_umath'",
        cause=finding("python-abi or source-tree-shadowing", "numpy"),
    ),
    Broken(
        name="dead-editable-install",
        steps=(
            setuptools_project("{outside}/trainer"),
            Write("{outside}/trainer/trainer/__init__.py", "def train(): ...\n"),
            UvVenv("-e {outside}/trainer"),
            Delete("{outside}/trainer"),
        ),
        statement="import trainer",
        failure=r"No module named 'trainer'",
        cause=finding("module-not-found or env-path-invalid", "trainer"),
    ),
    Broken(
        name="base-interpreter-gone",
        steps=(
            Conda("python=3.12", prefix="{outside}/miniforge"),
            Run("{outside}/miniforge/bin/python -m venv --without-pip {env}"),
            UvPip("install six==1.17.0"),
            Delete("{outside}/miniforge"),
        ),
        statement="import six",
        failure=r"bin/python.*No such file or directory",
        cause=finding("env-path-invalid", "python"),
    ),
    # In the rest the contract fixes neither the rank nor the severity.
    Faulty(
        name="misspelt-library-path",
        steps=(
            UvVenv("six==1.17.0"),
            UvPip("install --target {outside}/wheel nvidia-cuda-runtime-cu11==11.8.89"),
            Copy(
                "{outside}/wheel/nvidia/cuda_runtime/lib/libcudart*", "{outside}/cuda/lib/libcudart.so.11.0"
            ),
            Extension(
                package="kernels",
                declarations='extern "C" int cudaGetLastError();',
                on_import="cudaGetLastError()",
                flags="-L{outside}/cuda/lib -l:libcudart.so.11.0",
            ),
            Write("{site}/kernels/__init__.py", "from . import _native\n"),
            Write("{home}/.bashrc", "# CUDA\nexport LD_LIBRARY_PATH={outside}/cud/lib\n"),
        ),
        variables={"LD_LIBRARY_PATH": "{outside}/cud/lib"},
        statement="import kernels",
        failure=r"libcudart\.so\.11\.0: cannot open shared object file",
        anywhere=(finding("env-path-invalid", "cud/lib"),),
    ),
    Faulty(
        name="pip-of-another-python",
        steps=(
            UvVenv("six==1.17.0"),
            Run(f"{DEBIAN_PYTHON} -m venv {{outside}}/other"),
            Run("{outside}/other/bin/pip install einops==0.8.0"),
        ),
        # A uv environment has no pip, so the shell goes on to the next one.
        variables={"PATH": "{env}/bin:{outside}/other/bin:/usr/bin:/bin", "VIRTUAL_ENV": "{env}"},
        statement="import os; os.system('pip show einops'); import einops",
        failure=r"Name: einops.*No module named 'einops'",
        anywhere=(finding("env-path-invalid or module-not-found", "pip"),),
    ),
    Faulty(
        name="kernel-of-another-python",
        steps=(
            UvVenv("ipykernel==7.4.0 einops==0.8.0"),
            Write(
                "{home}/.local/share/jupyter/kernels/python3/kernel.json",
                f'{{"argv": ["{DEBIAN_PYTHON}", "-m", "ipykernel_launcher", "-f", "{{connection_file}}"],'
                ' "display_name": "Python 3", "language": "python"}',
            ),
            Delete("{env}/share/jupyter/kernels/python3"),
        ),
        statement="import einops, os; from jupyter_client.kernelspec import get_kernel_spec; "
        "python = get_kernel_spec('python3').argv[0]; os.execv(python, [python, '-c', 'import einops'])",
        failure=r"No module named 'einops'",
        anywhere=(finding("env-path-invalid or module-not-found", "kernel"),),
    ),
)
