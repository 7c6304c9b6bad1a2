"""The cost k(x, x) + k(y, y) − 2 k(x, y) of each kernel, for a batch of pairs, a few rows at a time."""

import math
from dataclasses import dataclass

import numpy as np

from seint_core.backend import Array, namespace, row_dots
from seint_core.errors import OptionError
from seint_core.hilbert.options import KernelLike
from seint_core.transport.sinkhorn_gibbs import EVERY_ROW, ROUNDING, Costs

# |x|² + |y|² − 2 x·y is one matrix product, but cancels: its error is the rounding of the largest |x|².
# These are the squared radii, in bandwidths, up to which that is harmless.
_PRODUCT_IN_FLOAT32 = 30.0
_PRODUCT_IN_FLOAT64 = 1e5
_DIAGONAL_ROWS = 128


@dataclass(frozen=True)
class Kernel:
    kind: KernelLike
    bandwidth: float | None = None
    degree: int = 2

    @property
    def is_bounded(self) -> bool:
        return isinstance(self.kind, str) and self.kind in ("gaussian", "laplacian")

    @property
    def is_radial(self) -> bool:
        return isinstance(self.kind, str) and self.kind != "polynomial"

    def costs(self, x: Array, y: Array) -> Costs:
        """Between (batch, n, p) and (batch, m, p) points."""
        return _RadialCosts(self, x, y) if self.is_radial else _GramCosts(self, x, y)


class _RadialCosts:
    """Of the kernels whose cost depends on |x − y| alone."""

    def __init__(self, kernel: Kernel, x: Array, y: Array) -> None:
        xp = namespace(x)
        self._kernel, self._x, self._y = kernel, x, y
        self.shape = len(x), x.shape[1], y.shape[1]
        count, dimension = x.shape[1:]
        # A row per axis: sums over a short last axis are slow.
        lifted = xp.empty((len(x), dimension + 2, count + y.shape[1]))
        both = lifted[:, :dimension]
        both[:, :, :count], both[:, :, count:] = x.transpose(0, 2, 1), y.transpose(0, 2, 1)
        both -= both.sum(axis=2, keepdims=True) / both.shape[2]
        self._unit = 1 / (kernel.bandwidth or 1.0)
        _check_bandwidth(kernel.bandwidth, float(xp.abs(both).max()))
        both *= self._unit
        squares = xp.einsum("bpn,bpn->bn", both, both)
        self._largest = float(squares.max())
        lifted[:, -2, :count], lifted[:, -1, :count] = squares[:, :count], 1
        lifted[:, -2, count:], lifted[:, -1, count:] = -1, -squares[:, count:]
        both[:, :, count:] *= 2
        self._lifted = {"float64": lifted}
        self.reach = 4 * self._largest
        if kernel.kind != "linear":
            self.reach = -2 * math.expm1(-self.reach if kernel.kind == "gaussian" else -math.sqrt(self.reach))
        self.rounding = ROUNDING * max(self.reach, min(self._largest, _PRODUCT_IN_FLOAT64))

    def take(self, problems: np.ndarray) -> Costs:
        chosen = namespace(self._x).asarray(problems)
        return _RadialCosts(self._kernel, self._x[chosen], self._y[chosen])

    def scaled(self, factor: float, dtype: str, rows: slice = EVERY_ROW) -> Array:
        xp = namespace(self._x)
        kind = self._kernel.kind
        if kind == "linear":
            # float32 is asked for only where epsilon is far above its rounding, but its range is short.
            exact = dtype == "float64" or not 1e-20 < self._largest < 1e20
            block = self._product("float64" if exact else dtype, rows)
            block *= -factor
            return block.astype(dtype, copy=False)
        if self._largest > _PRODUCT_IN_FLOAT64 or (kind == "laplacian" and dtype == "float64"):
            block = self._differences(rows)
        elif kind == "gaussian" and 0.1 < self._largest < _PRODUCT_IN_FLOAT32:
            block = self._product(dtype, rows)
        else:
            block = self._product("float64", rows)
        if self._largest > 1e30 or self._largest < 1e-20:
            xp.maximum(block, -1e30, out=block)
        else:
            block = block.astype(dtype, copy=False)
        return self._saturated(block, factor).astype(dtype, copy=False)

    def precise(self) -> Array:
        block = self._differences(EVERY_ROW)
        return -block if self._kernel.kind == "linear" else self._saturated(block, 1, is_precise=True)

    def _saturated(self, block: Array, factor: float, is_precise: bool = False) -> Array:
        """−|x − y|² in bandwidths -> `factor` times the cost of a bounded kernel, in place."""
        xp, kind = namespace(block), self._kernel.kind
        if kind == "laplacian":
            xp.negative(xp.sqrt(xp.abs(block, out=block), out=block), out=block)
        if is_precise or self.reach < 1:
            xp.expm1(block, out=block)  # Slower, but keeps the digits of costs that are all small.
        else:
            if (4 * self._largest if kind == "gaussian" else 2 * math.sqrt(self._largest)) > 80:
                xp.maximum(block, -80, out=block)  # exp is many times slower where it underflows.
            xp.exp(block, out=block)
            block -= 1
        block *= -2 * factor
        return block

    def _product(self, dtype: str, rows: slice) -> Array:
        """−|x − y|², in bandwidths."""
        if dtype not in self._lifted:
            self._lifted[dtype] = self._lifted["float64"].astype(dtype)
        lifted, count = self._lifted[dtype], self.shape[1]
        return lifted[:, :, :count][:, :, rows].transpose(0, 2, 1) @ lifted[:, :, count:]

    def _differences(self, rows: slice) -> Array:
        """The same without cancellation."""
        x, y = self._x[:, rows], self._y
        block = namespace(x).zeros((len(x), x.shape[1], y.shape[1]))
        for axis in range(x.shape[2]):
            gaps = x[:, :, None, axis] - y[:, None, :, axis]
            gaps *= self._unit
            gaps *= gaps
            block -= gaps
        return block


