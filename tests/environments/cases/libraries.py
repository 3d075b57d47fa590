"""Shared libraries that are gone, damaged, unfit or at odds with each other."""

from cases.case import Broken, finding
from recipes.files import Copy, Delete, FillWithZeros, Overwrite, Truncate, Write
from recipes.install import Conda, CondaForceInstall, CondaForceRemove, UvPip, UvVenv
from recipes.projects import Extension

FOR_AARCH64 = "--python-platform aarch64-manylinux_2_28"
IMPORT_NATIVE = "from . import _native\n"
START_OPENMP = {"declarations": "#include <omp.h>", "on_import": "omp_get_max_threads()"}

CASES = (
    Broken(
        name="library-deleted",
        steps=(UvVenv("numpy==2.4.6"), Delete("{site}/numpy.libs/libgfortran*")),
        statement="import numpy",
        failure=r"libgfortran\S+: cannot open shared object file",
        cause=finding("library-not-found", "libgfortran"),
    ),
    Broken(
        name="library-of-one-extension-deleted",
        steps=(UvVenv("pillow==11.0.0"), Delete("{site}/pillow.libs/libfreetype*")),
        statement="import PIL.Image, PIL.ImageFont; print('images work'); PIL.ImageFont.truetype('any.ttf')",
        failure=r"images work.*libfreetype\S+: cannot open shared object file",
        cause=finding("library-not-found", "libfreetype"),
    ),
    Broken(
        name="library-truncated",
        steps=(UvVenv("numpy==2.4.6"), Truncate("{site}/numpy.libs/libscipy_openblas*")),
        statement="import numpy",
        failure=r"killed by SIGBUS",
        cause=finding("corrupt-file", "libscipy_openblas"),
    ),
    Broken(
        name="library-garbage",
        steps=(UvVenv("h5py==3.16.0 numpy==2.4.6"), FillWithZeros("{site}/h5py.libs/libhdf5-*")),
        statement="import h5py",
        failure=r"libhdf5-\S+: invalid ELF header",
        cause=finding("corrupt-file", "libhdf5"),
    ),
    Broken(
        name="library-for-aarch64",
        steps=(
            UvVenv("pyzmq==26.2.0"),
            UvPip(f"install {FOR_AARCH64} --target {{outside}}/aarch64 pyzmq==26.2.0"),
            Overwrite("{site}/pyzmq.libs/libsodium*", source="{outside}/aarch64/pyzmq.libs/libsodium*"),
        ),
        statement="import zmq",
        failure=r"libsodium\S+: cannot open shared object file",
        cause=finding("wrong-architecture", "libsodium"),
    ),
    Broken(
        name="wheel-for-aarch64",
        steps=(UvVenv(f"{FOR_AARCH64} bcrypt==4.2.0"),),
        statement="import bcrypt",
        failure=r"_bcrypt\.abi3\.so: cannot open shared object file",
        cause=finding("wrong-architecture", "bcrypt"),
    ),
    Broken(
        # Built from source, the extension asks for the system's newer libstdc++.
        name="old-libstdcxx-first",
        steps=(
            UvVenv("--no-binary kiwisolver kiwisolver==1.4.7"),
            Conda("--no-deps libstdcxx-ng=7.5.0", prefix="{outside}/anaconda"),
        ),
        variables={"LD_LIBRARY_PATH": "{outside}/anaconda/lib"},
        statement="import kiwisolver",
        failure=r"anaconda/lib/libstdc\+\+\.so\.6: version `(GLIBCXX|CXXABI)_[\d.]+' not found",
        cause=finding("library-shadowed", "libstdc++"),
    ),
    Broken(
        name="conda-library-force-removed",
        # Debian 12 has no library of this soname, which would take its place.
        steps=(Conda("python=3.11 pyzmq=26.2.0"), CondaForceRemove("libsodium")),
        statement="import zmq",
        failure=r"libsodium\.so\.\d+: cannot open shared object file",
        cause=finding("library-not-found", "libsodium"),
    ),
    Broken(
        name="conda-library-at-another-soname",
        steps=(Conda("python=3.10 pillow=9.2.0 libtiff=4.4.0"), CondaForceInstall("libtiff=4.5.0")),
        statement="import PIL.Image",
        failure=r"libtiff\.so\.5: cannot open shared object file",
        cause=finding("library-not-found", "libtiff.so.5"),
    ),
    Broken(
        # manylinux2014 wheels have the old std::string, and g++ defaults to the new one.
        name="two-string-abis",
        steps=(
            UvVenv("--python-platform x86_64-manylinux2014 pyarrow==14.0.2 numpy==1.26.4"),
            Extension(
                package="columns",
                declarations="#include <arrow/status.h>",
                on_import="arrow::Status::OK().ToString()",
                flags="-I{site}/pyarrow/include -L{site}/pyarrow "
                "-Wl,--no-as-needed -l:libarrow.so.1400 -Wl,-rpath,$ORIGIN/../pyarrow",
            ),
            Write("{site}/columns/__init__.py", IMPORT_NATIVE),
        ),
        statement="import columns",
        failure=r"undefined symbol: _ZNK5arrow6Status8ToStringB5cxx11Ev",
        cause=finding("cxx-abi-mismatch", "arrow"),
    ),
    Broken(
        # Each package works alone. Intel's and LLVM's runtimes abort when they meet in `pipeline`.
        name="two-openmp-runtimes",
        steps=(
            UvVenv("intel-openmp==2023.2.0"),
            Extension(package="solver", flags="-L{env}/lib -liomp5 -Wl,-rpath,{env}/lib", **START_OPENMP),
            Write("{site}/solver/__init__.py", IMPORT_NATIVE),
            Conda("--no-deps llvm-openmp=16.0.6", prefix="{outside}/llvm"),
            Copy("{outside}/llvm/lib/libomp.so", "{site}/search/libomp.so"),
            Extension(package="search", flags="-L{site}/search -lomp -Wl,-rpath,$ORIGIN", **START_OPENMP),
            Write("{site}/search/__init__.py", IMPORT_NATIVE),
            Write("{site}/pipeline/__init__.py", "import solver\nimport search\n"),
        ),
        statement="import pipeline",
        failure=r"OMP: Error #15",
        cause=finding("duplicate-runtime", "libiomp5", "libomp"),
    ),
)
