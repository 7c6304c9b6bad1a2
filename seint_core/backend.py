"""Picks NumPy or CuPy once, at the entry. Everything below follows its arrays."""

import contextlib
import functools
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from seint_core.errors import OptionError, ShapeError

Array: TypeAlias = Any  # numpy.ndarray or cupy.ndarray
Namespace: TypeAlias = Any  # the numpy or the cupy module

BACKENDS = ("auto", "numpy", "cupy")

# Operations that take two cores about 50 ms; below that, copies and kernel launches eat the gain.
GPU_WORTHWHILE = 2e9
_CPU_BLOCK = 2**17
_GPU_BLOCK = 2**26


def namespace(array: object) -> Namespace:
    """The library that owns `array`. Never imports CuPy: whoever has a CuPy array already did."""
    cupy = sys.modules.get("cupy")
    # Another thread may be halfway through importing it.
    return cupy if isinstance(array, getattr(cupy, "ndarray", ())) else np


def to_host(array: Array) -> np.ndarray:
    return np.asarray(array) if namespace(array) is np else array.get()


def move(array: Array, xp: Namespace) -> Array:
    return to_host(array) if xp is np else xp.asarray(array)


def real_array(values: Any, subject: str, remedy: str = "") -> Array:
    """A caller's numbers as an array, where they are. `subject` begins any message, such as "its weights"."""
    if type(values) is not np.ndarray and np.ma.is_masked(values):
        raise ShapeError(f"{subject} must have no masked entries. Remove or fill them.")
    try:
        array = namespace(values).asarray(values)
    except (TypeError, ValueError, RuntimeError):
        raise ShapeError(f"{subject} must be a rectangular array of numbers. {remedy}".rstrip()) from None
    if array.dtype.kind not in "biuf":
        raise ShapeError(f"{subject} must be real numbers, not {array.dtype.name}. {remedy}".rstrip())
    return array


def host_floats(values: Any, subject: str, remedy: str) -> np.ndarray:
    """The same as float64, for work that is always done on the CPU."""
    return to_host(real_array(values, subject, remedy)).astype(np.float64, copy=False)


@functools.cache
def gpu_problem() -> str | None:
    """Why the GPU cannot be used, or None if it can."""
    try:
        import cupy
    except ImportError:
        return "CuPy is not installed (it comes with the 'cuda12' or 'cuda13' extra)"
    try:
        # A device count proves little: the kernel compiler, cuBLAS and cuSOLVER load on first use.
        square = cupy.ones((2, 2))
        float(cupy.linalg.eigh(square @ square)[0].sum())
    except Exception as error:  # CuPy's driver, runtime and compiler errors share no base class.
        return f"CuPy cannot run on this machine ({error})"
    return None


def choose(backend: str, arrays: Iterable[Array], operations: float) -> Namespace:
    """The library for a job of about `operations` arithmetic steps on `arrays`."""
    if backend == "numpy":
        return np
    wanted = operations >= GPU_WORTHWHILE or any(namespace(array) is not np for array in arrays)
    if backend == "auto" and not (wanted and gpu_problem() is None):
        return np
    if problem := gpu_problem():
        raise OptionError(f"backend='cupy' needs a working GPU, but {problem}. Use backend='auto'.")
    return sys.modules["cupy"]


def of_answer(backend: str, arrays: Iterable[Array]) -> Namespace:
    """The library for a caller's results. It must not depend on whether "auto" found a GPU."""
    return choose(backend, arrays, 0)


def block_elements(xp: Namespace) -> int:
    """How many numbers to work on at once: what a core's cache holds, or what keeps a GPU busy."""
    return _CPU_BLOCK if xp is np else _GPU_BLOCK


def free_memory(xp: Namespace) -> int:
    if xp is np:
        import psutil

        return psutil.virtual_memory().available
    return xp.cuda.runtime.memGetInfo()[0] + xp.get_default_memory_pool().free_bytes()


def perhaps(condition: Array) -> bool:
    """Whether it may hold anywhere, before work that is harmless otherwise. To ask a GPU is to wait for it."""
    return namespace(condition) is not np or bool(condition.any())


def row_dots(left: Array, right: Array) -> Array:
    """The dot product of each pair of rows. CuPy has no `vecdot`."""
    if namespace(left) is not np:
        return (left * right).sum(axis=-1)
    # `vecdot` calls BLAS for each row, which a short row does not repay.
    return np.vecdot(left, right) if left.shape[-1] > 64 else np.einsum("...i,...i->...", left, right)


def keep_heap(size: int) -> None:
    """Stops glibc from handing `size` bytes of temporaries back to the system after every call.

    It keeps up to twice the largest block it has seen freed, to a limit of 32 MB a block. Faulting
    those pages in again would add a quarter to the time of a pair, and double that of a small batch.
    """
    np.empty(min(size, 30 * 2**20), dtype=np.uint8)


@contextlib.contextmanager
def on_stream(device: int, stream: object) -> Iterator[Namespace]:
    """CuPy, queueing its work on another library's CUDA stream, and so in order with that library's."""
    cupy = choose("cupy", [], 0)
    with cupy.cuda.Device(device), cupy.cuda.Stream.from_external(stream):
        yield cupy
