"""An outline that flows down the gradient of a loss, towards a target. Lengths are in the target's RMS radii."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from pages.session.cache import cached
from pages.widgets.sampled import SampledShape
from seint_core.baselines import chamfer
from seint_core.errors import check_choice
from seint_core.parallel import cached_property
from seint_core.polar import Options, References
from seint_core.polar.clouds import Clouds
from seint_core.polar.loss import losses
from seint_core.shapes import Measure, Shape, gallery
from seint_core.shapes.gallery.outlines import even_outline

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]

POINTS = 96
STEPS = 200
COPIES = ("bent", "squashed", "mirrored")
STARTS = COPIES + gallery.OUTLINES
# The fewest references there can be. So many shapes satisfy it that a descent finds one.
ONE_REFERENCE = References([[0.0]])
# A loss below this is a distance of a thousandth of the radius: less than a pixel.
ZERO_LOSS = 1e-6
# A mean gap below this still looks like the target.
CLOSE_GAP = 0.03

_RATE = 0.4
_MOMENTUM = 0.85
_LONGEST_STEP = 0.05
# A loss this many times its recent best means that the steps are too long.
_OVERSHOOT = 1.5
# How far along the outline a point's gradient is shared, in radians: at the first step, and at the last.
_SMOOTHING = (1.5, 0.02)
_TRIAL_TURNS = 12
_FITTING_ROUNDS = 12


def as_outline(corners: np.ndarray) -> np.ndarray:
    """Evenly spaced points round a closed polygon, centred and of RMS radius 1."""
    return Measure.of(even_outline(corners, POINTS)).coordinates.T


def starting_outline(start: str, target: np.ndarray) -> np.ndarray:
    """An altered copy of the target, or an outline of the gallery."""
    check_choice("The start", start, STARTS)
    if start == "mirrored":
        return target * [-1, 1]
    if start == "bent":
        points = target + 0.34 * np.sin(target[:, ::-1] * [1.5, 1.7] + [1, 0])
    else:
        points = target * [1.25, 0.7] if start == "squashed" else as_outline(gallery.get(start).vertices)
    # On an exactly symmetric start, rounding would choose which way each of two twins goes.
    return points - points.mean(axis=0) + np.random.default_rng(0).normal(0, 1e-4, points.shape)


@cached
def outlines(start: str, target: str, drawn: SampledShape | None = None) -> tuple[SampledShape, SampledShape]:
    """The start and the target by name. A drawing takes the target's place."""
    goal = as_outline(drawn.points if drawn else gallery.get(target).vertices)
    return SampledShape.of_points(starting_outline(start, goal), "cloud"), SampledShape.of_points(
        goal, "target"
    )


@dataclass(frozen=True, eq=False)
class Flow:
    """A descent, and how it ended.

    Attributes:
        path: (STEPS + 1, n, 2) the points at each step.
        losses: (STEPS + 1,)
        target: (n, 2)
        any_size: Whether the loss was told to ignore size.
    """

    path: np.ndarray
    losses: np.ndarray
    target: np.ndarray
    any_size: bool = False

    @property
    def reach(self) -> float:
        """The radius of a ball about the origin that holds the target and the whole path."""
        return float(max(np.linalg.norm(points, axis=-1).max() for points in (self.path, self.target)))

    @property
    def travel(self) -> float:
        """How far a point ended from where it began, on average."""
        return float(np.linalg.norm(self.path[-1] - self.path[0], axis=1).mean())

    @property
    def outcome(self) -> Literal["close", "false zero", "stalled"]:
        """Whether the result looks like the target and, if not, whether the loss knows."""
        if self.gap < CLOSE_GAP:
            return "close"
        return "false zero" if self.losses[-1] < ZERO_LOSS else "stalled"

    @cached_property
    def overlay(self) -> np.ndarray:
        """The target, turned and shifted onto the result as closely as it goes, but not mirrored."""
        target = self.target * (Measure.of(self.path[-1]).rms_radius if self.any_size else 1)
        # A search can end in a worse pose than the one that the target has already.
        return min(_fitted(target, self.path[-1]), target, key=self._gap_to)

    @cached_property
    def gap(self) -> float:
        """The mean distance between the result's outline and the overlay's. It owes nothing to SEINT."""
        return self._gap_to(self.overlay)

    def _gap_to(self, target: np.ndarray) -> float:
        outlines = (Shape(even_outline(points, 8 * POINTS)) for points in (self.path[-1], target))
        return chamfer(*outlines) / Measure.of(target).rms_radius


