"""How much memory an object keeps alive."""

import gc
import sys
from types import FrameType, FunctionType, ModuleType

import numpy as np


def sizes(*roots: object) -> dict[int, int]:
    """The bytes of each object that the roots lead to, by its identity, so that shared data counts once."""
    seen: dict[int, object] = {}
    waiting = list(roots)
    while waiting:
        one = waiting.pop()
        if id(one) in seen or isinstance(one, type | ModuleType | FrameType):
            continue
        seen[id(one)] = one
        if isinstance(one, FunctionType):
            waiting.append(one.__closure__)
        else:
            waiting += [one.base] if isinstance(one, np.ndarray) else gc.get_referents(one)
    return {identity: sys.getsizeof(one) for identity, one in seen.items()}


def footprint(*roots: object) -> int:
    return sum(sizes(*roots).values())
