"""Faults planted in real frameworks. Each must be one finding that names the operation."""

from pathlib import Path

import pytest

from verify_support import Stack, evidence_of, stack_of

large = pytest.mark.full

# What is planted, with `real` for the function that it replaces; then words of the finding.
NUMPY_FAULTS = {
    "no dimension means the last": (
        "argmax",
        "lambda x, axis: real(x, -1 if axis is None else axis)",
        "dim=none",
    ),
    "the dimension is dropped": ("argmin", "lambda x, axis: real(x)", "right answer to argmin dim=none"),
    "wrong axis": ("mean", "lambda x, axis: real(x, axis and axis - 1)", "mean dim=1 has the shape"),
    "transposed product": ("matmul", "lambda a, b: real(a, b).T", "transposed"),
    "swapped factors": (
        "matmul",
        "lambda a, b: real(b, a) if a.shape == b.shape else a @ b",
        "matmul square",
    ),
    "a ragged edge is lost": ("matmul", "lambda a, b: real(a[..., :128], b[..., :128, :])", "matmul large"),
    "half precision inside": (
        "tanh",
        "lambda x: real(x.astype('float16')).astype(x.dtype)",
        "precision is lost",
    ),
    "float64 through float32": (
        "add",
        "lambda a, b: real(a, b).astype('float32').astype(a.dtype) if a.dtype == 'float64' else a + b",
        "add float64",
    ),
    "int64 through int32": (
        "add",
        "lambda a, b: real(a, b).astype('int32').astype(a.dtype) if a.dtype == 'int64' else a + b",
        "add int64",
    ),
    "one NaN": (
        "tanh",
        "lambda x: numpy.where(x == x.max(), numpy.nan, real(x)).astype(x.dtype)",
        "gives nan",
    ),
    "an exception": ("sqrt", "lambda x: 1 / 0", "raises ZeroDivisionError"),
}

WRONG_GRADIENT = """
    class Leaky(torch.autograd.Function):
        forward = staticmethod(lambda context, x: x.clamp(min=0))
        backward = staticmethod(lambda context, gradient: gradient)

    torch.relu = Leaky.apply
"""
TORCH_FAULTS = {
    "gradient of relu": WRONG_GRADIENT,
    "conv2d": "    real = F.conv2d; F.conv2d = lambda x, w, **rest: real(x, w.flip(2, 3), **rest)",
    "softmax": "    torch.softmax = lambda x, dim: x.exp() / x.exp().sum(dim, keepdim=True)",
    "max_pool": "    F.max_pool2d = F.avg_pool2d",
}


@pytest.mark.parametrize("fault", NUMPY_FAULTS)
def test_a_fault_in_numpy_is_named(scientific: Stack, tmp_path: Path, fault: str):
    operation, replacement, words = NUMPY_FAULTS[fault]
    source = f"""
        import numpy
        real = numpy.{operation}
        numpy.{operation} = {replacement}
        numpy.{operation}.reduce = getattr(real, "reduce", None)
    """
    verdict = scientific.with_fault(tmp_path, source).verify("--framework", "numpy")
    error = verdict.only_error
    assert (error["code"], error["subject"]) == ("wrong-result", operation)
    assert words in error["summary"] + evidence_of(error)
    assert f"= {operation}(" in evidence_of(error)
    assert fault == "an exception" or "expected y" in evidence_of(error) and "actual y" in evidence_of(error)
    assert verdict.failed[0].startswith(operation) and verdict.checks("numpy")["copy"]["passed"]


def test_a_fault_that_only_training_meets_is_found(scientific: Stack, tmp_path: Path):
    """NumPy's gradient of ReLU is spelt out with `sign`."""
    faulty = scientific.with_fault(tmp_path, "import numpy; numpy.sign = numpy.ones_like")
    verdict = faulty.verify("--framework", "numpy")
    assert verdict.only_error["subject"] == "training" and verdict.failed == ["training on generated data"]


def test_onnx_runtimes_own_fall_back_to_the_cpu_is_a_failure(scientific: Stack, tmp_path: Path):
    source = """
        import onnxruntime
        onnxruntime.get_available_providers = lambda: ["CUDAExecutionProvider", "CPUExecutionProvider"]
    """
    words = ("--framework", "onnxruntime", "--device", "cuda", "--gpu", "T4", "--driver", "580.95.05")
    verdict = scientific.with_fault(tmp_path, source).verify(*words)
    assert verdict.only_error["code"] == "cpu-only-build" and "runs on the CPU instead" in str(verdict.errors)
    assert verdict.document["checks"] == []


@large
@pytest.mark.parametrize("operation", TORCH_FAULTS)
def test_a_fault_in_pytorch_is_named(tmp_path: Path, operation: str):
    source = f"    import torch, torch.nn.functional as F\n{TORCH_FAULTS[operation]}"
    error = stack_of("torch-cuda").with_fault(tmp_path, source).verify("--framework", "torch").only_error
    assert (error["code"], error["subject"]) == ("wrong-result", operation)


@large
def test_pytorch_that_silently_stays_on_the_cpu_fails(tmp_path: Path):
    source = """
        import torch
        torch.cuda.is_available = lambda: True
        real = torch.Tensor.to
        torch.Tensor.to = lambda x, where: x if where == "cuda" else real(x, where)
    """
    verdict = stack_of("torch-cuda").with_fault(tmp_path, source).verify("--framework", "torch")
    assert "silently falls back from cuda to the CPU" in verdict.only_error["summary"]
    assert {each["passed"] for each in verdict.checks("torch", "cpu").values()} == {True}
    assert {each["passed"] for each in verdict.checks("torch", "cuda").values()} == {False}
    assert [each["device"] for each in verdict.document["speeds"]] == ["cpu"]


@large
@pytest.mark.story("A1")
def test_chainer_with_its_gpu_silently_off_gets_the_root_cause():
    verdict = stack_of("story-a").verify("--framework", "chainer", "--gpu", "V100", "--driver", "455.32")
    assert verdict.errors[0]["code"] == "api-drift" and "cupy.util" in verdict.errors[0]["summary"]
