"""What the hand did, as the browser reports it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

KINDS = ("move", "pick", "remove", "click", "stroke", "turn", "slide", "fail")
_FARTHEST = 1e70


@dataclass(frozen=True, eq=False)
class Gesture:
    """Attributes:
    kind: A "move", "pick" or "remove" of handle `index`; a "click" at `place`; a "stroke" through `points`;
        a "turn" to the angles in `place`; a "slide" to step `index`; an upload's "fail" with status `index`.
    held: Whether the hand is still down.
    """

    kind: str
    index: int = 0
    place: tuple[float, ...] = ()
    points: np.ndarray | None = None
    held: bool = False

    @classmethod
    def of(cls, sent: dict[str, Any]) -> "Gesture":
        """Raises ValueError, TypeError or KeyError for anything that our JavaScript would not send."""
        kind, index = sent["kind"], sent.get("index", 0)
        place, points = (np.array(sent.get(name, []), dtype=float) for name in ("place", "points"))
        sizes = {"move": 2, "click": 2, "turn": 3}
        if (
            kind not in KINDS
            or not isinstance(index, int)
            or index < 0
            or place.shape != (sizes.get(kind, 0),)
        ):
            raise ValueError(kind)
        if not all((np.abs(array) < _FARTHEST).all() for array in (place, points)):
            raise ValueError(kind)
        stroke = points.reshape(-1, 2) if kind == "stroke" else None
        return cls(kind, index, tuple(place.tolist()), stroke, bool(sent.get("held")))


Listener: TypeAlias = Callable[[Gesture], None]
