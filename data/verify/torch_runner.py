import torch
import torch.nn.functional as layers
from harness import MYPY, Runner, Unbuilt, host_array, merged

if MYPY:
    from typing import Any  # noqa: F401

    from harness import Differentiated, Function, Values  # noqa: F401


class TorchRunner(Runner):
    operations = {
        "copy": torch.clone,
        "cast": lambda x, like: x.to(like.dtype),
        "reshape": lambda x, *shape: x.reshape(shape),
        "rows": lambda x, start, count: x[start : start + count],
        "transpose": torch.t,
        "add": torch.add,
        "subtract": torch.sub,
        "multiply": torch.mul,
        "divide": torch.div,
        "exp": torch.exp,
        "sqrt": torch.sqrt,
        "tanh": torch.tanh,
        "relu": torch.relu,
        "matmul": torch.matmul,
        "sum": torch.sum,
        "mean": torch.mean,
        "max": lambda x, dim=None: torch.max(x) if dim is None else torch.max(x, dim)[0],
        "min": lambda x, dim=None: torch.min(x) if dim is None else torch.min(x, dim)[0],
        "argmax": torch.argmax,
        "argmin": torch.argmin,
        "softmax": torch.softmax,
        "cross_entropy": lambda x, labels: layers.cross_entropy(x, labels.long()),
        "conv2d": lambda x, w, stride, padding: layers.conv2d(x, w, stride=stride, padding=padding),
        "max_pool": layers.max_pool2d,
        "avg_pool": layers.avg_pool2d,
    }
    mps = getattr(torch.backends, "mps", None)
    xpu = getattr(torch, "xpu", None)

    def is_for_rocm(self):
        # type: () -> bool
        return bool(getattr(torch.version, "hip", None))

    def offers(self):
        # type: () -> list[str]
        backends = {"cuda": torch.cuda, "xpu": self.xpu, "mps": self.mps}
        return [name for name, backend in backends.items() if backend and backend.is_available()]

    def open(self, device):
        # type: (str) -> str
        self.device = device
        is_gpu_build = torch.version.cuda or self.is_for_rocm()
        if device == "xpu" and not getattr(torch._C, "_has_xpu", False):
            raise Unbuilt("this build has no XPU backend")
        if device == "cuda" and not is_gpu_build and not torch.cuda.is_available():
            raise Unbuilt("this build has no CUDA")
        if device == "mps" and not (self.mps and self.mps.is_built()):
            raise Unbuilt("this build has no MPS backend")
        trial = torch.empty(1).to(device)
        if self.xpu and device == "xpu":
            return str(self.xpu.get_device_name(trial.device))
        return str(torch.cuda.get_device_name(trial.device)) if trial.is_cuda else ""

    def put(self, data, wire, kind, shape):
        # type: (bytes, str, str, list[int]) -> Any
        if hasattr(torch, "frombuffer"):
            tensor = torch.frombuffer(bytearray(data), dtype=getattr(torch, wire)).reshape(shape)
        else:
            tensor = torch.tensor(host_array(data, wire, shape))
        return tensor.to(getattr(torch, kind)).to(self.device)

    def get(self, value):
        # type: (Any) -> tuple[str, list[int], list[float]]
        numbers = value.detach().cpu().double().reshape(-1).tolist()
        return str(value.dtype).split(".")[-1], list(value.shape), numbers

    def place(self, value):
        # type: (Any) -> str
        return str(value.device.type)

    def differentiate(self, function, names):
        # type: (Function, list[str]) -> Differentiated
        def differentiated(values):
            # type: (Values) -> tuple[Any, list[Any]]
            leaves = [values[name].detach().requires_grad_() for name in names]
            loss = function(merged(values, names, leaves))["loss"]
            loss.backward()
            return loss, [leaf.grad for leaf in leaves]

        return differentiated


RUNNER = TorchRunner()
