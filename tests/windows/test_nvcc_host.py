"""nvcc against the Visual Studio that is installed."""

import pytest

from windows_tree import WindowsPython, write

STUDIO = "Program Files/Microsoft Visual Studio/2022/Community"


def install_toolkit(drive, version: str, first_refused: int) -> None:
    folder = drive.root / f"Program Files/NVIDIA GPU Computing Toolkit/CUDA/v{version}"
    write(folder / "bin/nvcc.exe", "")
    write(folder / "version.txt", f"CUDA Version {version}.0\r\n")
    test = f"#if _MSC_VER < 1910 || _MSC_VER >= {first_refused}\r\n#error -- not this Visual Studio\r\n#endif"
    write(folder / "include/crt/host_config.h", f"#if defined(_WIN32)\r\n{test}\r\n#endif\r\n")


def install_toolset(drive, version: str) -> str:
    folder = f"{STUDIO}/VC/Tools/MSVC/{version}/bin/Hostx64/x64"
    write(drive.root / folder / "cl.exe", "")
    (drive.root / STUDIO / "Common7").mkdir(exist_ok=True)
    return f"/{folder}"


@pytest.fixture
def python(drive) -> WindowsPython:
    install_toolkit(drive, "9.2", 1914)
    install_toolkit(drive, "12.1", 1940)
    return WindowsPython(drive.root / "Python")


def test_the_newest_toolset_is_judged_by_the_newest_toolkit(drive, python):
    assert drive.check(python.prefix).codes == []
    install_toolset(drive, "14.39.33519")
    assert drive.check(python.prefix).codes == []
    install_toolset(drive, "14.40.33807")
    report = drive.check(python.prefix)
    assert report.codes == ["warning host-compiler-unsupported"]
    assert "CUDA 12.1" in report.first and "refuses MSVC 14.40.33807" in report.first
    assert "-vcvars_ver=14.39" in report.first


def test_a_chosen_toolset_counts_instead(drive, python):
    older = install_toolset(drive, "14.39.33519")
    install_toolset(drive, "14.44.35207")
    assert drive.check(python.prefix, PATH=older).codes == []
    assert drive.check(python.prefix, NVCC_PREPEND_FLAGS=f'-ccbin "C:{older}"').codes == []


def test_it_is_an_error_for_a_package_that_calls_nvcc(drive, python):
    install_toolset(drive, "14.44.35207")
    python.install("pycuda", {"pycuda/__init__.py": ""}, "2024.1")
    report = drive.check(python.prefix)
    assert "error host-compiler-unsupported" in report.codes and "Visual Studio Installer" in report.first
