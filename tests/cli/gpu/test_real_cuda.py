"""Real toolkits and wheels. These need micromamba on PATH, and some need nvcc."""

import functools
import importlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

from gpu_support import REPOSITORY, errors, finding, report

pytestmark = pytest.mark.full

GPUS = (
    "GTX 1080 Ti",
    "V100",
    "T4",
    "A100",
    "RTX 3090",
    "RTX 4090",
    "H100",
    "B200",
    "B300",
    "RTX 5090",
    "DGX Spark",
)
# What NVIDIA's programming guide says each choice of targets runs on.
RUNS_ON = {
    "arch=compute_75,code=sm_75": {"T4"},
    "arch=compute_80,code=sm_80": {"A100", "RTX 3090", "RTX 4090"},
    "arch=compute_86,code=sm_86": {"RTX 3090", "RTX 4090"},
    "arch=compute_86,code=compute_86": set(GPUS[4:]),
    "arch=compute_90a,code=[sm_90a,compute_90a]": {"H100"},
    "arch=compute_100a,code=sm_100a": {"B200"},
    "arch=compute_100f,code=[sm_100f,compute_100f]": {"B200", "B300"},
    "arch=compute_75,code=sm_75 arch=compute_120,code=sm_120": {"T4", "RTX 5090", "DGX Spark"},
}
GPU_CODES = ("driver-", "gpu-", "cudnn-", "toolkit-", "cpu-only-", "host-compiler-")
PLANS = (
    ("torch torchvision", "RTX 5090", "580.95.05"),
    ("torch==2.2.2 torchvision", "GTX 1080 Ti", "535.104.05"),
    ("jax", "GTX 1080 Ti", "570.86"),
    ("tensorflow", "RTX 4090", "550.54.14"),
    ("onnxruntime-gpu", "T4", "570.86"),
    ("cupy==14.2.0", "A100", "535.104.05"),
)


def output_of(*command: object) -> str:
    """uv lies beside the Python that runs the tests."""
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    return subprocess.check_output([str(each) for each in command], env=variables, text=True)


@functools.cache
def cuobjdump() -> Path:
    prefix = REPOSITORY / "build/cuobjdump"
    if not (prefix / "bin/cuobjdump").exists():
        output_of(
            "micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "--no-deps", "cuda-cuobjdump"
        )
    return prefix / "bin/cuobjdump"


@pytest.fixture
def nvcc() -> Path:
    found = shutil.which("nvcc")
    if found is None:
        pytest.skip("needs the CUDA 13 toolkit with cuDNN, and its nvcc on PATH")
    return Path(found)


def targets_by_stackmend(path: Path) -> set[str]:
    """Nothing runs on the first CUDA GPU, so the finding lists every target."""
    unsupported = finding(report("check", path, "--gpu", "1.0", "--driver", "340"), "gpu-arch-unsupported")
    (own,) = [each for each in unsupported["evidence"] if each.get("path") == str(path)]
    return set(re.findall(r"(?:sm|compute)_\w+", own["text"]))


def targets_by_cuobjdump(path: Path) -> set[str]:
    listing = output_of(cuobjdump(), "--list-elf", "--list-ptx", path)
    found = re.findall(r"sm_(\d+[af]?)\.(cubin|ptx)", listing)
    return {f"{'sm' if kind == 'cubin' else 'compute'}_{number}" for number, kind in found}


def assert_agrees_with_cuobjdump(path: Path) -> None:
    # Its list leaves the `f` of family targets out.
    ours, theirs = (
        {each.removesuffix("f") for each in read(path)}
        for read in (targets_by_stackmend, targets_by_cuobjdump)
    )
    assert ours == theirs != set()


@pytest.fixture
def environment(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Path]:
    # These wheels take 15 GB, and no other test wants them.
    monkeypatch.setenv("UV_NO_CACHE", "1")
    output_of("uv", "venv", "--quiet", "--python", sys.executable, tmp_path / "env")
    yield tmp_path / "env"
    shutil.rmtree(tmp_path / "env")


@pytest.mark.parametrize("targets", RUNS_ON)
def test_a_library_built_by_nvcc_gets_the_right_verdict_for_each_gpu(
    targets: str, nvcc: Path, tmp_path: Path
) -> None:
    source, built = tmp_path / "kernel.cu", tmp_path / "libkernel.so"
    source.write_text("__global__ void fill(int* x) { *x = 1; }\nvoid run(int* x) { fill<<<1, 1>>>(x); }\n")
    output_of(
        nvcc,
        "-shared",
        "-Xcompiler=-fPIC",
        *(f"-gencode={each}" for each in targets.split()),
        source,
        "-o",
        built,
    )
    verdicts = {gpu: errors(report("check", built, "--gpu", gpu, "--driver", "580.95")) for gpu in GPUS}
    assert verdicts == {gpu: [] if gpu in RUNS_ON[targets] else ["gpu-arch-unsupported"] for gpu in GPUS}
    assert "driver-too-old" in errors(
        report("check", built, "--gpu", min(RUNS_ON[targets]), "--driver", "575.51")
    )


