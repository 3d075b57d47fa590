"""A module or a name that a package uses is not there."""

from cases.case import Broken, finding
from recipes.install import Pip, PipVenv, UvVenv

CASES = (
    Broken(
        name="flask-werkzeug-3",
        steps=(PipVenv("flask==2.2.2 werkzeug==3.1.3 jinja2==3.1.6 click==8.1.7 itsdangerous==2.2.0"),),
        statement="import flask",
        failure=r"cannot import name 'url_quote' from 'werkzeug\.urls'",
        cause=finding("api-drift", "werkzeug", "url_quote"),
    ),
    Broken(
        name="jinja2-markupsafe-2.1",
        steps=(UvVenv("jinja2==2.11.3 markupsafe==2.1.5"),),
        statement="import jinja2",
        failure=r"cannot import name 'soft_unicode' from 'markupsafe'",
        cause=finding("api-drift", "markupsafe", "soft_unicode"),
    ),
    Broken(
        name="librosa-numpy-1.26",
        steps=(
            UvVenv(
                "librosa==0.8.1 numpy==1.26.4 scipy==1.13.1 numba==0.60.0 scikit-learn==1.5.2 resampy==0.4.3 "
                "soundfile==0.12.1 setuptools==69.5.1"
            ),
        ),
        statement="import librosa",
        failure=r"module 'numpy' has no attribute 'complex'",
        cause=finding("api-drift", "numpy", "complex"),
    ),
    Broken(
        name="gensim-scipy-1.13",
        steps=(UvVenv("gensim==4.3.2 scipy==1.13.1 numpy==1.26.4 smart-open==7.0.4"),),
        statement="import gensim",
        failure=r"cannot import name 'triu' from 'scipy\.linalg'",
        cause=finding("api-drift", "scipy", "triu"),
    ),
    Broken(
        name="diffusers-cached-download",
        steps=(UvVenv("diffusers==0.25.0 huggingface-hub==0.26.2 numpy==1.26.4"),),
        statement="import diffusers",
        failure=r"cannot import name 'cached_download' from 'huggingface_hub'",
        cause=finding("api-drift", "cached_download"),
    ),
    Broken(
        name="statsmodels-subpackage-only",
        steps=(UvVenv("statsmodels==0.14.4 scipy==1.17.1 numpy==2.4.6 pandas==2.3.3"),),
        statement="import statsmodels; print('top level works'); import statsmodels.distributions",
        failure=r"top level works.*cannot import name '_lazywhere' from 'scipy\._lib\._util'",
        cause=finding("api-drift", "scipy", "_lazywhere"),
    ),
    Broken(
        name="collections-mapping",
        steps=(UvVenv("attrdict==2.0.1"),),
        statement="import attrdict",
        failure=r"cannot import name 'Mapping' from 'collections'",
        cause=finding("api-drift", "collections", "Mapping"),
    ),
    # The standard library can be read as a dependency that drifted, or as providing nothing.
    Broken(
        name="distutils-gone",
        steps=(UvVenv("gputil==1.4.0", python="3.12"),),
        statement="import GPUtil",
        failure=r"No module named 'distutils'",
        cause=finding("module-not-found or api-drift", "distutils"),
    ),
    Broken(
        name="imp-gone",
        steps=(UvVenv("flatbuffers==1.12", python="3.12"),),
        statement="import flatbuffers",
        failure=r"No module named 'imp'",
        cause=finding("module-not-found or api-drift", "flatbuffers", "imp"),
    ),
    Broken(
        name="pkg-resources-gone",
        steps=(UvVenv("stopit==1.1.2 setuptools==84.2.1", python="3.12"),),
        statement="import stopit",
        failure=r"No module named 'pkg_resources'",
        cause=finding("module-not-found or api-drift", "pkg_resources"),
    ),
    Broken(
        name="dependency-uninstalled",
        steps=(PipVenv("requests==2.32.3 urllib3==2.2.3"), Pip("uninstall --yes urllib3")),
        statement="import requests",
        failure=r"No module named 'urllib3'",
        cause=finding("module-not-found", "urllib3"),
    ),
)
