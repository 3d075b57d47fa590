import importlib.util
import pkgutil
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from arrays import array_operations
from harness import Lacks, Runner, Unbuilt, host_array, merged

PLATFORMS = {"cpu": "cpu", "cuda": "gpu", "mps": "METAL"}
PLUGINS = {"cuda": ("jax_cuda", "jax_rocm", "jax_plugins.xla_"), "mps": ("jax_plugins.metal",)}


def has_module(prefixes: "tuple[str, ...]") -> bool:
    """jax_plugins is a namespace package, which pkgutil does not list."""
    names = [each.name for each in pkgutil.iter_modules()]
    plugins = importlib.util.find_spec("jax_plugins")
    if plugins and plugins.submodule_search_locations:
        names += [
            each.name for each in pkgutil.iter_modules(plugins.submodule_search_locations, "jax_plugins.")
        ]
    return any(name.startswith(prefixes) for name in names)


def pool(x: Any, size: int, start: float, combine: Any) -> Any:
    window = (1, 1, size, size)
    return jax.lax.reduce_window(x, start, combine, window, window, "VALID")


class JaxRunner(Runner):
    operations = {
        **array_operations(jnp),
        "relu": jax.nn.relu,
        "softmax": jax.nn.softmax,
        "cross_entropy": lambda x, labels: (
            -jnp.take_along_axis(jax.nn.log_softmax(x), labels[:, None], 1).mean()
        ),
        "conv2d": lambda x, w, stride, padding: jax.lax.conv_general_dilated(
            x, w, (stride, stride), [(padding, padding)] * 2
        ),
        "max_pool": lambda x, size: pool(x, size, -jnp.inf, jax.lax.max),
        "avg_pool": lambda x, size: pool(x, size, 0.0, jax.lax.add) / size**2,
    }

    def is_for_rocm(self) -> bool:
        return has_module(("jax_rocm", "jax_plugins.xla_rocm"))

    def offers(self) -> "list[str]":
        return [name for name in PLUGINS if PLATFORMS[name] == jax.default_backend()]

    def open(self, device: str) -> str:
        # Metal has no 64-bit numbers.
        self.is_wide = device != "mps"
        jax.config.update("jax_enable_x64", self.is_wide)
        try:
            self.device = jax.devices(PLATFORMS[device])[0]
        except RuntimeError as error:
            if has_module(PLUGINS.get(device, ("",))) or "failed to initialize" in str(error):
                raise
            raise Unbuilt("its plug-in for this device is not installed") from error
        jax.config.update("jax_default_device", self.device)
        return "" if device == "cpu" else str(self.device.device_kind)

    def put(self, data: bytes, wire: str, kind: str, shape: "list[int]") -> Any:
        if kind.endswith("64") and not self.is_wide:
            raise Lacks(kind)
        return jax.device_put(host_array(data, wire, shape).astype(jnp.dtype(kind)), self.device)

    def to_host(self, value: Any) -> Any:
        return jax.device_get(value)

    def place(self, value: Any) -> str:
        platform = next(iter(value.devices())).platform
        return next((name for name in PLATFORMS if PLATFORMS[name] == platform), str(platform))

    def differentiate(self, function: "Callable[[Any], Any]", names: "list[str]") -> "Callable[[Any], Any]":
        def loss(leaves: Any, values: Any) -> Any:
            return function(merged(values, names, leaves))["loss"]

        compiled = jax.jit(jax.value_and_grad(loss))
        return lambda values: compiled([values[name] for name in names], values)


RUNNER = JaxRunner()
