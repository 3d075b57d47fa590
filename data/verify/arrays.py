"""The operations for a library with NumPy's interface. It has no network layers, so those are composed."""

MYPY = False
if MYPY:
    from typing import Any, Callable  # noqa: F401, UP035


def array_operations(xp):
    # type: (Any) -> dict[str, Callable[..., Any]]
    def log_softmax(x, dim):
        # type: (Any, int) -> Any
        shifted = x - x.max(axis=dim, keepdims=True)
        return shifted - xp.log(xp.exp(shifted).sum(axis=dim, keepdims=True))

    def conv2d(x, w, stride, padding):
        # type: (Any, Any, int, int) -> Any
        x = xp.pad(x, [(0, 0), (0, 0), (padding, padding), (padding, padding)], "constant")
        height, width = x.shape[2] - w.shape[2] + 1, x.shape[3] - w.shape[3] + 1
        windows = [
            x[:, :, i : i + height : stride, j : j + width : stride]
            for i in range(w.shape[2])
            for j in range(w.shape[3])
        ]
        filters = w.reshape(w.shape[0], w.shape[1], -1)
        return xp.tensordot(xp.stack(windows, 2), filters, ((1, 2), (1, 2))).transpose(0, 3, 1, 2)

    def tiles(x, size):
        # type: (Any, int) -> Any
        return x.reshape(x.shape[0], x.shape[1], -1, size, x.shape[3] // size, size)

    return {
        "copy": xp.copy,
        "cast": lambda x, like: x.astype(like.dtype),
        "reshape": lambda x, *shape: x.reshape(shape),
        "rows": lambda x, start, count: x[start : start + count],
        "transpose": xp.transpose,
        "add": xp.add,
        "subtract": xp.subtract,
        "multiply": xp.multiply,
        "divide": xp.true_divide,
        "exp": xp.exp,
        "sqrt": xp.sqrt,
        "tanh": xp.tanh,
        "sign": xp.sign,
        "relu": lambda x: xp.maximum(x, 0),
        "matmul": xp.matmul,
        "sum": lambda x, dim=None: xp.sum(x, axis=dim),
        "mean": lambda x, dim=None: xp.mean(x, axis=dim),
        "max": lambda x, dim=None: xp.max(x, axis=dim),
        "min": lambda x, dim=None: xp.min(x, axis=dim),
        "argmax": lambda x, dim=None: xp.argmax(x, axis=dim),
        "argmin": lambda x, dim=None: xp.argmin(x, axis=dim),
        "softmax": lambda x, dim: xp.exp(log_softmax(x, dim)),
        "one_hot": lambda labels, count: xp.eye(count, dtype="float32")[labels],
        "cross_entropy": lambda x, labels: -log_softmax(x, 1)[xp.arange(len(labels)), labels].mean(),
        "conv2d": conv2d,
        "max_pool": lambda x, size: tiles(x, size).max(axis=(3, 5)),
        "avg_pool": lambda x, size: tiles(x, size).mean(axis=(3, 5)),
    }
