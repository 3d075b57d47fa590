import sys

import tensorflow as tf
from harness import MYPY, Lacks, Runner, Unbuilt, host_array

if MYPY:
    from typing import Any  # noqa: F401

    from harness import Differentiated, Function, Values  # noqa: F401

# On a Mac, TensorFlow's GPU is the one of Apple's Metal plug-in.
GPU = "mps" if sys.platform == "darwin" else "cuda"


def channels_last(layer, x, *arguments):
    # type: (Any, Any, *Any) -> Any
    return tf.transpose(layer(tf.transpose(x, (0, 2, 3, 1)), *arguments), (0, 3, 1, 2))


def conv2d(x, w, stride, padding):
    # type: (Any, Any, int, int) -> Any
    margins = [[0, 0], [padding, padding], [padding, padding], [0, 0]] if padding else "VALID"
    return channels_last(tf.nn.conv2d, x, tf.transpose(w, (2, 3, 1, 0)), stride, margins)


def position(search):
    # type: (Any) -> Any
    """Without an axis TensorFlow searches along the first, by design."""
    return lambda x, dim=None: search(tf.reshape(x, [-1])) if dim is None else search(x, dim)


class TensorflowRunner(Runner):
    operations = {
        "copy": tf.identity,
        "cast": lambda x, like: tf.cast(x, like.dtype),
        "reshape": lambda x, *shape: tf.reshape(x, shape),
        "rows": lambda x, start, count: x[start : start + count],
        "transpose": tf.transpose,
        "add": tf.add,
        "subtract": tf.subtract,
        "multiply": tf.multiply,
        "divide": tf.divide,
        "exp": tf.exp,
        "sqrt": tf.sqrt,
        "tanh": tf.tanh,
        "relu": tf.nn.relu,
        "matmul": tf.matmul,
        "sum": tf.reduce_sum,
        "mean": tf.reduce_mean,
        "max": tf.reduce_max,
        "min": tf.reduce_min,
        "argmax": position(tf.argmax),
        "argmin": position(tf.argmin),
        "softmax": tf.nn.softmax,
        "cross_entropy": lambda x, labels: tf.reduce_mean(
            tf.nn.sparse_softmax_cross_entropy_with_logits(labels, x)
        ),
        "conv2d": conv2d,
        "max_pool": lambda x, size: channels_last(tf.nn.max_pool2d, x, size, size, "VALID"),
        "avg_pool": lambda x, size: channels_last(tf.nn.avg_pool2d, x, size, size, "VALID"),
    }

    def is_for_rocm(self):
        # type: () -> bool
        return bool(tf.test.is_built_with_rocm())

    def offers(self):
        # type: () -> list[str]
        return [GPU] if tf.config.list_physical_devices("GPU") else []

    def open(self, device):
        # type: (str) -> str
        self.device = device
        if device != "cpu" and device not in self.offers():
            if device == "mps":
                raise Unbuilt("it needs Apple's tensorflow-metal plug-in")
            if not tf.test.is_built_with_cuda() and not self.is_for_rocm():
                raise Unbuilt("this build has no CUDA")
            raise RuntimeError("TensorFlow lists no GPU, and runs every operation on the CPU")
        self.scope = tf.device("/CPU:0" if device == "cpu" else "/GPU:0")
        self.scope.__enter__()
        return ""

    def put(self, data, wire, kind, shape):
        # type: (bytes, str, str, list[int]) -> Any
        # A constant is made on the host, and `identity` brings it to the device.
        return tf.identity(
            tf.constant(host_array(data, wire, shape).astype(tf.as_dtype(kind).as_numpy_dtype))
        )

    def to_host(self, value):
        # type: (Any) -> Any
        return value.numpy()

    def place(self, value):
        # type: (Any) -> str
        if "GPU" in value.device:
            return GPU
        if self.device != "cpu" and value.dtype != tf.float32:
            raise Lacks("TensorFlow keeps some types on the CPU by design")
        return "cpu"

    def differentiate(self, function, names):
        # type: (Function, list[str]) -> Differentiated
        def differentiated(values):
            # type: (Values) -> tuple[Any, list[Any]]
            leaves = [values[name] for name in names]
            with tf.GradientTape() as tape:
                tape.watch(leaves)
                loss = function(values)["loss"]
            return loss, tape.gradient(loss, leaves)

        return differentiated


RUNNER = TensorflowRunner()
