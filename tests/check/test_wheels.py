"""`check WHEEL` on wheels for Linux, and on files that are no good as wheels."""

import platform
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from recipes.folders import cache_root
from wheel_packing import pack
from workshop import STACKMEND, Venv, check, library, run

CPU = platform.machine()
CALLS_LEAF = "int leaf(void); int use(void) { return leaf(); }"


def python_tags(venv: Venv) -> str:
    tag = venv.site.parent.name.replace("python", "cp").replace(".", "")
    return f"{tag}-{tag}"


def pack_app(venv: Venv, *requirements: str, tags: str = "", system: str = f"manylinux_2_36_{CPU}") -> Path:
    return pack(venv.site, f"app-1.0-{tags or python_tags(venv)}-{system}", *requirements)


def with_leaf(venv: Venv, source: str = CALLS_LEAF) -> Path:
    leaf = library(venv.site / "app.libs/libleaf.so.1", "int leaf(void) { return 1; }")
    venv.extension("app/core", source, leaf, "-Wl,-rpath,$ORIGIN/../app.libs")
    venv.write("app/__init__.py", "from . import core\n")
    return leaf


def test_its_own_libraries_are_judged_as_the_real_import_would(venv: Venv):
    leaf = with_leaf(venv, CALLS_LEAF + " double wave(double x) { return cos(x); }")
    assert check(pack_app(venv)).codes == [] and venv.imports("app")
    library(leaf, "int other(void) { return 1; }")
    assert check(pack_app(venv)).codes == ["error symbol-not-found"] and not venv.imports("app")
    leaf.unlink()
    report = check(pack_app(venv, "numpy"))
    assert report.codes == ["error library-not-found"] and "auditwheel repair" in report.first
    assert report.findings[0]["evidence"][0]["path"].endswith(".whl/app/__init__.py")
    assert check(pack_app(venv, "leaf-runtime")).codes == []
    assert check(pack_app(venv, system=f"linux_{CPU}")).codes == ["warning library-not-found"]


def test_tags_that_promise_more_than_the_contents(venv: Venv):
    with_leaf(venv, "#include <sys/random.h>\nint use(void) { return getrandom(0, 0, 0); }")
    other_cpu = "aarch64" if CPU == "x86_64" else "x86_64"
    for tags, system, code in (
        ("", f"manylinux2014_{CPU}", "os-too-old"),
        ("", f"manylinux_2_36_{other_cpu}", "wrong-architecture"),
        ("", "win_amd64", "wrong-architecture"),
        ("py3-none", "any", "wrong-architecture"),
        ("cp38-cp38", f"manylinux_2_36_{CPU}", "python-abi"),
        ("cp38-abi3", f"manylinux_2_36_{CPU}", "python-abi"),
    ):
        assert check(pack_app(venv, tags=tags, system=system)).codes == [f"error {code}"], (tags, system)
    assert check(pack_app(venv), "--os", "windows").codes == ["error no-wheel"]


def test_an_import_is_an_error_only_where_no_dependency_can_bring_it(venv: Venv):
    venv.write("app/__init__.py", "import yaml, sklearn.tree, json\n")

    def codes(*requirements: str) -> list[str]:
        return check(pack_app(venv, *requirements, tags="py3-none", system="any")).codes

    assert codes("PyYAML", "scikit-learn; os_name != 'java'") == []
    assert codes("PyYAML") == ["warning module-not-found"]
    assert codes() == ["error module-not-found"] * 2


def test_several_wheels_are_told_apart_and_nothing_is_unpacked(venv: Venv, tmp_path: Path):
    venv.write("app/__init__.py", "from . import gone\n")
    wheels = [pack_app(venv, system=system) for system in ("win_amd64", "macosx_11_0_universal2")]
    trace = tmp_path / "trace"
    done = run("/usr/bin/strace", "-f", "-e", "trace=%file", "-o", trace, STACKMEND, "check", *wheels)
    assert done.returncode == 1 and all(done.stdout.count(f"{each.name}: ") == 1 for each in wheels)
    assert "O_CREAT" not in trace.read_text() and "mkdir" not in trace.read_text()


def test_a_file_that_is_no_good_as_a_wheel_gets_the_reason(venv: Venv):
    venv.write("app/__init__.py", "x = 1\n" * 50)
    wheel = pack_app(venv, tags="py3-none", system="any")
    whole = wheel.read_bytes()

    def complaint(name: str, content: bytes) -> str:
        wheel.with_name(name).write_bytes(content)
        done = run(STACKMEND, "check", wheel.with_name(name))
        assert done.returncode == 2
        return done.stderr

    assert "cut short" in complaint(wheel.name, whole[:-30])
    assert "__init__.py does not unpack" in complaint(wheel.name, whole[:47] + b"\0\0\0" + whole[50:])
    assert "app-1.0-cp312" in complaint("app.whl", whole)
    renamed = wheel.with_name("app-2.0-py3-none-any.whl")
    renamed.write_bytes(whole)
    assert check(renamed).codes == ["error corrupt-file"]


# The second of each pair is a library that its imports need.
REAL_WHEELS = {
    "win_amd64": {"numpy==2.2.6": "openblas", "h5py==3.12.1": "hdf5.dll", "triton-windows": "libtriton.pyd"},
    "macosx_14_0_arm64": {"pillow==11.0.0": "libjpeg", "torchvision==0.20.1": "libpng"},
    "manylinux2014_aarch64": {"pyzmq==26.2.0": "libsodium", "scikit-learn==1.5.2": "libgomp"},
}
REAL_CASES = [(system, *each) for system, wheels in REAL_WHEELS.items() for each in wheels.items()]


@pytest.mark.parametrize(("system", "requirement", "needed"), REAL_CASES)
@pytest.mark.full
def test_a_real_wheel_has_no_error_until_a_library_is_left_out(system, requirement, needed, tmp_path):
    folder = cache_root() / "wheels" / system / requirement
    if not list(folder.glob("*.whl")):
        options = ["--no-deps", "--platform", system, "--python-version", "3.12", "--dest", folder]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, requirement], check=True)
    (wheel,) = folder.glob("*.whl")
    assert check(wheel).status == 0
    with zipfile.ZipFile(wheel) as whole, zipfile.ZipFile(tmp_path / wheel.name, "w") as copy:
        for name in whole.namelist():
            content = whole.read(name)
            if name.endswith("/RECORD"):
                content = b"\n".join(row for row in content.split(b"\n") if needed.encode() not in row)
            if needed not in name:
                copy.writestr(name, content)
    report = check(tmp_path / wheel.name)
    assert report.status == 1 and needed.removesuffix(".pyd") in report.first
