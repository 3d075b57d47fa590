"""Real macOS packages: healthy as they come, and with one library deleted, swapped or cut short."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from llvm_view import disagreements, is_macho
from mac_workshop import defining, dylib
from macos_stacks import CONDA, FRAMEWORKS, INTEL, LARGE, OLD_TORCH, SMALL, TORCH, WHEELS
from recipes.folders import cache_root
from workshop import check

# The stack, and a library in its site-packages that an import needs.
NEEDS = [
    (SMALL, "numpy/.dylibs/libgfortran.5.dylib"),
    (OLD_TORCH, "torch/lib/libc10.dylib"),
    (OLD_TORCH, "torch/lib/libtorch_python.dylib"),
    (TORCH, "torch/lib/libtorch_cpu.dylib"),
    (TORCH, "torch/lib/libomp.dylib"),
    (INTEL, "torch/lib/libc10.dylib"),
    (WHEELS, "numpy/_core/_multiarray_umath.*.so"),
    (WHEELS, "scipy/.dylibs/libgfortran.5.dylib"),
    (WHEELS, "pandas/_libs/interval.*.so"),
    (WHEELS, "sklearn/.dylibs/libomp.dylib"),
    (WHEELS, "PIL/.dylibs/libtiff.*.dylib"),
    (WHEELS, "h5py/.dylibs/libhdf5.*.dylib"),
    (WHEELS, "pyarrow/libarrow.*.dylib"),
    (WHEELS, "cv2/.dylibs/libavutil.*.dylib"),
    (WHEELS, "matplotlib/ft2font.*.so"),
    (WHEELS, "lxml/etree.*.so"),
    (WHEELS, "zmq/.dylibs/libsodium.*.dylib"),
    (WHEELS, "shapely/.dylibs/libgeos.*.dylib"),
    (WHEELS, "tokenizers/tokenizers.*.so"),
    (WHEELS, "av/.dylibs/libavcodec.*.dylib"),
    (WHEELS, "psycopg2/.dylibs/libpq.*.dylib"),
    (FRAMEWORKS, "tensorflow/libtensorflow_framework.2.dylib"),
    (FRAMEWORKS, "jaxlib/libjax_common.dylib"),
    (FRAMEWORKS, "mlx/lib/libmlx.dylib"),
    (CONDA, "../../libopenblas*.dylib"),
    (CONDA, "../../libgfortran.5.dylib"),
    (CONDA, "../../libcrypto.3.dylib"),
]
# What takes the library's place, and the codes that may name it.
DAMAGE = {
    "deleted": ("library-not-found", "module-not-found"),
    "cut short": ("corrupt-file",),
    "another CPU": ("wrong-architecture",),
    "another library": ("symbol-not-found", "corrupt-file"),
}


def case(stack, *more, name: str = ""):
    marks = [] if stack is SMALL else [pytest.mark.full]
    return pytest.param(stack, *more, id=f"{stack.name} {name}".strip(), marks=marks)


def built(stack) -> Path:
    stack.build()
    return stack.folders.env


def errors(*arguments: str | Path) -> list[dict]:
    return [each for each in check(*arguments).findings if each["severity"] == "error"]


@pytest.fixture(scope="module")
def copy_of():
    """Copies of hard links, whose files may be replaced and must not be written to."""
    cache_root().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_root()) as root:

        def copy(stack) -> Path:
            prefix = Path(root, stack.name)
            if not prefix.exists():
                shutil.copytree(built(stack), prefix, copy_function=os.link, symlinks=True)
            return prefix

        yield copy


@pytest.mark.parametrize("stack", [case(stack) for stack in (SMALL, *LARGE)])
@pytest.mark.parametrize("version", ["14.0", "15.6"])
def test_a_healthy_stack_has_no_error(stack, version):
    cpu = "x86_64" if stack is INTEL else "arm64"
    assert errors(built(stack), "--os-version", version, "--arch", cpu) == []


@pytest.mark.full
@pytest.mark.parametrize("stack", LARGE, ids=lambda stack: stack.name)
def test_the_reader_agrees_with_llvm(stack):
    paths = [
        path
        for path in built(stack).rglob("*")
        if path.is_file() and not path.is_symlink() and is_macho(path)
    ]
    assert len(paths) > 20
    assert [each for path in paths for each in disagreements(path)] == []


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(("stack", "pattern"), [case(*need, name=need[1]) for need in NEEDS])
def test_a_damaged_library_is_named_first(copy_of, stack, pattern, damage):
    prefix = copy_of(stack)
    (library,) = {path.resolve() for path in prefix.glob(f"lib/python*/site-packages/{pattern}")}
    saved = library.rename(prefix.parent / "saved")
    try:
        if damage == "cut short":
            library.write_bytes(saved.read_bytes()[: saved.stat().st_size // 3])
        elif damage != "deleted":
            is_intel = (stack is INTEL) == (damage == "another library")
            dylib(library, defining("unrelated"), cpu="x86_64" if is_intel else "arm64")
        found = errors(prefix)
    finally:
        saved.rename(library)
    assert len(found) == 1 and found[0]["code"] in DAMAGE[damage], found
    assert library.name.split(".")[0] in str(found[0]), found
