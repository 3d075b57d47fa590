"""`check` on Dockerfiles."""

from pathlib import Path

import pytest

from gpu_support import Document, errors, finding, run, write
from reports import parse_report

RUNTIME = "FROM nvidia/cuda:12.1.1-cudnn8-runtime-ubuntu22.04\n"
DEVEL = RUNTIME.replace("runtime", "devel")
TORCH = "RUN pip install torch==2.4.1 --index-url https://download.pytorch.org/whl/cu121\n"
ADA = ("--gpu", "RTX 4090", "--driver", "570.86")


def checked(path: Path, *machine: str) -> Document:
    result = run("check", path, *(machine or ADA), "--json")
    document: Document = parse_report(result.stdout)
    assert result.returncode == (1 if errors(document) else 0)
    return document


def check(directory: Path, text: str, *machine: str) -> Document:
    return checked(write(directory, {"Dockerfile": text}) / "Dockerfile", *machine)


@pytest.mark.parametrize(
    "text",
    [
        RUNTIME + TORCH,
        DEVEL + TORCH + "RUN pip install --no-build-isolation flash-attn\n",
        DEVEL + TORCH + "RUN pip install flash-attn\n" + RUNTIME + "COPY --from=0 /opt /opt\n",
        RUNTIME
        + TORCH
        + "RUN pip install torch-scatter -f https://data.pyg.org/whl/torch-2.4.0+cu121.html\n",
        RUNTIME + "RUN apt-get install -y cuda-nvcc-12-1 && nvcc a.cu\n",
        "FROM python:3.11-slim\nRUN pip install 'tensorflow[and-cuda]==2.19.0' numpy ./local\n",
        "FROM pytorch/pytorch:2.4.1-cuda12.1-cudnn9-runtime\nRUN pip install torch torchvision==0.19.1\n",
        "FROM registry.example/own:1\nRUN pip install flash-attn cupy-cuda11x torch==$VERSION\n",
        "FROM python:3.12\nRUN conda create -n x python=3.9 && pip install torch==2.0.1\n",
    ],
)
def test_a_sound_image_has_no_finding(text: str, tmp_path: Path) -> None:
    assert check(tmp_path, text)["findings"] == []


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        (RUNTIME + TORCH + "RUN pip install flash-attn\n", "toolkit-not-found", 3),
        (
            RUNTIME + 'ENV CMAKE_ARGS="-DGGML_CUDA=on"\nRUN pip install llama-cpp-python\n',
            "toolkit-not-found",
            3,
        ),
        (DEVEL + TORCH.replace("cu121", "cu118") + "RUN pip install mmcv\n", "toolkit-mismatch", 3),
        (
            RUNTIME + "RUN apt-get update && \\\n  apt-get install -y nvidia-driver-535\n",
            "driver-mismatch",
            2,
        ),
        (RUNTIME + "RUN python3 -m pip install cupy-cuda11x\n", "toolkit-mismatch", 2),
        (RUNTIME + "RUN pip3 install onnxruntime-gpu==1.20.2\n", "cudnn-mismatch", 2),
        ("ARG V=3.12\nFROM python:${V}-slim\nRUN pip install torch==2.0.1\n", "no-wheel", 3),
        ("FROM python:3.11-slim\nRUN pip install tensorflow==2.19.0\n", "toolkit-not-found", 2),
        ("FROM python:3.11-alpine\nRUN pip install torch\n", "no-wheel", 2),
        ("FROM nvidia/cuda:13.0.0-base-ubuntu24.04\n", "driver-too-old", 1),
    ],
)
def test_a_fault_is_named_with_its_line(text: str, code: str, line: int, tmp_path: Path) -> None:
    result = check(tmp_path, text)
    assert errors(result) == [code] and finding(result, code)["evidence"][0]["line"] == line


def test_the_build_that_a_line_gets_is_held_to_the_gpu(tmp_path: Path) -> None:
    write(tmp_path, {"deps/gpu.txt": "torch==2.8.0\n"})
    text = RUNTIME + "COPY deps/gpu.txt /tmp/r.txt\nRUN pip install -r /tmp/r.txt\n"
    old = finding(check(tmp_path, text, "--gpu", "GTX 1080 Ti", "--driver", "570"), "gpu-arch-unsupported")
    assert "torch 2.8.0+cu126" in old["remedies"][0]["summary"] and old["remedies"][0]["commands"] == []
    assert "rocm6.4" in str(finding(check(tmp_path, text, "--gpu", "MI300X"), "cpu-only-build")["remedies"])


def test_a_line_that_replaces_the_images_torch_is_named(tmp_path: Path) -> None:
    text = "FROM pytorch/pytorch:2.4.1-cuda12.1-cudnn9-runtime\nRUN pip install xformers==0.0.22\n"
    assert "replaces the torch 2.4.1" in finding(check(tmp_path, text), "requirement-conflict")["summary"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_is_read_as_people_save_it(encoding: str, tmp_path: Path) -> None:
    text = RUNTIME + "RUN pip install \\\n  pycuda\n"
    (tmp_path / "gpu.Dockerfile").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert errors(checked(tmp_path / "gpu.Dockerfile")) == ["toolkit-not-found"]


@pytest.mark.parametrize(
    ("text", "message"), [("", "has no FROM"), ("#" * 300_000, "more than 256 KB")], ids=["empty", "huge"]
)
def test_what_is_no_dockerfile_is_refused(text: str, message: str, tmp_path: Path) -> None:
    result = run("check", write(tmp_path, {"Dockerfile": text}) / "Dockerfile")
    assert result.returncode == 2 and message in result.stderr
