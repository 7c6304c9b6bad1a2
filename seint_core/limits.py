"""How large a job may be. Each limit is checked before the memory is taken."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from seint_core.backend import Namespace, free_memory
from seint_core.errors import SeintError, ShapeError

MAX_FILE_BYTES = 500 * 2**20
MAX_ELEMENTS = 20_000_000
MAX_COLUMNS = 10_000
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_ARCHIVE_ENTRIES = 20_000
MAX_CONVERSION_SECONDS = 300
# Work on every pair of points needs little memory when done in blocks, but its time grows all the same.
# This many visits to a pair take a few cores an hour or two. A GPU is allowed more.
MAX_PAIR_VISITS = 10**13
MAX_PAIR_VISITS_ON_GPU = 10**15
# Areas are roots of fourth powers, which must fit in float64.
MAX_COORDINATE = 1e60

_TOO_SMALL_TO_ASK = 2**27
_ON_THE_CPU = " Or work on the CPU, with backend='numpy'."


def check_file_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ShapeError(
            f"{name}: the file has {size / 2**20:,.0f} MB and the limit is {MAX_FILE_BYTES // 2**20} MB. "
            "Export it coarser, or in a binary format."
        )


def check_count(name: str, count: int, things: str) -> None:
    if count > MAX_ELEMENTS:
        raise ShapeError(
            f"{name}: it has {count:,} {things} and the limit is {MAX_ELEMENTS:,}. Simplify or thin it first."
        )


def check_columns(name: str, count: int) -> None:
    if count > MAX_COLUMNS:
        raise ShapeError(
            f"{name}: it has {count:,} columns and the limit is {MAX_COLUMNS:,}. Save one point to a row."
        )


def check_unpacked_size(name: str, unpacked: int) -> None:
    if unpacked > MAX_UNPACKED_BYTES:
        raise ShapeError(
            f"{name}: it unpacks to {unpacked / 2**30:,.1f} GB and the limit is "
            f"{MAX_UNPACKED_BYTES // 2**30} GB. Split it, or export it coarser."
        )


def check_entries(name: str, entries: int) -> None:
    if entries > MAX_ARCHIVE_ENTRIES:
        raise ShapeError(
            f"{name}: it has {entries:,} entries and the limit is {MAX_ARCHIVE_ENTRIES:,}. Split it."
        )


def check_point_pairs(rows: int, columns: int, visits: int, remedy: str, xp: Namespace = np) -> None:
    """`visits` is the work on a pair, in units of that on one distance."""
    limit = (MAX_PAIR_VISITS if xp is np else MAX_PAIR_VISITS_ON_GPU) // visits
    if int(rows) * int(columns) > limit:
        raise SeintError(
            f"Work on all pairs of {rows:,} by {columns:,} points would take hours or days. "
            f"The limit is {math.isqrt(limit):,} by as many. {remedy}"
        )


def conversion_seconds(size: int) -> int:
    """How long a compiled reader may take over so many bytes. On a damaged file it may never end."""
    return min(60 + size // 10_000, MAX_CONVERSION_SECONDS)


def check_memory(needed: float, remedy: str, xp: Namespace = np) -> None:
    if needed > _TOO_SMALL_TO_ASK and needed > (free := free_memory(xp)):
        raise SeintError(
            f"This needs about {needed / 2**30:,.1f} GB of memory and {free / 2**30:,.1f} GB is free. "
            + remedy
            + _ON_THE_CPU * (xp is not np)
        )


@contextmanager
def explained_memory() -> Iterator[None]:
    """For what the estimates miss, such as another program filling the GPU. Also a decorator."""
    try:
        yield
    except MemoryError as error:  # CuPy's OutOfMemoryError is one.
        on_gpu = type(error).__module__.startswith("cupy")
        raise SeintError(
            f"The {'GPU' if on_gpu else 'computer'} ran out of memory. Use fewer samples or shapes."
            + _ON_THE_CPU * on_gpu
        ) from None
