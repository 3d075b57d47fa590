import chainer
import chainer.functions as layers
from chainer.backends import cuda
from harness import MYPY, Lacks, Runner, Unbuilt, merged

if MYPY:
    from typing import Any  # noqa: F401

    from harness import Differentiated, Function, Values  # noqa: F401


def multiply(a, b):
    # type: (Any, Any) -> Any
    if a.dtype.kind != "f":
        raise Lacks("products of integers")
    return a * b


class ChainerRunner(Runner):
    operations = {
        "copy": lambda x: chainer.Variable(x.array.copy()),
        "cast": lambda x, like: layers.cast(x, like.dtype),
        "reshape": lambda x, *shape: layers.reshape(x, shape),
        "rows": lambda x, start, count: x[start : start + count],
        "transpose": layers.transpose,
        "add": lambda a, b: a + b,
        "subtract": lambda a, b: a - b,
        "multiply": multiply,
        "divide": lambda a, b: a / b,
        "exp": layers.exp,
        "sqrt": layers.sqrt,
        "tanh": layers.tanh,
        "relu": layers.relu,
        "matmul": layers.matmul,
        "sum": layers.sum,
        "mean": layers.mean,
        "max": layers.max,
        "min": layers.min,
        "argmax": layers.argmax,
        "argmin": layers.argmin,
        "softmax": layers.softmax,
        "cross_entropy": layers.softmax_cross_entropy,
        "conv2d": lambda x, w, stride, padding: layers.convolution_2d(x, w, stride=stride, pad=padding),
        "max_pool": layers.max_pooling_2d,
        "avg_pool": layers.average_pooling_2d,
    }

    def open(self, device):
        # type: (str) -> str
        self.device = device
        chainer.config.enable_backprop = False
        if device == "cuda":
            # Chainer keeps the error of importing CuPy, which it swallowed.
            swallowed = str(getattr(cuda, "_resolution_error", ""))
            if swallowed.replace("'", "") == "No module named cupy":
                raise Unbuilt("CuPy is not installed")
            cuda.check_cuda_available()
            cuda.Device().synchronize()
        return ""

    def to_device(self, array):
        # type: (Any) -> Any
        return chainer.Variable(cuda.to_gpu(array) if self.device == "cuda" else array, requires_grad=False)

    def to_host(self, value):
        # type: (Any) -> Any
        return cuda.to_cpu(value.array)

    def place(self, value):
        # type: (Any) -> str
        return "cuda" if isinstance(value.array, cuda.ndarray) else "cpu"

    def differentiate(self, function, names):
        # type: (Function, list[str]) -> Differentiated
        def differentiated(values):
            # type: (Values) -> tuple[Any, list[Any]]
            leaves = [chainer.Variable(values[name].array) for name in names]
            with chainer.force_backprop_mode():
                loss = function(merged(values, names, leaves))["loss"]
            return loss, chainer.grad([loss], leaves)

        return differentiated


RUNNER = ChainerRunner()
