"""The GPU and the driver against packages for Windows."""

import pytest

from gpu_support import fat_binary
from pe_writer import Pe
from windows_tree import WindowsPython, write
from workshop import check

DRIVER_560_94 = Pe(["cuInit"], version=(32, 0, 15, 6094))


@pytest.fixture
def python(drive) -> WindowsPython:
    return WindowsPython(drive.root / "Python")


def install_cuda_user(python: WindowsPython, runtime: str, *targets: str) -> None:
    core = Pe(imports={runtime: ["cudaMalloc"]}, gpu_code=fat_binary(*targets))
    files = {"__init__.py": "from . import core\n", "core.pyd": core, runtime: Pe(["cudaMalloc"])}
    python.install("app", {f"app/{name}": content for name, content in files.items()})


def test_a_gpu_for_which_a_dll_has_no_code(python):
    install_cuda_user(python, "cudart64_12.dll", "sm_75", "sm_86")
    assert check(python.prefix, "--gpu", "8.9").codes == []
    assert check(python.prefix, "--gpu", "6.1").codes == ["error gpu-arch-unsupported"]


@pytest.mark.parametrize(
    ("runtime", "codes"),
    [("cudart64_110.dll", []), ("cudart64_12.dll", []), ("cudart64_13.dll", ["error driver-too-old"])],
)
def test_the_driver_is_read_from_system32(drive, python, runtime, codes):
    install_cuda_user(python, runtime, "sm_86")
    assert drive.check(python.prefix, "--gpu", "8.6").codes == ["error driver-missing"]
    write(drive.system / "nvcuda.dll", DRIVER_560_94)
    report = drive.check(python.prefix, "--gpu", "8.6")
    assert report.codes == codes and (not codes or "560.94" in report.first)


def test_pypis_torch_beside_a_gpu_is_replaced_by_a_build_for_windows(python):
    python.install("torch", {"torch/__init__.py": "", "torch/version.py": "cuda = None\n"}, "2.5.1")
    assert check(python.prefix).codes == []
    report = check(python.prefix, "--gpu", "8.6", "--driver", "560.94")
    assert report.codes == ["warning cpu-only-build"] and "/whl/cu12" in report.first
