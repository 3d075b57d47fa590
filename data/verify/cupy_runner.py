import cupy
from arrays import array_operations
from harness import MYPY, Runner

if MYPY:
    from typing import Any  # noqa: F401


class CupyRunner(Runner):
    operations = array_operations(cupy)

    def is_for_rocm(self):
        # type: () -> bool
        return bool(getattr(cupy.cuda.runtime, "is_hip", False))

    def open(self, device):
        # type: (str) -> str
        cupy.cuda.Device().synchronize()
        return ""

    def to_device(self, array):
        # type: (Any) -> Any
        return cupy.asarray(array)

    def to_host(self, value):
        # type: (Any) -> Any
        return cupy.asnumpy(value)

    def place(self, value):
        # type: (Any) -> str
        return "cuda" if isinstance(value, cupy.ndarray) else "cpu"


RUNNER = CupyRunner()
