"""A stand-in for CuPy that computes with NumPy, and refuses what CuPy's source (14.0 to 14.3) refuses.

Host and device arrays never mix, results are never scalars, and only what is listed below exists: read CuPy's
source before adding to a list. It says nothing of real kernels, or of speed.
"""

import sys
import types

import numpy as np

from seint_core import backend

_UFUNCS = """abs add arcsin ceil exp expm1 floor isfinite log matmul maximum minimum multiply negative power
    sign sin sqrt subtract"""
# Each name, with the keywords that it may be given.
_FUNCTIONS = dict.fromkeys(_UFUNCS.split(), "out") | {
    **dict.fromkeys(["arange", "empty", "empty_like", "eye", "full", "ones", "ones_like"], "dtype"),
    **dict.fromkeys(["zeros", "zeros_like", "ascontiguousarray"], "dtype"),
    **dict.fromkeys(["broadcast_to", "einsum", "flatnonzero", "moveaxis", "where"], ""),
    **dict.fromkeys(["concatenate", "roll", "sort", "stack"], "axis"),
    "argsort": "axis kind",
    "bincount": "minlength",
    "copyto": "where",
    "diff": "axis prepend",
    "searchsorted": "side",
}
_METHODS = {
    **dict.fromkeys(["all", "any", "argmax", "argmin", "max", "mean", "min", "sum"], "axis keepdims"),
    **dict.fromkeys(["argsort", "cumsum", "partition", "repeat", "sort", "take"], "axis"),
    **dict.fromkeys(["copy", "diagonal", "dot", "ravel", "reshape", "swapaxes", "transpose", "view"], ""),
    "astype": "order copy",
    "clip": "out",
}
_ATTRIBUTES = {"T", "dtype", "nbytes", "ndim", "shape", "size"}
# These read a size or a check back from the device.
_WAITING = {"__bool__", "__float__", "__int__", "bincount", "flatnonzero"}


class DeviceArray:
    __array_ufunc__ = None
    waits = 0  # How often the host has waited for the device.

    def __init__(self, values):
        self._values = np.asarray(values)

    def get(self):
        DeviceArray.waits += 1
        return self._values.copy()

    def __array__(self, *_, **__):
        raise TypeError("implicit conversion of a device array to NumPy")

    def __getattr__(self, name):
        if name in _ATTRIBUTES:
            return _wrap(getattr(self._values, name))
        if name not in _METHODS:
            raise AttributeError(name)
        return _on_device(getattr(self._values, name), _METHODS[name])

    def __iter__(self):
        return map(DeviceArray, self._values)


def _unwrap(value):
    if isinstance(value, np.ndarray):
        raise TypeError("a NumPy array in a device operation")
    if isinstance(value, list | tuple):
        return type(value)(map(_unwrap, value))
    return value._values if isinstance(value, DeviceArray) else value


def _wrap(value):
    if isinstance(value, tuple):
        return tuple(map(_wrap, value))
    return DeviceArray(value) if isinstance(value, np.ndarray | np.generic) else value


def _check(function, arguments):
    name, owner = function.__name__, getattr(function, "__self__", None)
    indexing = name in ("__getitem__", "__setitem__")
    operands = (
        isinstance(function, np.ufunc) or name.startswith("__") or name in ("where", "searchsorted", "dot")
    )
    if operands and any(isinstance(value, list | tuple) for value in arguments[indexing:]):
        raise TypeError(f"a list as an operand of {name}")
    if name in ("sort", "partition") and isinstance(owner, np.ndarray) and not owner.flags.c_contiguous:
        raise NotImplementedError("sorting in place needs a contiguous array")
    if name == "partition" and not isinstance(arguments[0], int):
        raise TypeError("kth must be Python's int")
    index = (arguments[0] if isinstance(arguments[0], tuple) else arguments[:1]) if indexing else ()
    DeviceArray.waits += name in _WAITING or any(getattr(part, "dtype", "") == "bool" for part in index)


def _on_device(function, keywords=""):
    def call(*arguments, **options):
        if unknown := options.keys() - keywords.split():
            raise TypeError(f"{function.__name__} is not known to take {unknown}")
        _check(function, arguments := _unwrap(arguments))
        return _wrap(function(*arguments, **{key: _unwrap(value) for key, value in options.items()}))

    if function is np.add:
        call.at = _on_device(np.add.at)
    return call


def _forward(name):
    return lambda self, *arguments: _on_device(getattr(self._values, name))(*arguments)


_BINARY = "add sub mul truediv mod pow matmul and or lshift"
_OTHERS = "lt le gt ge eq ne abs neg invert len bool int float getitem setitem"
for _name in _OTHERS.split() + [prefix + name for name in _BINARY.split() for prefix in ("", "r", "i")]:
    setattr(DeviceArray, f"__{_name}__", _forward(f"__{_name}__"))


class StrictCupy(types.ModuleType):
    ndarray = DeviceArray
    float64, int64 = np.float64, np.int64
    linalg = types.SimpleNamespace(
        eigh=_on_device(np.linalg.eigh), norm=_on_device(np.linalg.norm, "ord axis")
    )
    cuda = types.SimpleNamespace(
        runtime=types.SimpleNamespace(getDevice=lambda: 0, memGetInfo=lambda: (2**33, 2**33)),
        get_current_stream=lambda: types.SimpleNamespace(ptr=0),
    )

    def get_default_memory_pool(self):
        return types.SimpleNamespace(free_bytes=lambda: 0)

    def asarray(self, values, dtype=None):
        if isinstance(values, DeviceArray):
            return DeviceArray(np.asarray(values._values, dtype))
        return self.array(values, dtype)

    def array(self, values, dtype=None):
        return DeviceArray(np.array(values, dtype))

    def __getattr__(self, name):
        if name not in _FUNCTIONS:
            raise AttributeError(name)
        return _on_device(getattr(np, name), _FUNCTIONS[name])


def install_stand_in(monkeypatch):
    """Makes the stand-in this test's working CuPy."""
    monkeypatch.setitem(sys.modules, "cupy", cupy := StrictCupy("cupy"))
    monkeypatch.setattr(backend, "gpu_problem", lambda: None)
    return cupy
