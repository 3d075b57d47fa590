"""ocaml-torch on Apple Silicon, and CUDA on a MacBook Pro of 2009."""

import pytest

from mac_workshop import QUARANTINE, Mac, bundle, calling, defining, dylib, libtorch, opam_switch, quarantine
from programs import STACKMEND
from reports import parse_report
from workshop import check, run

SWITCH = "/Users/me/.opam/4.14.1"
LIBTORCH = "/Users/me/libtorch"
CUDA = "/Developer/NVIDIA/CUDA-7.5"
SITE = "/usr/local/lib/python2.7/site-packages"
EL_CAPITAN = {"cpu": "x86_64", "minimum": "10.9", "sdk": "10.11"}


@pytest.mark.story("B2")
def test_b2_an_intel_libtorch_under_an_arm64_ocaml(mac):
    opam_switch(mac / SWITCH, libtorch(mac / LIBTORCH), f"{LIBTORCH}/lib")
    assert mac.check(SWITCH, LIBTORCH=LIBTORCH).codes == []
    libtorch(mac / LIBTORCH, cpu="x86_64")
    report = mac.check(SWITCH, LIBTORCH=LIBTORCH)
    assert report.codes == ["error wrong-architecture"]
    assert "is built for x86_64, and this is arm64 macOS" in report.first and "ocamlrun" in report.first


@pytest.mark.story("B2")
def test_b2_shows_before_the_stubs_are_built(mac):
    opam_switch(mac / SWITCH, [], "")
    libtorch(mac / f"{SWITCH}/lib/libtorch", cpu="x86_64")
    assert mac.check(SWITCH).codes == ["error wrong-architecture"]
    libtorch(mac / LIBTORCH)
    assert mac.check(SWITCH, LIBTORCH=LIBTORCH).codes == []


@pytest.mark.parametrize("form", ["attribute", "beside", "__MACOSX"])
@pytest.mark.story("B4")
def test_b4_three_libraries_in_quarantine_are_one_finding(tmp_path, form):
    libraries = libtorch(tmp_path / "libtorch")
    switch = opam_switch(tmp_path / "switch", libraries, tmp_path / "libtorch/lib")
    assert check(switch).codes == []
    for path in libraries:
        quarantine(path, form)
    for target in (switch, tmp_path / "libtorch", switch / "lib/stublibs/dlltorch_core_stubs.so"):
        report = check(target)
        assert report.codes == ["error blocked-by-os"]
        assert all(path.name in report.findings[0]["summary"] for path in libraries)
        (remedy,) = report.findings[0]["remedies"]
        assert remedy["commands"] == [["xattr", "-d", QUARANTINE, *sorted(map(str, libraries))]]
        assert not remedy["automatic"] and "from Safari" in report.first


@pytest.fixture
def macbook(mac) -> Mac:
    """OS X 10.11 with CUDA 7.5, cuDNN 4 and a Chainer that was built against both."""
    mac.set_version("10.11.4")
    mac.symlink("/usr/local/cuda", CUDA)
    mac.python("/usr/local", "2.7", **EL_CAPITAN)
    mac.write(f"{CUDA}/bin/nvcc")
    mac.write(f"{CUDA}/include/cudnn.h", cudnn_header(4))
    runtime = dylib(mac / f"{CUDA}/lib/libcudart.7.5.dylib", defining("cudaMalloc"), **EL_CAPITAN)
    cudnn = dylib(mac / f"{CUDA}/lib/libcudnn.4.dylib", defining("cudnnCreate"), **EL_CAPITAN)
    mac.symlink(f"{CUDA}/lib/libcudnn.dylib", cudnn.name)
    for name, symbol, needed in [("cublas", "cudaMalloc", runtime), ("cudnn", "cudnnCreate", cudnn)]:
        source = calling(symbol, f"init{name}")
        bundle(mac / f"{SITE}/cupy/cuda/{name}.so", source, needed, "-rpath", f"{CUDA}/lib", **EL_CAPITAN)
    mac.write(f"{SITE}/cupy/__init__.py", "import cupy.cuda.cublas\n")
    mac.write(f"{SITE}/cupy/cuda/__init__.py")
    mac.write(f"{SITE}/chainer-1.8.0.dist-info/METADATA", "Name: chainer\nVersion: 1.8.0\n")
    mac.write(f"{SITE}/chainer-1.8.0.dist-info/RECORD", "cupy/__init__.py,,\ncupy/cuda/cublas.so,,\n")
    assert mac.check("/usr/local").codes == []
    return mac


