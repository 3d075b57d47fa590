"""Real Windows packages: healthy as they come, and with one library deleted, swapped or cut short."""

import shutil
from pathlib import Path

import pytest

from pe_views import llvm_view, own_view
from pe_writer import Pe
from windows_stacks import CONDA, STACKS, TORCH, WHEELS, link_tree
from wine import windows_path
from workshop import check

pytestmark = pytest.mark.full

SITE = "Lib/site-packages/"
# The stack, a module, and a library that its import needs.
NEEDS = [
    (TORCH, "torch", SITE + "torch/lib/c10.dll"),
    (TORCH, "torch", SITE + "torch/lib/libiomp5md.dll"),
    (TORCH, "torch", SITE + "torch/lib/torch_python.dll"),
    (TORCH, "triton", SITE + "triton/_C/libtriton.pyd"),
    (WHEELS, "numpy", SITE + "numpy.libs/libscipy_openblas*.dll"),
    (WHEELS, "scipy.linalg", SITE + "scipy.libs/libscipy_openblas*.dll"),
    (WHEELS, "pandas", SITE + "pandas.libs/msvcp140*.dll"),
    (WHEELS, "sklearn", SITE + "sklearn/.libs/vcomp140.dll"),
    (WHEELS, "PIL.Image", SITE + "PIL/_imaging.*.pyd"),
    (WHEELS, "h5py", SITE + "h5py/hdf5.dll"),
    (WHEELS, "pyarrow", SITE + "pyarrow/arrow.dll"),
    (WHEELS, "cv2", SITE + "cv2/cv2.pyd"),
    (WHEELS, "matplotlib", SITE + "matplotlib/ft2font.*.pyd"),
    (WHEELS, "lxml.etree", SITE + "lxml/etree.*.pyd"),
    (WHEELS, "zmq", SITE + "zmq/backend/cython/_zmq*.pyd"),
    (WHEELS, "shapely", SITE + "shapely.libs/geos-*.dll"),
    (WHEELS, "tokenizers", SITE + "tokenizers/tokenizers*.pyd"),
    (WHEELS, "llvmlite.binding", SITE + "llvmlite/binding/llvmlite.dll"),
    (WHEELS, "lightgbm", SITE + "lightgbm/bin/lib_lightgbm.dll"),
    (WHEELS, "win32api", SITE + "pywin32_system32/pywintypes*.dll"),
    (CONDA, "numpy", "Library/bin/libcblas.dll"),
    (CONDA, "ssl", "Library/bin/libcrypto-3-x64.dll"),
    (CONDA, "os", "python313.dll"),
]
DAMAGE = {
    "deleted": lambda path, whole: None,
    "cut short": lambda path, whole: path.write_bytes(whole[: len(whole) // 3]),
    "swapped for another": lambda path, whole: (
        Pe(["unrelated"]).write(path.with_name("unrelated.dll")).rename(path)
    ),
    "swapped for x86": lambda path, whole: (
        Pe(["unrelated"], cpu="x86").write(path.with_name("unrelated.dll")).rename(path)
    ),
}


def built(stack) -> Path:
    stack.build()
    return stack.folders.env


def errors(*arguments: str | Path) -> list[dict]:
    return [each for each in check(*arguments).findings if each["severity"] == "error"]


@pytest.fixture(scope="module")
def copy_of(tmp_path_factory):
    root = tmp_path_factory.mktemp("stacks")
    yield (
        lambda stack: (
            root / stack.name if (root / stack.name).exists() else link_tree(built(stack), root / stack.name)
        )
    )
    shutil.rmtree(root)


@pytest.mark.parametrize("stack", STACKS, ids=lambda stack: stack.name)
def test_a_healthy_stack_has_no_error(stack):
    assert errors(built(stack)) == []


@pytest.mark.parametrize("stack", [TORCH, WHEELS], ids=lambda stack: stack.name)
def test_its_packages_have_none_without_their_python(stack):
    assert errors(built(stack) / SITE) == []


@pytest.mark.parametrize("stack", STACKS, ids=lambda stack: stack.name)
def test_the_reader_agrees_with_llvm(stack):
    paths = [path for path in built(stack).rglob("*") if path.suffix.lower() in (".dll", ".pyd", ".exe")]
    assert len(paths) > 50
    differences = {path: sorted(own_view(path) ^ llvm_view(path))[:5] for path in paths}
    assert not {path: facts for path, facts in differences.items() if facts}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(("stack", "module", "pattern"), NEEDS, ids=[Path(need[2]).name for need in NEEDS])
def test_a_damaged_library_is_named_first(copy_of, stack, module, pattern, damage):
    prefix = copy_of(stack)
    (library,) = prefix.glob(pattern)
    saved = library.rename(prefix.parent / "saved")
    try:
        DAMAGE[damage](library, saved.read_bytes())
        found = errors(prefix)
    finally:
        saved.rename(library)
    assert len(found) == 1 and library.name.lower() in str(found[0]).lower(), found


@pytest.mark.parametrize(
    ("stack", "module", "pattern"),
    [need for need in NEEDS if need[1] in ("lxml.etree", "PIL.Image", "ssl", "numpy")],
    ids=lambda value: getattr(value, "name", value),
)
def test_the_real_import_agrees(wine, copy_of, stack, module, pattern):
    prefix = copy_of(stack)

    def verdicts() -> tuple[bool, bool]:
        path = windows_path(prefix / "Library/bin")
        real = wine.run(prefix / "python.exe", "-B", "-c", f"import {module}; print('whole')", WINEPATH=path)
        return "whole" in real.stdout, not errors(prefix, "--import", module)

    assert verdicts() == (True, True)
    (library,) = prefix.glob(pattern)
    saved = library.rename(prefix.parent / "saved")
    try:
        assert verdicts() == (False, False)
    finally:
        saved.rename(library)
