"""Runs each operation as a model of one node. The `onnx` package is seldom there, so this writes them."""

from collections.abc import Sequence
from typing import Any

import numpy
import onnxruntime
from harness import Lacks, Runner, Unbuilt

CUDA = "CUDAExecutionProvider"
IR_VERSION = 7
OPERATOR_SET = 14
# The numbers of onnx.proto: TensorProto.DataType, then AttributeProto.AttributeType.
TYPES = {
    "float32": 1,
    "uint8": 2,
    "int8": 3,
    "int16": 5,
    "int32": 6,
    "int64": 7,
    "float16": 10,
    "float64": 11,
}
ONE_INTEGER, INTEGERS = 2, 7


def varint(number: int) -> bytes:
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def field(number: int, value: Any) -> bytes:
    """One field of a protocol buffer, or a repeated one for a list."""
    if isinstance(value, list):
        return b"".join(field(number, each) for each in value)
    if isinstance(value, int):
        return varint(number * 8) + varint(value)
    data = value.encode() if isinstance(value, str) else bytes(value)
    return varint(number * 8 + 2) + varint(len(data)) + data


def attribute(name: str, value: Any) -> bytes:
    if isinstance(value, list):
        return field(1, name) + field(8, value) + field(20, INTEGERS)
    return field(1, name) + field(3, value) + field(20, ONE_INTEGER)


def model(operator: str, inputs: "dict[str, Any]", attributes: "dict[str, Any]") -> bytes:
    node = field(1, list(inputs)) + field(2, "y") + field(4, operator)
    node += field(5, [attribute(*each) for each in attributes.items()])
    graph = field(1, node) + field(2, "verify") + field(12, field(1, "y"))
    for name, array in inputs.items():
        shape = field(1, [field(1, size) for size in array.shape])
        tensor_type = field(1, TYPES[array.dtype.name]) + field(2, shape)
        graph += field(11, field(1, name) + field(2, field(1, tensor_type)))
    return field(1, IR_VERSION) + field(7, graph) + field(8, field(2, OPERATOR_SET))


def integers(numbers: "Sequence[int]") -> Any:
    return numpy.array(numbers, "int64")


class OnnxRunner(Runner):
    def __init__(self) -> None:
        self.sessions: dict[bytes, Any] = {}
        self.options = onnxruntime.SessionOptions()
        # Each session has threads of its own, which would keep the next one from the cores.
        self.options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        run = self.run
        same = {"copy": "Identity", "transpose": "Transpose", "matmul": "MatMul", "relu": "Relu"}
        same.update(
            add="Add", subtract="Sub", multiply="Mul", divide="Div", exp="Exp", sqrt="Sqrt", tanh="Tanh"
        )
        self.operations = {name: self.plain(operator) for name, operator in same.items()}
        self.operations.update(
            cast=lambda x, like: run("Cast", x, to=TYPES[like.dtype.name]),
            sum=lambda x, *dims: run("ReduceSum", x, integers(dims or range(x.ndim)), keepdims=0),
            mean=self.reduction("ReduceMean"),
            max=self.reduction("ReduceMax"),
            min=self.reduction("ReduceMin"),
            argmax=self.position("ArgMax"),
            argmin=self.position("ArgMin"),
            softmax=lambda x, dim: run("Softmax", x, axis=dim),
            cross_entropy=self.plain("SoftmaxCrossEntropyLoss"),
            conv2d=lambda x, w, stride, padding: run("Conv", x, w, strides=[stride] * 2, pads=[padding] * 4),
            max_pool=lambda x, size: run("MaxPool", x, kernel_shape=[size] * 2, strides=[size] * 2),
            avg_pool=lambda x, size: run("AveragePool", x, kernel_shape=[size] * 2, strides=[size] * 2),
        )

    def plain(self, operator: str) -> Any:
        return lambda *arrays: self.run(operator, *arrays)

    def reduction(self, operator: str) -> Any:
        return lambda x, *dims: self.run(operator, x, axes=list(dims or range(x.ndim)), keepdims=0)

    def position(self, operator: str) -> Any:
        return lambda x, dim=None: self.run(
            operator, x.ravel() if dim is None else x, axis=dim or 0, keepdims=0
        )

    def run(self, operator: str, *arrays: Any, **attributes: Any) -> Any:
        inputs = {f"x{index}": array for index, array in enumerate(arrays)}
        text = model(operator, inputs, attributes)
        if text not in self.sessions:
            try:
                self.sessions[text] = onnxruntime.InferenceSession(
                    text, self.options, providers=[self.provider]
                )
            except Exception as error:
                if "fallback to CPU EP has been explicitly disabled" in str(error):
                    raise Lacks("this provider leaves it to the CPU") from error
                raise
        self.session = self.sessions[text]
        self.session.disable_fallback()
        return self.session.run(None, inputs)[0]

    def open(self, device: str) -> str:
        self.provider = CUDA if device == "cuda" else "CPUExecutionProvider"
        if self.provider not in onnxruntime.get_available_providers():
            raise Unbuilt("this build has no CUDA provider; that is in onnxruntime-gpu")
        if device == "cuda":
            if hasattr(onnxruntime, "preload_dlls"):
                onnxruntime.preload_dlls()
            # A provider that cannot be loaded costs only a warning.
            self.run("Exp", numpy.zeros(1, "float32"))
            if self.place(None) != "cuda":
                raise RuntimeError("a session that asks for CUDA runs on the CPU instead")
            self.options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
        return ""

    def place(self, value: Any) -> str:
        return "cuda" if self.session.get_providers()[0] == CUDA else "cpu"


RUNNER = OnnxRunner()
