"""`check WHEEL` on wheels for Windows that build, install and do not work."""

import pytest

from gpu_support import fat_binary
from pe_writer import Pe
from wheel_packing import pack
from windows_tree import write
from workshop import check

TAGS = "cp310-cp310-win_amd64"
CORE = "triton/_C/libtriton.pyd"


def extension(**imports: list[str]) -> Pe:
    own = {f"{name}.dll": symbols for name, symbols in imports.items()}
    return Pe(imports=own or {"MLIR.dll": ["walk"]}, python_dll="python310.dll")


HEALTHY = {
    "triton/__init__.py": "import filelock\nfrom .compiler import compile\n",
    "triton/compiler.py": "from ._C.libtriton import ir\ndef compile(): ...\n",
    CORE: extension(MLIR=["walk"], kernel32=["Sleep"], nvcuda=["cuInit"], c10=["any"], MSVCP140=["any"]),
    "triton/_C/MLIR.dll": Pe(["walk"], imports={"LLVM.dll": ["parse"]}),
    "triton/_C/LLVM.dll": Pe(["parse"]),
}


@pytest.fixture
def check_triton(tmp_path):
    def build_and_check(changes: dict, *arguments: str, tags: str = TAGS):
        for name, content in (HEALTHY | changes).items():
            if content is not None:
                write(tmp_path / "tree" / name, content)
        return check(pack(tmp_path / "tree", f"triton-2.1.0-{tags}", "filelock", "torch"), *arguments)

    return build_and_check


def test_what_windows_the_driver_and_the_dependencies_supply_is_no_fault(check_triton):
    assert check_triton({}).codes == []


@pytest.mark.parametrize(
    ("changes", "code", "words"),
    [
        ({"triton/compiler.py": None}, "module-not-found", "triton.compiler"),
        ({CORE: None}, "module-not-found", "libtriton"),
        ({CORE: None, "triton/_C/libtriton.dll": extension()}, "python-abi", "must end in .pyd"),
        ({CORE: None, "triton/_C/libtriton.cp311-win_amd64.pyd": extension()}, "python-abi", "3.11"),
        ({CORE: Pe(python_dll="python311.dll")}, "python-abi", "python311.dll"),
        ({"triton/_C/LLVM.dll": None}, "library-not-found", "libtriton.pyd -> MLIR.dll -> LLVM.dll"),
        ({"triton/_C/MLIR.dll": Pe(["visit"])}, "symbol-not-found", "walk"),
        ({"triton/_C/LLVM.dll": Pe(["parse"], cpu="x86")}, "wrong-architecture", "LLVM.dll"),
    ],
)
@pytest.mark.story("D5")
def test_the_fault_is_named_with_a_remedy_for_the_publisher(check_triton, changes, code, words):
    report = check_triton(changes)
    assert report.codes == [f"error {code}"] and words in report.first
    assert report.findings[0]["remedies"] and "pip" not in str(report.findings[0]["remedies"])


def test_the_stable_abi_tag_over_an_extension_for_one_python(check_triton):
    assert check_triton({}, "--python", "3.10", tags="cp38-abi3-win_amd64").codes == ["error python-abi"]
    assert check_triton({CORE: Pe(python_dll="python3.dll")}, tags="cp38-abi3-win_amd64").codes == []


def test_a_gpu_that_its_gpu_code_does_not_serve(check_triton):
    kernels = {"triton/_C/LLVM.dll": Pe(["parse"], gpu_code=fat_binary("sm_75", "sm_86"))}
    assert check_triton(kernels, "--gpu", "8.9").codes == []
    report = check_triton(kernels, "--gpu", "6.1")
    assert report.codes == ["error gpu-arch-unsupported"] and "sm_75 sm_86" in report.first