def test_the_toolkit_is_read_from_compressed_cubins(nvcc: Path, tmp_path: Path) -> None:
    source, built = tmp_path / "kernel.cu", tmp_path / "libkernel.so"
    source.write_text("__global__ void fill(int* x) { *x = 1; }\nvoid run(int* x) { fill<<<1, 1>>>(x); }\n")
    options = ("-shared", "-Xcompiler=-fPIC", "-Xfatbin=-compress-all", "-gencode=arch=compute_80,code=sm_80")
    output_of(nvcc, *options, source, "-o", built)
    assert b"compilation tools, release" not in built.read_bytes()
    assert errors(report("check", built, "--gpu", "A100", "--driver", "575.51")) == ["driver-too-old"]


@pytest.mark.parametrize(
    "name", ["cublas", "cublasLt", "cudnn_ops", "cudnn_cnn", "cudnn_engines_precompiled"]
)
def test_the_toolkits_libraries_agree_with_cuobjdump(name: str, nvcc: Path) -> None:
    assert_agrees_with_cuobjdump((nvcc.parents[1] / f"lib64/lib{name}.so").resolve())


@pytest.mark.parametrize(
    ("wheel", "file"),
    [
        ("torch==2.16.0", "libtorch_cuda.so"),
        ("cupy-cuda12x==13.6.0", "thrust.*.so"),
        ("jax-cuda12-pjrt==0.10.2", "xla_cuda_plugin.so"),
    ],
)
def test_wheels_agree_with_cuobjdump(wheel: str, file: str, environment: Path) -> None:
    output_of(
        "uv",
        "pip",
        "install",
        "--quiet",
        "--python",
        environment,
        "--no-deps",
        "--target",
        environment / "x",
        wheel,
    )
    assert_agrees_with_cuobjdump(next((environment / "x").rglob(file)))


@pytest.mark.parametrize(("wishes", "gpu", "driver"), PLANS, ids=lambda value: value.split()[0])
def test_an_installed_plan_passes_check(wishes: str, gpu: str, driver: str, environment: Path) -> None:
    machine = ("--gpu", gpu, "--driver", driver)
    for command in report("plan", *wishes.split(), "--env", environment, *machine)["commands"]:
        output_of(*command)
    result = report("check", environment, *machine)
    assert errors(result) == []
    assert any(line.startswith("GPU code for") for line in result["examined"])
    assert "gpu-arch-unsupported" in errors(
        report("check", environment, "--gpu", "GTX 680", "--driver", "470")
    )


def corpus_environment(name: str) -> Path:
    sys.path.append(str(REPOSITORY / "tests/environments"))
    (case,) = [each for each in importlib.import_module("cases").ALL_CASES if each.name == name]
    case.recipe.build()
    return Path(case.recipe.folders.env)


@pytest.mark.parametrize("name", ["torch-cuda", "torch-2.2-cuda-12.1"])
def test_torch_names_the_same_architectures_itself(name: str) -> None:
    folder = corpus_environment(name)
    flags = output_of(folder / "bin/python", "-c", "import torch; print(torch._C._cuda_getArchFlags())")
    ours = targets_by_stackmend(next(folder.glob("lib/*/site-packages/torch/lib/libtorch_cuda.so")))
    # It leaves out the few files that are compiled for one generation alone.
    assert {each for each in ours if each[-1].isdigit()} - {"sm_89"} == set(flags.split())


@pytest.mark.parametrize(("name", "cupy"), [("story-a", "8.5.0"), ("story-a-mended", "7.8.0")])
@pytest.mark.story("A2")
def test_the_toolkit_and_cudnn_under_chainer_are_said_to_fit(name: str, cupy: str) -> None:
    folder = corpus_environment(name)
    toolkit = folder.parent / "base-cuda-11.0"
    result = report(
        "check", folder, "--gpu", "RTX 2080", "--driver", "450.51", LD_LIBRARY_PATH=toolkit / "lib"
    )
    assert not [each for each in result["findings"] if each["code"].startswith(GPU_CODES)]
    assert f"CUDA 11.0 in {toolkit} fits cupy-cuda110 {cupy}" in result["examined"]
    assert f"cuDNN 8.0.5 in {toolkit}/lib fits cupy-cuda110 {cupy}" in result["examined"]


@pytest.mark.story("B1")
def test_the_libtorch_for_apple_silicon_is_whole(tmp_path: Path) -> None:
    fetch = report("plan", "ocaml-torch", "--os", "macos", "--arch", "arm64", "--ocaml", "4.14.1")[
        "commands"
    ][0]
    fetch[fetch.index("--target") + 1] = tmp_path
    output_of(sys.executable, *fetch[1:])
    assert (tmp_path / "torch/include/torch/csrc/api/include/torch/torch.h").is_file()
    for name in ("c10", "torch", "torch_cpu"):
        # Mach-O's magic number, then the CPU type of arm64.
        assert (tmp_path / f"torch/lib/lib{name}.dylib").read_bytes()[:8].hex() == "cffaedfe0c000001"
