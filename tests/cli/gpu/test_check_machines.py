"""`check` on the drivers, GPUs and toolkits of made-up machines."""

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
    write,
)
from reports import parse_report

PROGRAM = "/opt/app/libkernels.so"
LIBRARIES = "usr/lib"
HOST_CONFIG = "#if defined(__GNUC__)\n#if __GNUC__ > {}\n#error -- unsupported GNU version!\n#endif\n#endif\n"


def gpu(device: str, slot: int = 1) -> dict[str, str]:
    folder = f"sys/bus/pci/devices/0000:0{slot}:00.0"
    return {
        f"{folder}/class": "0x030000\n",
        f"{folder}/vendor": "0x10de\n",
        f"{folder}/device": f"0x{device}\n",
    }


def driver(root: Path, module: str, user_side: str) -> None:
    write(root, {"sys/module/nvidia/version": module, "dev/nvidiactl": ""})
    library(root / LIBRARIES / f"libcuda.so.{user_side}", soname="libcuda.so.1")
    write(root, {f"{LIBRARIES}/libcuda.so.1": f"-> libcuda.so.{user_side}"})


@pytest.fixture
def root(tmp_path: Path) -> Path:
    """An RTX 3090, and a library for it that is built with CUDA 12."""
    runtime = library(tmp_path / LIBRARIES / "libcudart.so.12")
    library(tmp_path / PROGRAM[1:], runtime, code=fat_binary("sm_80"))
    return write(tmp_path, gpu("2204"))


def check(root: Path, *options: str, **variables: object) -> Document:
    return report("check", "--root", root, PROGRAM, *options, **variables)


def test_a_sound_machine_is_said_to_fit(root: Path) -> None:
    driver(root, "535.104.05", "535.104.05")
    result = check(root)
    assert result["findings"] == []
    assert "driver 535.104.05 runs CUDA 12" in result["examined"]
    assert "GPU code for GeForce RTX 3090 (compute capability 8.6) is in libkernels.so" in result["examined"]


def test_no_driver_is_an_error_only_beside_a_gpu(root: Path) -> None:
    assert errors(check(root)) == ["driver-missing"]
    assert finding(check(root, "--gpu", "none"), "driver-missing")["severity"] == "note"
    assert check(root, "--driver", "550.54")["findings"] == []


def test_a_driver_of_the_last_major_version_is_too_old(root: Path) -> None:
    driver(root, "470.82.01", "470.82.01")
    assert "needs 525.60.13" in finding(check(root), "driver-too-old")["summary"]


def test_an_upgrade_without_a_reboot_is_a_mismatch(root: Path) -> None:
    driver(root, "535.104.05", "535.183.01")
    assert "reboot" in finding(check(root), "driver-mismatch")["remedies"][0]["summary"]


def test_a_stub_that_is_found_first_is_named(root: Path) -> None:
    driver(root, "535.104.05", "535.104.05")
    library(root / "cuda/lib64/stubs/libcuda.so.1")
    assert "stub" in finding(check(root, LD_LIBRARY_PATH="/cuda/lib64/stubs"), "driver-mismatch")["summary"]


def test_a_stub_also_hides_a_described_driver(root: Path) -> None:
    library(root / "cuda/lib64/stubs/libcuda.so.1")
    assert errors(check(root, "--driver", "550", LD_LIBRARY_PATH="/cuda/lib64/stubs")) == ["driver-mismatch"]


def test_forward_compatibility_serves_data_centre_gpus_only(root: Path) -> None:
    driver(root, "470.82.01", "470.82.01")
    library(root / "cuda/compat/libcuda.so.550.54.14", soname="libcuda.so.1")
    write(root, {"cuda/compat/libcuda.so.1": "-> libcuda.so.550.54.14"})
    assert errors(check(root, LD_LIBRARY_PATH="/cuda/compat")) == ["driver-mismatch"]
    write(root, gpu("20b0"))
    assert errors(check(root, LD_LIBRARY_PATH="/cuda/compat")) == []


def test_a_forward_compatibility_library_that_is_mounted_beside_the_hosts_is_the_driver(root: Path) -> None:
    driver(root, "535.104.05", "580.95.05")
    library(root / LIBRARIES / "libcuda.so.535.104.05", soname="libcuda.so.1")
    library(root / PROGRAM[1:], code=fat_binary("compute_75", ptx=(9, 0)))
    write(root, gpu("20b0"))
    assert check(root)["findings"] == []
    assert "+" not in report("plan", "torch", "--python", "3.12", "--root", root)["packages"][0]["version"]
    write(root, gpu("1e02"))
    mismatch = finding(check(root), "driver-mismatch")
    assert "does not serve TITAN RTX" in str(mismatch["evidence"]) and "reboot" not in str(mismatch)


def test_a_uuid_of_question_marks_hides_nothing(root: Path) -> None:
    driver(root, "550.54.14", "550.54.14")
    write(
        root,
        {
            "proc/driver/nvidia/gpus/0000:01:00.0/information": "Model: RTX 3090\nGPU UUID: GPU-????????-????\n"
        },
    )
    assert check(root, CUDA_VISIBLE_DEVICES="GPU-5e3a")["findings"] == []


