"""One kernel, a matrix product. Its tensors are PyTorch's, and on the CPU it runs in Triton's interpreter."""

import importlib.util
from typing import Any

import triton
import triton.language as tl
from harness import Runner, Unbuilt

TILE = 32


# Triton evaluates a kernel's annotations.
def product(a, b, c, height, depth, width):
    # type: (Any, Any, Any, Any, Any, Any) -> None
    # The tile's size is spelt out, because each release passes a constant to the compiler in another way.
    rows = tl.program_id(0) * 32 + tl.arange(0, 32)[:, None]
    columns = tl.program_id(1) * 32 + tl.arange(0, 32)[None, :]
    total = tl.full((32, 32), 0.0, tl.float32)
    start = 0
    while start < depth:
        inner = start + tl.arange(0, 32)
        left = tl.load(a + rows * depth + inner[None, :], (rows < height) & (inner[None, :] < depth), 0.0)
        right = tl.load(
            b + inner[:, None] * width + columns, (inner[:, None] < depth) & (columns < width), 0.0
        )
        total += tl.dot(left, right)
        start += 32
    tl.store(c + rows * width + columns, total.to(c.dtype.element_ty), (rows < height) & (columns < width))


KERNEL = triton.jit(product)


def matmul(a: Any, b: Any) -> Any:
    (height, depth), width = a.shape, b.shape[1]
    c = a.new_empty((height, width))
    KERNEL[triton.cdiv(height, TILE), triton.cdiv(width, TILE)](a, b, c, height, depth, width)
    return c


class TritonRunner(Runner):
    operations = {"matmul": matmul}

    def compile(self, architecture: str) -> bool:
        from triton.backends import backends
        from triton.backends.compiler import GPUTarget

        if "nvidia" not in backends:
            return False
        signature = {
            "a": "*fp32",
            "b": "*fp32",
            "c": "*fp32",
            "height": "i32",
            "depth": "i32",
            "width": "i32",
        }
        target = GPUTarget("cuda", int(architecture.split("_")[1]), 32)
        return bool(triton.compile(triton.compiler.ASTSource(KERNEL, signature), target=target).asm["cubin"])

    def open(self, device: str) -> str:
        for module in ("torch", "numpy") if device == "cpu" else ("torch",):
            if importlib.util.find_spec(module) is None:
                raise Unbuilt(f"its tensors need {module}, which is not installed")
        from torch_runner import RUNNER

        self.tensors = RUNNER
        return RUNNER.open(device) or "its interpreter"

    def put(self, data: bytes, wire: str, kind: str, shape: "list[int]") -> Any:
        return self.tensors.put(data, wire, kind, shape)

    def get(self, value: Any) -> "tuple[str, list[int], list[float]]":
        return self.tensors.get(value)

    def place(self, value: Any) -> str:
        return self.tensors.place(value)


RUNNER = TritonRunner()
