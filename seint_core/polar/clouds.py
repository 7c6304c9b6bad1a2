"""Padded batches of point clouds, checked once so that the loss can trust them."""

from dataclasses import dataclass, replace

from seint_core.backend import Array, Namespace, move, namespace, real_array
from seint_core.errors import ShapeError
from seint_core.limits import MAX_COORDINATE

_PAD = "Pad clouds to one size and give a mask; for PyTorch tensors use seint_core.torch.SEINTLoss."


@dataclass(frozen=True, eq=False)
class Clouds:
    """B clouds of up to n points.

    Attributes:
        points: (B, n, p) floats, finite, and zero where they are padding.
        weights: (B, n) summing to 1 in each cloud and zero on padding, or None for equal ones.
        even: Whether each cloud's real points weigh the same.
        batched: Whether the caller gave a batch, and not one cloud.
        broken: (B,) which clouds held a NaN or an infinity and were zeroed, or None if none did.
    """

    points: Array
    weights: Array | None
    even: bool
    batched: bool
    broken: Array | None = None

    @classmethod
    def of(
        cls, name: str, points: Array, mask: Array | None = None, weights: Array | None = None
    ) -> "Clouds":
        """From (n, p) or (B, n, p) points, with an entry of `mask` and of `weights` for each."""
        points = real_array(points, name, _PAD)
        if points.ndim not in (2, 3) or points.size == 0:
            raise ShapeError(
                f"{name} has shape {points.shape}. Give one cloud, (n, p), or a batch, (B, n, p), not empty."
            )
        xp, batched = namespace(points), points.ndim == 3
        if points.dtype.kind != "f":
            points = points.astype(xp.float64)
        masses = _masses(name, points, mask, weights)
        if not batched:
            points, masses = points[None], None if masses is None else masses[None]
        if masses is not None:
            points = xp.where(masses[..., None] > 0, points, 0)
        broken = None
        if not float(xp.abs(points).max()) < MAX_COORDINATE:
            broken = ~(xp.abs(points.astype(xp.float64)) < MAX_COORDINATE).all(axis=(1, 2))
            points = xp.where(broken[:, None, None], 0, points)
        return cls(points, masses, weights is None, batched, broken)

    def __len__(self) -> int:
        return len(self.points)

    def part(self, clouds: slice, xp: Namespace) -> "Clouds":
        """Some of the clouds, in NumPy or CuPy."""
        weights = None if self.weights is None else move(self.weights[clouds], xp)
        return replace(self, points=move(self.points[clouds], xp), weights=weights, broken=None)

    def repeated(self, count: int) -> "Clouds":
        """A single cloud, `count` times over."""
        if self.batched or count == 1:
            return self

        def repeat(array: Array | None) -> Array | None:
            return None if array is None else namespace(array).broadcast_to(array, (count, *array.shape[1:]))

        return replace(
            self, points=repeat(self.points), weights=repeat(self.weights), broken=repeat(self.broken)
        )


def _masses(name: str, points: Array, mask: Array | None, weights: Array | None) -> Array | None:
    xp = namespace(points)

    def per_point(what: str, values: Array) -> Array:
        values = move(real_array(values, f"{name}_{what}"), xp)
        if values.shape != points.shape[:-1]:
            raise ShapeError(
                f"{name}_{what} has shape {values.shape}. Give one entry for each point: {points.shape[:-1]}."
            )
        return values

    if mask is not None:
        mask = per_point("mask", mask)
        if mask.dtype.kind != "b":
            if not ((mask == 0) | (mask == 1)).all():
                raise ShapeError(
                    f"{name}_mask must be true or false (1 or 0). For weights use {name}_weights."
                )
            mask = mask != 0
    if weights is not None:
        masses = per_point("weights", weights).astype(xp.float64)
        masses = masses if mask is None else xp.where(mask, masses, 0)
        if not (xp.isfinite(masses) & (masses >= 0)).all():
            raise ShapeError(f"{name}_weights must be finite, and zero or more.")
    elif mask is None or mask.all():
        return None
    else:
        masses = mask.astype(xp.float64)
    largest = masses.max(axis=-1, keepdims=True)
    if not largest.all():
        which = f"{name}[{int(largest.argmin())}]" if points.ndim == 3 else name
        raise ShapeError(f"{which} has no real point: all are masked or weigh nothing. Leave that cloud out.")
    masses /= largest
    return masses / masses.sum(axis=-1, keepdims=True)