@pytest.mark.parametrize(
    ("script", "seen"),
    [
        ("echo 'Tesla T4, 570.86, 00000000:00:1E.0, GPU-1, 7.5'; exit 14", "Tesla T4"),
        ("echo 'Orin (nvgpu), [N/A], [N/A], [N/A], 8.7'", "Orin"),
        ("kill -SEGV $$", '"cuda"'),
    ],
    ids=["fails-after-its-rows", "shows-no-driver", "gives-no-answer"],
)
def test_an_imperfect_nvidia_smi_does_not_lead_to_the_cpu(root: Path, script: str, seen: str) -> None:
    write(root, {"bin/nvidia-smi": f"#!/bin/sh\n{script}\n"})
    result = run("plan", "torch", "--json", PATH=f"{root}/bin:/usr/bin:/bin")
    assert seen in result.stdout
    assert not any("+cpu" in package["version"] for package in parse_report(result.stdout)["packages"])


def test_a_container_without_its_gpu_is_told_how_to_start(root: Path) -> None:
    write(root, {".dockerenv": "", "sys/module/nvidia/version": "550.54.14"})
    assert "--gpus all" in finding(check(root), "driver-missing")["remedies"][0]["summary"]


def test_a_linux_driver_inside_wsl_is_a_mismatch(root: Path) -> None:
    driver(root, "550.54.14", "550.54.14")
    write(root, {"proc/sys/kernel/osrelease": "5.15.153.1-microsoft-standard-WSL2"})
    assert "WSL" in finding(check(root), "driver-mismatch")["summary"]


def test_only_the_default_gpu_makes_an_error(root: Path) -> None:
    driver(root, "550.54.14", "550.54.14")
    write(root, gpu("1b06", slot=2))
    assert finding(check(root), "gpu-arch-unsupported")["severity"] == "warning"
    assert check(root, CUDA_VISIBLE_DEVICES="0")["findings"] == []
    assert errors(check(root, CUDA_VISIBLE_DEVICES="1")) == ["gpu-arch-unsupported"]
    assert "hides every GPU" in finding(check(root, CUDA_VISIBLE_DEVICES=""), "driver-missing")["summary"]


def test_ptx_needs_a_driver_that_knows_its_toolkit(root: Path) -> None:
    library(root / PROGRAM[1:], code=fat_binary("sm_75", "compute_75", ptx=(8, 7)))
    assert "PTX" in finding(check(root, "--driver", "535.104"), "driver-too-old")["summary"]
    assert errors(check(root, "--driver", "535.104", "--gpu", "7.5")) == []
    assert errors(check(root, "--driver", "570.26")) == []


@pytest.mark.parametrize("offset", [0, 8, 16 + 4, 16 + 8, 16 + 28])
def test_a_damaged_fat_binary_is_unknown(root: Path, offset: int) -> None:
    code = bytearray(fat_binary("sm_50"))
    code[offset : offset + 4] = b"\xff" * 4
    library(root / PROGRAM[1:], code=bytes(code))
    result = check(root, "--driver", "570")
    assert errors(result) == [] and "damaged" in str(result["unknown"])


@pytest.mark.parametrize(
    ("script", "why"),
    [("sleep 600", "time"), ("head -c 99999 /bin/sh", "listed no GPU"), ("kill -SEGV $$", "SIGSEGV")],
    ids=["hangs", "garbles", "crashes"],
)
def test_a_broken_nvidia_smi_is_unknown(root: Path, script: str, why: str) -> None:
    write(root, {"bin/nvidia-smi": f"#!/bin/sh\n{script}\n"})
    result = report(
        "check", root / PROGRAM[1:], PATH=f"{root}/bin:/usr/bin:/bin", LD_LIBRARY_PATH=root / LIBRARIES
    )
    (state,) = [each for each in result["unknown"] if each["what"] == "the state of the driver"]
    assert why in state["why"] and errors(result) == []


def test_a_driver_too_old_to_tell_the_capability_is_asked_again(root: Path) -> None:
    script = """#!/bin/sh
        case "$1" in *compute_cap*) echo 'Field "compute_cap" is not a valid field to query.'; exit 2;; esac
        echo 'Tesla K80, 470.82.01, 00000000:00:1E.0, GPU-1'"""
    write(root, {"bin/nvidia-smi": script})
    result = report("plan", "torch", "--python", "3.10", PATH=f"{root}/bin:/usr/bin:/bin")
    assert "Tesla K80 (compute capability 3.7), driver 470.82.01" in result["targets"][0]


