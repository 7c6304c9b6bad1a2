"""Names for values by their content: the keys of the cache."""

import hashlib
from contextlib import suppress
from dataclasses import fields, is_dataclass
from types import FunctionType
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from seint_core.polar import References

Value = TypeVar("Value")

_known: WeakKeyDictionary[Any, str] = WeakKeyDictionary()


def digest(*values: object) -> str:
    """Equal only for equal content. Arrays and frozen dataclasses must not have been changed in place."""
    return hashlib.sha256(_described(values).encode()).hexdigest()[:32]


def identified(value: Value, key: str) -> Value:
    """Names a result by the digest of what it was made from, which spares reading the result itself."""
    with suppress(TypeError):  # A number or a tuple, which is quick to read.
        _known.setdefault(value, key)
    return value


def _described(value: Any) -> str:
    if value is None or isinstance(value, str | int | float | np.generic):
        return repr(value)
    if isinstance(value, tuple | list):
        return f"({','.join(map(_described, value))})"
    if isinstance(value, dict):
        return "dict" + _described(list(value.items()))
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()}"
    if isinstance(value, References):
        return _described(value.support)
    if isinstance(value, FunctionType) and "<" not in value.__qualname__:
        return f"{value.__module__}.{value.__qualname__}"
    if (known := _known.get(value)) is not None:
        return known
    if not (is_dataclass(value) and value.__dataclass_params__.frozen):  # type: ignore[union-attr]
        raise TypeError(f"{value!r} cannot be named by its content.")
    parts = [getattr(value, f.name) for f in fields(value)]
    return _known.setdefault(value, digest(type(value).__qualname__, *parts))