class _GramCosts:
    """Of the polynomial kernel and of the user's own, from the kernel's values."""

    def __init__(self, kernel: Kernel, x: Array, y: Array) -> None:
        self._kernel, self._x, self._y = kernel, x, y
        self.shape = len(x), x.shape[1], y.shape[1]
        self._is_wide = not callable(kernel.kind) and self._check_polynomial() < 0.5
        self._own_x, self._own_y = self._diagonal(x), self._diagonal(y)
        self._largest = max(float(namespace(x).abs(own).max()) for own in (self._own_x, self._own_y))
        self.rounding = ROUNDING * self._largest * kernel.degree
        # The cost is a squared distance, so the triangle inequality through one point bounds it.
        from_x, from_y = (
            own + self._own_x[:, :1] - 2 * self._gram(x[:, :1], points)[:, 0]
            for points, own in ((x, self._own_x), (y, self._own_y))
        )
        self.reach = sum(math.sqrt(max(0, float(costs.max()))) for costs in (from_x, from_y)) ** 2

    def take(self, problems: np.ndarray) -> Costs:
        chosen = namespace(self._x).asarray(problems)
        return _GramCosts(self._kernel, self._x[chosen], self._y[chosen])

    def scaled(self, factor: float, dtype: str, rows: slice = EVERY_ROW) -> Array:
        block = -2 * self._gram(self._x[:, rows], self._y)
        block += self._own_x[:, rows, None]
        block += self._own_y[:, None]
        if callable(self._kernel.kind):
            slack = 1e-5 * self._largest
            if not -slack <= float(block.min()) <= float(block.max()) <= self.reach * 1.001 + slack:
                raise OptionError(
                    "The kernel is not positive definite: k(x, x) + k(y, y) − 2 k(x, y) is not a squared "
                    "distance on these points. Give a similarity, not a distance."
                )
        block = block.clip(0, self.reach, out=block)
        block *= factor
        return block.astype(dtype, copy=False)

    def precise(self) -> Array:
        return self.scaled(1, "float64")

    def _diagonal(self, points: Array) -> Array:
        xp = namespace(points)
        if not callable(self._kernel.kind):
            return self._polynomial(row_dots(points, points))
        pieces = (
            points[:, start : start + _DIAGONAL_ROWS] for start in range(0, points.shape[1], _DIAGONAL_ROWS)
        )
        return xp.concatenate([self._gram(piece, piece).diagonal(0, 1, 2) for piece in pieces], axis=1)

    def _gram(self, x: Array, y: Array) -> Array:
        if not callable(function := self._kernel.kind):
            return self._polynomial(x @ y.transpose(0, 2, 1))
        xp = namespace(x)
        grams = [xp.asarray(function(left, right)) for left, right in zip(x, y, strict=True)]
        wanted = x.shape[1], y.shape[1]
        if grams[0].shape != wanted or grams[0].dtype.kind not in "biuf":
            raise OptionError(
                f"The kernel gave {grams[0].dtype.name} of shape {grams[0].shape} for {wanted[0]} and {wanted[1]} "
                "points. It must take (n, p) and (m, p) arrays and return (n, m) real numbers."
            )
        stacked = xp.stack(grams).astype(np.float64, copy=False)
        if not xp.isfinite(stacked).all():
            raise OptionError("The kernel gave NaN or infinite values. It must be finite on these points.")
        return stacked

    def _check_polynomial(self) -> float:
        """The largest x·y / h²."""
        bandwidth = self._kernel.bandwidth or 1.0
        radius = max(float(row_dots(points, points).max()) for points in (self._x, self._y)) ** 0.5
        _check_bandwidth(bandwidth, radius)
        if self._kernel.degree * math.log10(1 + (largest := (radius / bandwidth) ** 2)) > 100:
            raise OptionError(
                "The polynomial kernel overflows here. Use a larger bandwidth or a lower degree."
            )
        return largest

    def _polynomial(self, dots: Array) -> Array:
        xp, bandwidth, degree = namespace(dots), self._kernel.bandwidth or 1.0, self._kernel.degree
        dots = dots / bandwidth / bandwidth
        # The kernel less 1 has the same costs, and keeps their digits when every value is near 1.
        return xp.expm1(degree * xp.log1p(dots)) if self._is_wide else (dots + 1) ** degree


def _check_bandwidth(bandwidth: float | None, radius: float) -> None:
    """The square of a radius in bandwidths must fit in float64."""
    if bandwidth and radius and not 1e-125 < radius / bandwidth < 1e125:
        fault, remedy = ("small", "larger") if radius > bandwidth else ("large", "smaller")
        raise OptionError(f"bandwidth={bandwidth:g} is too {fault} for these points. Use a {remedy} one.")
