"""Example shapes, generated on first use. All are about 100 across and declare no unit."""

import functools
from collections.abc import Callable

import numpy as np

from seint_core.errors import check_choice, check_integer
from seint_core.limits import check_memory
from seint_core.shapes.gallery import outlines, parts, runner, sweeps
from seint_core.shapes.gallery.modelling import Mesh
from seint_core.shapes.shape import Shape

_SOLIDS: dict[str, Callable[[], Mesh]] = {
    "runner": lambda: runner.runner(0.0),
    "gear": parts.gear,
    "knot": sweeps.knot,
    "helix": sweeps.helix,
    "mirrored helix": sweeps.mirrored_helix,
    "bracket": parts.bracket,
    "drilled bracket": parts.drilled_bracket,
    "mug": parts.mug,
    "plank": lambda: sweeps.plank(0),
    "twisted plank": lambda: sweeps.plank(180),
    "shell": sweeps.shell,
    "vase": sweeps.vase,
    "rook": parts.rook,
    "chair": parts.chair,
    "propeller": parts.propeller,
    "torus": sweeps.torus,
}
_OUTLINES: dict[str, Callable[[], np.ndarray]] = {
    "fish": outlines.fish,
    "cat": outlines.cat,
    "key": outlines.key,
    "heart": outlines.heart,
    "star": outlines.star,
    "circle": outlines.circle,
}

SOLIDS = tuple(_SOLIDS)
OUTLINES = tuple(_OUTLINES)
NAMES = SOLIDS + OUTLINES


def get(name: str) -> Shape:
    """A closed mesh from SOLIDS, or from OUTLINES evenly spaced 2-D points in order."""
    check_choice("The gallery shape", name, NAMES)
    return Shape(*(array.copy() for array in _build(name)), name=name)


def gallop(frames: int = 24) -> list[Shape]:
    """One stride of the runner, evenly spaced in time, so that the last frame leads into the first."""
    check_integer("frames", frames, 1)
    check_memory(frames * sum(array.nbytes for array in _build("runner")), "Use fewer frames.")
    return [Shape(*runner.runner(frame / frames), name=f"runner {frame + 1}") for frame in range(frames)]


@functools.cache
def _build(name: str) -> tuple[np.ndarray, ...]:
    return _SOLIDS[name]() if name in _SOLIDS else (_OUTLINES[name](),)
