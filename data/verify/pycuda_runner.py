"""One kernel, the matrix product of kernel.cuh."""

import importlib
import os

import numpy
from harness import MYPY, Runner
from pycuda import compiler, driver, gpuarray

if MYPY:
    from typing import Any  # noqa: F401

TILE = 16


class PycudaRunner(Runner):
    def __init__(self):
        # type: () -> None
        self.operations = {"copy": lambda x: x.copy(), "matmul": self.matmul}
        with open(os.path.join(os.path.dirname(__file__), "kernel.cuh")) as kernel:
            self.source = kernel.read()

    def compile(self, architecture):
        # type: (str) -> bool
        return bool(compiler.compile(self.source, arch=architecture, no_extern_c=True, cache_dir=False))

    def open(self, device):
        # type: (str) -> str
        return str(importlib.import_module("pycuda.autoinit").device.name())

    def matmul(self, a, b):
        # type: (Any, Any) -> Any
        module = compiler.SourceModule(self.source, no_extern_c=True)
        (height, depth), width = a.shape, b.shape[1]
        c = gpuarray.empty((height, width), numpy.float32)
        sizes = [numpy.int32(size) for size in (height, depth, width)]
        grid = (width // TILE + 1, height // TILE + 1)
        module.get_function("product")(a, b, c, *sizes, block=(TILE, TILE, 1), grid=grid)
        driver.Context.synchronize()
        return c

    def to_device(self, array):
        # type: (Any) -> Any
        return gpuarray.to_gpu(array)

    def to_host(self, value):
        # type: (Any) -> Any
        return value.get()

    def place(self, value):
        # type: (Any) -> str
        return "cuda" if isinstance(value, gpuarray.GPUArray) else "cpu"


RUNNER = PycudaRunner()
