"""The runners that are compiled: for Debian's libtorch, for a binding over it, and for the CUDA toolkit."""

import shutil
import subprocess
from pathlib import Path

import pytest

from verify_support import Stack, assert_linear_model_is_right, evidence_of, stack_of

pytestmark = pytest.mark.full

BINDING = Path(__file__).parent / "ocaml_torch"


@pytest.fixture(scope="module")
def stubs(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("stubs")
    headers = subprocess.check_output(["ocamlfind", "ocamlc", "-where"], text=True).strip()
    compiler = ["c++", "-std=c++17", "-w", "-fPIC", f"-I{headers}", "-c", BINDING / "stubs.cxx"]
    subprocess.run(compiler, cwd=folder, check=True)
    subprocess.run(["ar", "rc", "libstubs.a", "stubs.o"], cwd=folder, check=True)
    return folder / "libstubs.a"


def switch_with_binding(switch: Path, stubs: Path, version: str, edit: tuple[str, str] = ("", "")) -> Stack:
    folder = shutil.copytree(BINDING, switch / "lib/torch")
    shutil.copy(stubs, folder)
    source = (folder / "torch.ml").read_text()
    assert edit[0] in source
    (folder / "torch.ml").write_text(source.replace(*edit))
    (folder / "META").write_text(f'version = "{version}"\narchive(native) = "torch.cmxa"\n')
    archive = ["ocamlfind", "ocamlopt", "-a", "-o", "torch.cmxa", "torch_core.ml", "torch.ml"]
    libraries = "-lstubs -ltorch_cpu -lc10 -lglog -lstdc++"
    subprocess.run([*archive, "-cclib", libraries], cwd=folder, check=True)
    return Stack(switch)


def test_a_right_binding_passes(tmp_path: Path, stubs: Path):
    verdict = switch_with_binding(tmp_path, stubs, "v0.17.0").verify()
    verdict.assert_healthy()
    names = verdict.checks("ocaml-torch").keys()
    assert {"argmax dim=none", "argmin dim=1", "gradient of conv2d", "training on generated data"} <= names


@pytest.mark.parametrize("version", ["v0.16.0", "dev"])
@pytest.mark.story("B6")
def test_the_inverted_flag_is_found_with_and_without_a_dimension(tmp_path: Path, stubs: Path, version: str):
    inverted = ("Some dim -> [ dim; 0 ] | None -> [ 0; 1 ]", "Some dim -> [ dim; 1 ] | None -> [ 0; 0 ]")
    verdict = switch_with_binding(tmp_path, stubs, version, inverted).verify()
    assert [(each["code"], each["subject"]) for each in verdict.errors] == [
        ("wrong-result", "argmax"),
        ("wrong-result", "argmin"),
    ]
    assert {"argmax dim=none", "argmax dim=1"} <= set(verdict.failed)
    assert "that is the right answer to argmax dim=0" in evidence_of(verdict.errors[0])
    assert ("v0.17.0" in str(verdict.errors[0]["remedies"])) == (version == "v0.16.0")


def test_a_binding_with_another_interface_is_not_tested(tmp_path: Path, stubs: Path):
    verdict = switch_with_binding(tmp_path, stubs, "0.10", ("let amax", "let other")).verify()
    assert (verdict.status, verdict.document["checks"]) == (3, [])
    assert "its interface is not" in verdict.document["unknown"][0]["why"]


@pytest.mark.story("B7")
def test_debians_libtorch_trains_the_linear_model(mnist: Path):
    verdict = Stack("/usr").verify("--framework", "libtorch", "--mnist", mnist)
    assert_linear_model_is_right(verdict, "libtorch")
    assert len(verdict.checks("libtorch")) > 60


@pytest.mark.parametrize("environment", ["torch-cuda", "torch-2.2-cuda-12.1"])
def test_the_libtorch_in_a_wheel_is_built_against_with_its_own_abi(environment: str):
    """The older wheel has the old std::string."""
    verdict = stack_of(environment).verify("--framework", "libtorch")
    verdict.assert_healthy()
    assert len(verdict.checks("libtorch")) > 60


def test_a_missing_compiler_is_named():
    verdict = Stack("/usr", {"CXX": "no-such-compiler"}).verify("--framework", "libtorch")
    assert verdict.only_error["code"] == "compiler-missing"


@pytest.fixture
def toolkit() -> Stack:
    found = shutil.which("nvcc")
    if found is None:
        pytest.skip("needs a CUDA 13 toolkit, and its nvcc on PATH")
    return Stack(Path(found).parents[1])


def test_the_cuda_program_compiles_and_links(toolkit: Stack):
    verdict = toolkit.verify("--gpu", "H100")
    verdict.assert_healthy()
    assert list(verdict.checks("nvcc")) == ["compile and link for sm_90"]
    assert verdict.checks("nvcc", "cuda") == {} and verdict.why_untested("nvcc", "cuda")


def test_a_toolkit_that_has_dropped_the_gpu_fails(toolkit: Stack):
    verdict = toolkit.verify("--gpu", "GTX 1080 Ti")
    assert verdict.failed == ["compile and link for sm_61"] and "61" in verdict.only_error["summary"]
