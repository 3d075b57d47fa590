"""Python's layouts on Windows, and how packages steer the search for their DLLs."""

import zipfile

import pytest

from pe_writer import Pe
from windows_tree import WindowsPython, write
from workshop import check

LEAF = Pe(["leaf"])


@pytest.fixture
def python(drive) -> WindowsPython:
    return WindowsPython(drive.root / "Program Files/パイソン")


@pytest.mark.parametrize(("version", "codes"), [("37", []), ("38", ["error library-not-found"])])
def test_path_counts_only_before_3_8(drive, version, codes):
    python = WindowsPython(drive.root / "Python", version)
    python.install_user_of("leaf.dll")
    write(drive.root / "tools/leaf.dll", LEAF)
    report = drive.check(python.prefix, PATH=r"C:\Windows;C:\tools")
    assert report.codes == codes and (not codes or "add_dll_directory" in report.first)


@pytest.mark.parametrize(("version", "codes"), [("37", []), ("312", ["error library-not-found"])])
def test_so_does_a_packages_edit_of_path(drive, version, codes):
    python = WindowsPython(drive.root / "Python", version)
    edit = "os.environ['PATH'] = os.path.join(here, 'bin') + os.pathsep + os.environ['PATH']"
    python.install_user_of("leaf.dll", code=edit)
    write(python.site / "app/bin/leaf.dll", LEAF)
    assert drive.check(python.prefix).codes == codes


@pytest.mark.parametrize(
    ("code", "codes"),
    [
        ("os.add_dll_directory(os.path.join(here, os.pardir, 'App.libs'))", []),
        ("def patch():\n    os.add_dll_directory(here + '/../app.libs')\npatch()", []),
        ("for each in compute():\n    os.add_dll_directory(each)", []),
        ("ctypes.WinDLL(os.path.join(here, '..', 'app.libs', 'leaf.dll'))", []),
        ("os.add_dll_directory(here)", ["error library-not-found"]),
        ("", ["error library-not-found"]),
    ],
)
def test_a_folder_of_dlls_must_be_added(drive, python, code, codes):
    python.install("libs", {"app.libs/leaf.dll": LEAF})
    python.install_user_of("leaf.dll", code=code)
    assert drive.check(python.prefix).codes == codes


def test_a_replaced_dll_is_the_cause_of_the_symbols_that_it_lacks(drive, python):
    python.install("libs", {"app/leaf.dll": Pe([f"leaf{number or ''}" for number in range(200)])})
    python.install_user_of("leaf.dll")
    Pe(["unrelated"]).write(python.site / "app/other.dll").replace(python.site / "app/leaf.dll")
    report = drive.check(python.prefix)
    assert report.codes == ["error corrupt-file"]
    assert "replaced by other.dll" in report.first and "`import app` fails" in report.first
    assert "reinstall libs" in report.first


def test_the_first_dll_of_a_name_serves_all(drive, python):
    for name, exports in (("early", ["old"]), ("late", ["old", "new"])):
        extension = Pe(imports={"shared.dll": exports})
        files = {"__init__.py": "from . import core\n", "core.pyd": extension, "shared.dll": Pe(exports)}
        python.install(name, {f"{name}/{path}": content for path, content in files.items()})
    assert drive.check(python.prefix, "--import", "late", "--import", "early").codes == []
    report = drive.check(python.prefix, "--import", "early", "--import", "late")
    assert report.codes == ["error library-shadowed"] and "import late first" in report.first


def test_conda_searches_its_library_bin(drive, python):
    python.install_user_of("leaf.dll")
    python.install_with_conda("libleaf", {"Library/bin/leaf.dll": LEAF})
    assert drive.check(python.prefix).codes == []
    (python.prefix / "Library/bin/leaf.dll").unlink()
    write(drive.root / "tools/leaf.dll", LEAF)
    report = drive.check(python.prefix, PATH=r"C:\Windows;C:\tools")
    assert report.codes == ["error library-not-found"] and "gone from libleaf" in report.first


def test_a_conda_prefix_that_was_made_on_linux(python):
    python.install("app", {"app/__init__.py": "import pure\n"})
    python.install_with_conda("pure", {"lib/python3.12/site-packages/pure.py": ""})
    report = check(python.prefix)
    assert report.codes == ["warning env-path-invalid"] and "another system" in report.first


def test_a_binary_that_conda_rewrote_is_an_error_only_where_it_must_load(python):
    rewritten = {"DLLs/_tkinter.pyd": b"MZ" + bytes(600) + bytes(python.prefix)}
    python.install_with_conda("python", rewritten, sha256="1", sha256_in_prefix="2")
    python.install("app", {"app/__init__.py": "", "app/window.py": "import _tkinter\n"})
    report = check(python.prefix)
    assert report.codes == ["warning corrupt-file"] and "--relocate-prefix" in report.first
    assert check(python.prefix, "--import", "app.window").codes == ["error corrupt-file"]


def test_a_venv_and_its_base(drive, python):
    venv = drive.root / "Users/me/.venv"
    write(venv / "Scripts/python.exe", Pe())
    write(venv / "pyvenv.cfg", "home = C:\\Program Files\\パイソン\r\nversion = 3.12.4\r\n")
    python.install_user_of("leaf.dll", site=venv / "Lib/site-packages")
    assert drive.check(venv).codes == check(venv).codes == ["error library-not-found"]
    write(venv / "Lib/site-packages/app/leaf.dll", LEAF)
    assert drive.check(r"C:\Users\me\.venv\Scripts\python.exe").codes == check(venv).codes == []
    python.prefix.rename(drive.root / "moved")
    assert drive.check(venv).codes == ["error env-path-invalid"]