def test_the_installed_host_config_outranks_the_table(root: Path) -> None:
    write(root, {"usr/local/cuda/bin/nvcc": "", "usr/local/cuda/version.txt": "CUDA Version 11.8.0"})
    write(root, {"usr/bin/gcc-12": "", "usr/bin/g++-11": "", "usr/bin/gcc": "-> gcc-12"})
    by_table = finding(check(root), "host-compiler-unsupported")
    assert (by_table["severity"], by_table["confidence"]) == ("warning", "likely")
    assert by_table["remedies"][0]["commands"] == [["export", "NVCC_PREPEND_FLAGS=-ccbin /usr/bin/g++-11"]]
    (remedy,) = finding(check(root, NVCC_PREPEND_FLAGS="-O2"), "host-compiler-unsupported")["remedies"]
    assert remedy["commands"] == [["export", "NVCC_PREPEND_FLAGS=-O2 -ccbin /usr/bin/g++-11"]]
    assert "host-compiler" not in str(check(root, NVCC_PREPEND_FLAGS="-ccbin /usr/bin/g++-11")["findings"])
    write(root, {"usr/local/cuda/include/crt/host_config.h": HOST_CONFIG.format(10)})
    by_header = finding(check(root), "host-compiler-unsupported")
    assert (by_header["confidence"], by_header["evidence"][0]["line"]) == ("proven", 2)
    write(root, {"usr/local/cuda/include/crt/host_config.h": HOST_CONFIG.format(12)})
    assert "host-compiler" not in str(check(root)["findings"])


@pytest.fixture
def macbook(tmp_path: Path) -> Path:
    """OS X 10.11 with CUDA 7.5, Xcode 7.3, PyCUDA, and a Chainer that was built without cuDNN."""
    site = write(
        tmp_path / "usr/local", {"bin/python2.7": "", "bin/python": "-> python2.7", "lib/python2.7/os.py": ""}
    )
    install(site / "lib/python2.7/site-packages", "pycuda", "2016.1", {})
    install(site / "lib/python2.7/site-packages", "chainer", "1.8.0", {"cupy/cuda/cublas.so": ""})
    toolkit = {
        "bin/nvcc": "",
        "include/host_config.h": HOST_CONFIG.format(4),
        "include/cudnn.h": cudnn_header("4.0.7"),
        "lib/libcudart.7.5.dylib": "",
        "lib/libcudnn.4.dylib": "",
        "lib/libcudnn.5.dylib": "",
        "lib/libcudnn.dylib": "-> libcudnn.5.dylib",
    }
    write(tmp_path / "Developer/NVIDIA/CUDA-7.5", toolkit)
    return write(tmp_path, {"Library/Developer/CommandLineTools/usr/lib/clang/7.3.0/include/float.h": ""})


def check_macbook(macbook: Path) -> Document:
    return report("check", "--root", macbook, "/usr/local/bin/python")


@pytest.mark.story("C2")
def test_nvcc_7_5_refuses_xcode_7_3_and_takes_7_2(macbook: Path) -> None:
    refusal = finding(check_macbook(macbook), "host-compiler-unsupported")
    assert refusal["severity"] == "error" and "70300" in refusal["summary"]
    assert "Xcode 7.2" in refusal["remedies"][0]["summary"]
    clang = macbook / "Library/Developer/CommandLineTools/usr/lib/clang"
    (clang / "7.3.0").rename(clang / "7.0.2")
    assert "host-compiler-unsupported" not in errors(check_macbook(macbook))


@pytest.mark.story("C10")
def test_a_hand_copied_cudnn_is_compared_with_itself_and_with_the_build(macbook: Path) -> None:
    mixed = finding(check_macbook(macbook), "cudnn-mismatch")
    assert mixed["severity"] == "error"
    assert "header is cuDNN 4.0.7, and libcudnn.dylib leads to cuDNN 5" in mixed["summary"]
    assert mixed["evidence"][-1]["text"] == "chainer 1.8.0 was built without cuDNN"
    write(macbook, {"Developer/NVIDIA/CUDA-7.5/include/cudnn.h": cudnn_header("5.0.4")})
    assert (
        finding(check_macbook(macbook), "cudnn-mismatch")["summary"]
        == "chainer 1.8.0 was built without cuDNN"
    )
    write(macbook, {"usr/local/lib/python2.7/site-packages/cupy/cuda/cudnn.so": ""})
    assert "cudnn-mismatch" not in errors(check_macbook(macbook))


def test_a_cudnn_under_another_versions_name_is_known_by_its_soname(root: Path) -> None:
    cudnn = library(root / LIBRARIES / "libcudnn.so.8")
    library(root / PROGRAM[1:], cudnn, code=fat_binary("sm_80"))
    assert errors(check(root, "--driver", "550")) == []
    library(cudnn, soname="libcudnn.so.9")
    assert (
        "libcudnn.so.8 is really cuDNN 9"
        in finding(check(root, "--driver", "550"), "cudnn-mismatch")["summary"]
    )


@pytest.mark.story("B6")
def test_an_opam_switch_is_warned_of_the_argmax_defect(tmp_path: Path) -> None:
    state = 'installed: ["ocaml.4.14.1" "libtorch.1.13.0" "torch.{}"]\n'
    write(tmp_path, {".opam-switch/switch-state": state.format("v0.16.0")})
    warning = finding(report("check", tmp_path), "known-bad-release")
    assert "argmax" in warning["summary"] and "dataset_helper.ml" in warning["remedies"][0]["summary"]
    write(tmp_path, {".opam-switch/switch-state": state.format("v0.17.0")})
    assert report("check", tmp_path)["findings"] == []