@cached
def seint_flow(start: np.ndarray, target: np.ndarray, options: Options) -> Flow:
    """Under the squared SEINT distance."""
    options = replace(options, dtype="float64", backend="numpy", ground="euclidean")
    fixed = Clouds.of("The target", target)

    def loss(points: np.ndarray) -> tuple[float, np.ndarray]:
        values, (gradients, _) = losses(Clouds.of("The outline", points), fixed, options, (True, False))
        return values[0], gradients[0]

    # A higher power makes the loss steeper by about this much, on points that are some 2 radii apart.
    steepness = max(1, (options.power * 2 ** (options.power - 1)) ** 2)
    return Flow(*_descend(loss, start, _RATE / steepness), target, options.size == "ignore")


@cached
def chamfer_flow(start: np.ndarray, target: np.ndarray) -> Flow:
    return Flow(*_descend(lambda points: chamfer_loss(points, target), start, _RATE), target)


def chamfer_loss(points: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean squared distance to the other cloud's nearest point, over both directions; and its gradient."""
    from scipy.spatial.distance import cdist

    squares = cdist(points, target, "sqeuclidean")
    outward, inward = squares.argmin(axis=1), squares.argmin(axis=0)
    gradient = (points - target[outward]) / len(points)
    np.add.at(gradient, inward, (points[inward] - target) / len(target))
    return (squares.min(axis=1).mean() + squares.min(axis=0).mean()) / 2, gradient


def _descend(loss: Loss, start: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Gradient descent with momentum. Neighbours share their gradients, so the outline stays a curve."""
    count = len(start)
    waves = np.fft.rfftfreq(count, 1 / count)[:, None]
    path, values, velocity, pace = [start], [], np.zeros_like(start), 1.0
    for width in np.geomspace(*_SMOOTHING, STEPS):
        value, gradient = loss(path[-1])
        values.append(value)
        if value > _OVERSHOOT * min(values[-10:]):
            velocity, pace = velocity / 2, pace / 2
        pace = min(1.05 * pace, 1)
        smooth = np.fft.irfft(
            np.fft.rfft(gradient, axis=0) * np.exp(-((waves * width) ** 2) / 2), count, axis=0
        )
        velocity = _MOMENTUM * velocity - pace * rate * count * smooth
        velocity /= max(1, np.linalg.norm(velocity, axis=1).max() / _LONGEST_STEP)
        path.append(path[-1] + velocity)
    return np.array(path), np.array([*values, loss(path[-1])[0]])


def _fitted(moving: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """Closest points, matched both ways, from several turns at once: `align` is too slow to follow a drag."""
    loose, held = moving @ [1, 1j], fixed @ [1, 1j]
    # The trials start from one of the outline's own points, so they do not depend on its pose.
    loose = loose - loose.mean()
    turns = np.arange(_TRIAL_TURNS)[:, None] * 2 * np.pi / _TRIAL_TURNS - np.angle(
        loose[np.abs(loose).argmax()]
    )
    # One more pairs the points in their order round the outlines, from whichever start suits best.
    overlaps = np.fft.ifft(np.fft.fft(held - held.mean()) * np.fft.fft(loose).conj())
    turns = np.vstack([turns, np.angle(overlaps[np.abs(overlaps).argmax()])])
    trials = loose * np.exp(1j * turns) + held.mean()
    for _ in range(_FITTING_ROUNDS):
        gaps = np.abs(trials.astype(np.complex64)[..., None] - held.astype(np.complex64))
        sources = np.hstack([trials, np.take_along_axis(trials, gaps.argmin(axis=1), axis=1)])
        goals = np.hstack([held[gaps.argmin(axis=2)], np.broadcast_to(held, (len(trials), len(held)))])
        source, goal = sources.mean(axis=1, keepdims=True), goals.mean(axis=1, keepdims=True)
        turn = np.angle(np.vecdot(sources - source, goals - goal))[:, None]
        trials = (trials - source) * np.exp(1j * turn) + goal
    best = trials[np.abs(sources - goals).mean(axis=1).argmin()]
    return np.column_stack([best.real, best.imag])
