"""`check` on the GPU builds of made-up Python packages."""

from pathlib import Path

import pytest

from gpu_support import (
    Document,
    cudnn_header,
    errors,
    fat_binary,
    finding,
    install,
    library,
    report,
    run,
    venv,
    write,
)

LOADS = "import ctypes, os\nctypes.CDLL(os.path.join(os.path.dirname(__file__), 'libkernels.so'))\n"


@pytest.fixture
def site(tmp_path: Path) -> Path:
    return venv(tmp_path / "env")


def check(site: Path, gpu: str, *options: str, **variables: object) -> Document:
    return report("check", site.parents[2], "--gpu", gpu, "--driver", "570.86", *options, **variables)


def install_torch(site: Path, *needed: Path, runpath: str = "") -> None:
    library(
        site / "torch/libkernels.so", *needed, code=fat_binary("sm_70", "sm_80", "sm_120"), runpath=runpath
    )
    install(
        site,
        "torch",
        "2.8.0",
        {"torch/__init__.py": LOADS, "torch/version.py": "cuda: Optional[str] = '12.8'\n"},
    )


def install_cudnn(prefix: Path, version: str, *targets: str) -> Path:
    library(prefix / "lib/libcudnn_ops.so.9", code=fat_binary(*targets))
    write(prefix, {"include/cudnn_version.h": cudnn_header(version)})
    return library(prefix / "lib/libcudnn.so.9", runpath="$ORIGIN")


def test_an_unsupported_gpu_gets_the_commands_for_a_build_that_fits(site: Path) -> None:
    install_torch(site)
    unsupported = finding(check(site, "GTX 1080 Ti"), "gpu-arch-unsupported")
    assert (unsupported["severity"], unsupported["confidence"]) == ("error", "proven")
    assert unsupported["remedies"][0]["commands"][0][-1] == "torch==2.8.0+cu126"
    assert errors(check(site, "RTX 5090")) == []


def test_an_extension_is_an_error_unless_it_only_came_along(site: Path) -> None:
    library(site / "fast_attention/libkernels.so", code=fat_binary("sm_80", "sm_90"))
    install(site, "fast-attention", "2.0", {"fast_attention/__init__.py": LOADS})
    assert errors(check(site, "T4")) == ["gpu-arch-unsupported"]
    install(site, "server", "1.0", {}, requires="fast-attention")
    assert finding(check(site, "T4"), "gpu-arch-unsupported")["severity"] == "warning"
    assert errors(check(site, "T4", "--import", "fast_attention")) == ["gpu-arch-unsupported"]
    assert check(site, "T4", "--import", "server")["findings"] == []


def test_kernels_for_one_generation_beside_general_ones_are_no_fault(site: Path) -> None:
    library(site / "server/libhopper.so", code=fat_binary("sm_90"))
    library(site / "server/libkernels.so", code=fat_binary("sm_90") + fat_binary("sm_80"))
    install(site, "server", "1.0", {})
    assert check(site, "A100")["findings"] == []


def test_a_cpu_build_is_an_error_only_under_a_cuda_extension(site: Path) -> None:
    install(site, "torch", "2.8.0+cpu", {"torch/version.py": "cuda = None\nhip = None\n"})
    assert check(site, "none")["findings"] == check(site, "GeForce 9400M")["findings"] == []
    cpu_only = finding(check(site, "RTX 4090"), "cpu-only-build")
    assert cpu_only["severity"] == "warning"
    assert [command[3:] for command in cpu_only["remedies"][0]["commands"]] == [
        ["uninstall", "torch"],
        ["install", "torch==2.8.0"],
    ]
    library(site / "fast_attention/libkernels.so", code=fat_binary("sm_80"))
    install(site, "fast-attention", "2.0", {}, requires="torch")
    assert errors(check(site, "RTX 4090")) == ["cpu-only-build"]


def test_the_cudnn_that_is_loaded_counts_and_one_left_behind_does_not(site: Path, tmp_path: Path) -> None:
    own = install_cudnn(site / "nvidia/cudnn", "9.10.2", "sm_70")
    library(site / "nvidia/cu13/lib/libcublas.so.13", code=fat_binary("sm_75"))
    install(site, "nvidia", "1.0", {})
    install_torch(site, own, runpath=str(own.parent))
    assert errors(check(site, "V100")) == []
    newer = install_cudnn(tmp_path / "newer", "9.14.0", "sm_75")
    assert (
        "libcudnn_ops.so.9, which torch"
        in finding(check(site, "V100", LD_LIBRARY_PATH=newer.parent), "gpu-arch-unsupported")["summary"]
    )
    older = install_cudnn(tmp_path / "older", "9.1.0", "sm_70")
    assert (
        "needs cuDNN 9.10.2"
        in finding(check(site, "V100", LD_LIBRARY_PATH=older.parent), "cudnn-mismatch")["summary"]
    )