def test_an_embedded_python_needs_import_site(drive, python):
    (python.prefix / "Lib/os.py").unlink()
    with zipfile.ZipFile(python.prefix / "python312.zip", "w") as archive:
        archive.writestr("os.pyc", "")
    python.install("app", {"app/__init__.py": "import os, sys\n"})
    write(python.prefix / "python312._pth", "python312.zip\r\n.\r\n#import site\r\n")
    report = drive.check(python.prefix)
    assert report.codes == ["error env-path-invalid"] and "import site" in report.first
    write(python.prefix / "python312._pth", "python312.zip\r\n.\r\nimport site\r\n")
    assert drive.check(python.prefix, "--import", "app").codes == []


@pytest.mark.parametrize(
    ("name", "extension", "code"),
    [
        ("core.cp311-win_amd64.pyd", Pe(python_dll="python311.dll"), "python-abi"),
        ("core.pyd", Pe(python_dll="python311.dll"), "python-abi"),
        ("core.cp312-win32.pyd", Pe(cpu="x86"), "wrong-architecture"),
        ("core.pyd", Pe(cpu="arm64"), "wrong-architecture"),
        ("core.cpython-312-x86_64-linux-gnu.so", b"\x7fELF", "wrong-architecture"),
        ("core.pyd", Pe(imports={"python312.dll": ["PyModuleDef_Init", "PyFuture_New"]}), "python-abi"),
    ],
)
def test_an_extension_for_another_python(drive, python, name, extension, code):
    python.install("app", {"app/__init__.py": "from . import core\n", f"app/{name}": extension})
    assert drive.check(python.prefix).codes == [f"error {code}"]


class TestStoryD5:
    """A Triton that was built by hand and installed into WinPython 3.10."""

    START = "from ._C.libtriton import ir\n"

    def report(self, drive, files: dict):
        python = WindowsPython(drive.root / "WPy64-310111/python-3.10.11.amd64", "310")
        python.install("triton", {"triton/__init__.py": self.START, **files})
        return drive.check(r"C:\WPy64-310111")

    def extension(self, **imports: list[str]) -> Pe:
        return Pe(imports={f"{name}.dll": each for name, each in imports.items()}, python_dll="python310.dll")

    def test_a_whole_build(self, drive):
        assert self.report(drive, {"triton/_C/libtriton.pyd": self.extension()}).codes == []

    @pytest.mark.parametrize("name", ["libtriton.dll", "libtriton.so"])
    def test_an_extension_under_a_name_that_python_ignores(self, drive, name):
        built = self.extension().write(drive.root / "libtriton.pyd").read_bytes()
        report = self.report(drive, {f"triton/_C/{name}": built})
        assert (
            report.status == 1 and name in report.findings[0]["summary"] and "libtriton.pyd" in report.first
        )

    def test_an_extension_that_is_gone_from_beside_its_stubs(self, drive):
        python = WindowsPython(drive.root / "Python")
        files = {
            "__init__.py": "from ._C.libtriton.ir import x\n",
            "_C/libtriton/ir.pyi": "",
            "_C/libtriton.pyd": Pe(),
        }
        python.install("triton", {f"triton/{name}": content for name, content in files.items()})
        (python.site / "triton/_C/libtriton.pyd").unlink()
        report = drive.check(python.prefix)
        assert report.codes == ["error module-not-found"] and "_C.libtriton is gone" in report.first

    def test_a_missing_module(self, drive):
        report = self.report(drive, {"triton/__init__.py": "from .runtime import jit\n"})
        assert report.codes == ["error module-not-found"] and "triton.runtime" in report.first

    def test_a_missing_dll_and_a_missing_export(self, drive):
        files = {"libtriton.pyd": self.extension(zlib1=["crc32"], MLIR=["walk"]), "MLIR.dll": Pe(["other"])}
        report = self.report(drive, {f"triton/_C/{name}": pe for name, pe in files.items()})
        assert report.codes == ["error library-not-found", "error symbol-not-found"]


def test_a_dll_that_was_replaced_by_another(drive, python):
    python.install("app", {"app/__init__.py": "", "app/engine.dll": LEAF})
    write(python.site / "app/engine.dll", Pe([f"more{number}" for number in range(99)]))
    assert drive.check(python.prefix).codes == []
    write(python.site / "app/other.dll", Pe([f"more{number}" for number in range(99)])).rename(
        python.site / "app/engine.dll"
    )
    report = drive.check(python.prefix)
    assert (
        report.codes == ["error corrupt-file"]
        and "engine.dll (app 1.0) was replaced by other.dll" in report.first
    )


def test_a_wheels_openmp_beside_condas_mkl(drive, python):
    runtime = Pe(["__kmpc_fork_call"])
    python.install_user_of("libiomp5md.dll", "__kmpc_fork_call", code="ctypes.CDLL('mkl_rt.2.dll')")
    python.install_with_conda(
        "mkl", {"Library/bin/mkl_rt.2.dll": LEAF, "Library/bin/libiomp5md.dll": runtime}
    )
    assert drive.check(python.prefix).codes == []
    write(python.site / "app/libiomp5md.dll", runtime)
    assert drive.check(python.prefix).codes == ["warning duplicate-runtime"]


def test_dlls_that_pip_moved_into_its_target_folder(python):
    python.install("mkl", {"../../Library/bin/leaf.dll": LEAF})
    python.install_user_of("leaf.dll", code="os.add_dll_directory(compute())")
    assert check(python.prefix).codes == []
    (python.prefix / "Library").rename(python.site / "Library")
    assert check(python.site, "--os", "windows", "--python", "3.12").codes == []