def cudnn_header(major: int) -> str:
    return f"#define CUDNN_MAJOR {major}\n#define CUDNN_MINOR 0\n#define CUDNN_PATCHLEVEL 7\n"


@pytest.mark.story("C3")
def test_c3_each_slip_in_the_profile_has_its_line_and_likely_spelling(macbook):
    macbook.write("/Users/me/.bashrc")
    macbook.write(
        "/Users/me/.bash_profile",
        "source ‾/.bashrc\n"
        "export LD_LIBRARY_PATH=/usr/local/cud/lib\n"
        "export DYLD_LIBRARY_PATH=/usr/local/cuda/lib:$LD_LIBRARY_PATH\n",
    )
    findings = macbook.check("/usr/local").findings
    assert {each["code"] for each in findings} == {"env-path-invalid"}
    assert {
        (first["path"], first["line"], first["text"]) for first in (each["evidence"][0] for each in findings)
    } == {
        ("/Users/me/.bash_profile", 1, "probably meant ~/.bashrc"),
        ("/Users/me/.bash_profile", 2, "probably meant /usr/local/cuda/lib"),
        ("/Users/me/.bash_profile", 3, "probably meant $DYLD_LIBRARY_PATH"),
    }


@pytest.mark.story("C10")
def test_c10_a_link_to_another_cudnn_than_the_headers(macbook):
    dylib(macbook / f"{CUDA}/lib/libcudnn.5.dylib", defining("cudnnCreate"), **EL_CAPITAN)
    (macbook / f"{CUDA}/lib/libcudnn.dylib").unlink()
    macbook.symlink(f"{CUDA}/lib/libcudnn.dylib", "libcudnn.5.dylib")
    (macbook / f"{SITE}/cupy/cuda/cudnn.so").unlink()
    report = macbook.check("/usr/local")
    assert report.codes == ["error cudnn-mismatch"]
    assert "header is cuDNN 4.0.7, and libcudnn.dylib leads to cuDNN 5" in report.first
    assert "chainer 1.8.0 was built without cuDNN" in report.first


@pytest.mark.story("C10")
def test_c10_a_library_under_another_versions_name_is_known_by_its_install_name(macbook):
    renamed = macbook / f"{CUDA}/lib/libcudnn.4.dylib"
    dylib(renamed, defining("cudnnCreate"), name="@rpath/libcudnn.5.dylib", **EL_CAPITAN)
    report = macbook.check("/usr/local")
    assert report.codes == ["error cudnn-mismatch"] and "libcudnn.4.dylib is really cuDNN 5" in report.first


@pytest.mark.story("C10")
def test_c10_a_sound_cudnn_that_came_after_the_build(macbook):
    (macbook / f"{SITE}/cupy/cuda/cudnn.so").unlink()
    assert [each["summary"] for each in macbook.check("/usr/local").findings] == [
        "chainer 1.8.0 was built without cuDNN"
    ]


@pytest.mark.story("C1")
def test_c1_check_puts_a_gpu_that_the_toolkit_dropped_first(macbook):
    assert macbook.check("/usr/local", "--gpu", "3.0").codes == []
    (macbook / f"{SITE}/cupy/cuda/cudnn.so").unlink()
    report = macbook.check("/usr/local", "--gpu", "GeForce 9400M")
    assert report.codes[0] == "error gpu-arch-unsupported" and len(report.codes) == 2
    assert "CUDA 7.5" in report.first and "use the CPU, or CUDA 6.5" in report.first


def plan_on(mac: Mac, *words: str) -> dict:
    return parse_report(run(STACKMEND, "plan", "--json", "--root", mac.root, *words).stdout)


@pytest.mark.story("B1")
def test_b1_a_named_switch_gives_the_plan_its_ocaml_and_its_cpu(mac):
    opam_switch(mac / SWITCH, [], "")
    mac.write(f"{SWITCH}/lib/ocaml/VERSION", "4.14.1\n")
    mac.write(f"{SWITCH}/lib/ocaml/Makefile.config", "# Generated by configure\nARCH=arm64\nMODEL=default\n")
    plan = plan_on(mac, "ocaml-torch", "--env", SWITCH)
    assert [each["version"] for each in plan["packages"]] == ["v0.16.0", "1.13.1"]
    assert "macosx_11_0_arm64" in plan["commands"][0]


def test_a_macs_python_gives_the_plan_its_cpu(mac):
    mac.python("/opt/python")
    assert "macos 14.5 arm64" in plan_on(mac, "torch", "--env", "/opt/python")["targets"][0]