def test_parts_of_two_cudnns_in_one_process_are_found(site: Path, tmp_path: Path) -> None:
    own = install_cudnn(site / "nvidia/cudnn", "9.10.2", "sm_70")
    install_torch(site, own)
    write(site, {"torch/__init__.py": f"import ctypes\nctypes.CDLL('{own}')\n{LOADS}"})
    other = install_cudnn(tmp_path / "other", "9.1.0", "sm_70")
    mixed = finding(check(site, "V100", LD_LIBRARY_PATH=other.parent), "cudnn-mismatch")
    assert "gets libcudnn_ops.so.9 from cuDNN 9.1.0" in mixed["summary"]


def test_halves_of_two_cublases_in_one_process_are_found(site: Path, tmp_path: Path) -> None:
    folder = site / "nvidia/cublas/lib"
    cublas = library(folder / "libcublas.so.12", library(folder / "libcublasLt.so.12"), runpath="$ORIGIN")
    install_torch(site, cublas, runpath=str(folder))
    other = library(tmp_path / "other/libcublasLt.so.12", code=fat_binary("sm_70"))
    assert errors(check(site, "V100")) == []
    assert errors(check(site, "V100", LD_LIBRARY_PATH=other.parent)) == ["toolkit-mismatch"]


def test_libraries_that_tensorflow_opens_late_are_looked_for(site: Path, tmp_path: Path) -> None:
    settings = "build_info = OrderedDict([('cuda_version', '11.2'), ('cudnn_version', '8'), ('is_cuda_build', True)])"
    install(site, "tensorflow", "2.10.1", {"tensorflow/python/platform/build_info.py": settings})
    assert errors(check(site, "T4")) == ["toolkit-not-found"]
    folder = library(tmp_path / "cuda/lib64/libcublas.so.11").parent
    assert errors(check(site, "T4", LD_LIBRARY_PATH=folder)) == ["cudnn-mismatch"]
    library(folder / "libcudnn.so.8")
    assert check(site, "T4", LD_LIBRARY_PATH=folder)["findings"] == []


def test_a_cudnn_for_a_newer_cuda_than_the_driver_runs_is_found(site: Path) -> None:
    own = install_cudnn(site / "nvidia/cudnn", "9.14.0", "sm_80")
    library(own.parent / "libcudnn_ops.so.9", code=fat_binary("sm_80", "compute_80", ptx=(9, 0)))
    install_torch(site, own, runpath=str(own.parent))
    assert "a cuDNN for CUDA 13" in finding(check(site, "A100"), "cudnn-mismatch")["summary"]
    assert errors(check(site, "A100", "--driver", "580")) == []


def test_onnx_runtime_takes_the_wheels_cudnn_before_the_systems(site: Path, tmp_path: Path) -> None:
    system = install_cudnn(tmp_path / "system", "9.10.2", "sm_75")
    library(system.parent / "libcublas.so.12")
    library(site / "onnxruntime_gpu/libkernels.so", system, code=fat_binary("sm_70"))
    install(site, "onnxruntime-gpu", "1.23.2", {})
    assert errors(check(site, "V100", LD_LIBRARY_PATH=system.parent)) == ["gpu-arch-unsupported"]
    install_cudnn(site / "nvidia/cudnn", "9.10.2", "sm_70")
    install(site, "nvidia", "1.0", {})
    assert errors(check(site, "V100", LD_LIBRARY_PATH=system.parent)) == []


def test_explain_settles_a_message_of_the_gpu_from_the_environment(site: Path, tmp_path: Path) -> None:
    install_torch(site)
    write(
        tmp_path,
        {"log": "RuntimeError: CUDA error: no kernel image is available for execution on the device\n"},
    )
    words = ("explain", tmp_path / "log", "--env", site.parents[2], "--driver", "570.86", "--gpu")
    settled = finding(report(*words, "GTX 1080 Ti"), "gpu-arch-unsupported")
    assert "torch 2.8.0 has no code" in settled["summary"] and "torch==2.8.0+cu126" in str(
        settled["remedies"]
    )
    assert "do not show this fault" in str(report(*words, "A100")["unknown"])
    pasted = run(*words, "GTX 1080 Ti", "--markdown").stdout
    assert pasted.startswith("### stackmend explain") and "torch 2.8.0 has no code" in pasted


def test_a_package_that_calls_nvcc_needs_a_toolkit_that_knows_the_gpu(site: Path, tmp_path: Path) -> None:
    toolkit = write(tmp_path / "cuda", {"bin/nvcc": "", "version.txt": "CUDA Version 13.0.1\n"})
    assert errors(check(site, "GTX 1080 Ti", CUDA_HOME=toolkit)) == []
    install(site, "pycuda", "2025.1", {})
    assert errors(check(site, "GTX 1080 Ti", CUDA_HOME=toolkit)) == ["gpu-arch-unsupported"]
    assert errors(check(site, "A100", CUDA_HOME=toolkit)) == []
