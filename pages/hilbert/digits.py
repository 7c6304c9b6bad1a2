"""Digits to try the divergence on: strokes turned into pixels, generated handwriting, and a small classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seint_core.hilbert.images import pixel_grid

SIDE = 16
TESTS_A_DIGIT = 10
_PEN = 0.05
_FAINTEST = 0.1
_FILLED = 0.7
_MAX_STROKES = 30
_MAX_STROKE_POINTS = 200
# At short range the Gaussian cost is about 20 times the squared distance, so this blurs as much as its 0.1.
_LINEAR_EPSILON = 0.005

# The corners of each stroke, as digit pairs "xy" on a grid from 0 to 9. They are rounded when drawn.
_STROKES = {
    0: ["49 29 16 13 20 70 83 86 79 49"],
    1: ["37 59", "59 50"],
    2: ["17 29 69 87 75 31 10", "10 80"],
    3: ["18 39 79 86 45", "45 84 81 40 11"],
    4: ["49 13", "13 93", "68 60"],
    5: ["89 29", "29 25", "25 66 84 81 40 11"],
    6: ["79 38 14 20 70 83 65 35 13"],
    7: ["19 89", "89 54 40"],
    8: ["59 19 26 74 80 10 24 76 89 59"],
    9: ["87 69 29 16 34 75 87", "87 73 60"],
}


def strokes_of(digit: int) -> list[np.ndarray]:
    """Paths in the unit square."""
    return fitted([_rounded(corners) for corners in _corners(digit)])


def with_stroke(strokes: Sequence[np.ndarray], points: Sequence[Sequence[float]]) -> list[np.ndarray]:
    """A drawing with one more stroke. A long stroke is thinned, and the oldest of many is dropped."""
    kept = np.linspace(0, len(points) - 1, min(len(points), _MAX_STROKE_POINTS)).astype(int)
    return [*strokes, np.array(points, dtype=float)[kept]][-_MAX_STROKES:]


def fitted(strokes: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Centred and scaled to the size of the generated digits."""
    points = np.vstack(strokes)
    low, high = points.min(axis=0), points.max(axis=0)
    return [(stroke - (low + high) / 2) * (_FILLED / ((high - low).max() or 1)) + 0.5 for stroke in strokes]


def inked(strokes: Sequence[np.ndarray]) -> np.ndarray:
    """A (16, 16) image of paths in the unit square, each of two points or more."""
    starts = np.vstack([stroke[:-1] for stroke in strokes])
    steps = np.vstack([np.diff(stroke, axis=0) for stroke in strokes])
    offsets = pixel_grid(SIDE, SIDE)[:, None] - starts
    along = ((offsets * steps).sum(axis=2) / np.maximum((steps**2).sum(axis=1), 1e-12)).clip(0, 1)
    squared_gaps = ((offsets - along[:, :, None] * steps) ** 2).sum(axis=2).min(axis=1)
    image = np.exp(-(squared_gaps - squared_gaps.min()) / _PEN**2)
    return np.where(image > _FAINTEST, image, 0).reshape(SIDE, SIDE)


def handwriting(copies: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """(10 × copies, 16, 16) images and their digits, each bent, slanted, stretched and shifted at random."""
    random = np.random.default_rng(seed)
    labels = np.tile(np.arange(10), copies)
    images = []
    for digit in labels:
        # One smooth warp moves all the corners, so strokes that meet still do.
        waves, phases = random.normal(0, 3.5, (2, 2)), random.uniform(0, 2 * np.pi, 2)
        frame = np.diag([random.uniform(0.65, 1.1), 1]) + random.normal(0, [[0, 0.08], [0.18, 0]])
        bent = [corners + 0.09 * np.sin(corners @ waves + phases) for corners in _corners(digit)]
        shift = random.normal(0, 0.025, 2)
        images.append(inked([stroke + shift for stroke in fitted([_rounded(each) @ frame for each in bent])]))
    return np.array(images), labels


@dataclass(frozen=True, eq=False)
class Trial:
    """A classifier trained on generated digits, and its guesses for others that it has not seen."""

    model: Any
    images: np.ndarray
    labels: np.ndarray
    guesses: np.ndarray

    @classmethod
    def of(cls, method: str, copies: int) -> "Trial":
        """`method` is one of `ImageKernel`'s, and `copies` the training images of each digit."""
        from seint_core.hilbert.estimators import ImageKernel
        from seint_core.hilbert.svm import KernelSVC

        epsilon = _LINEAR_EPSILON if method == "sinkhorn" else 0.1
        model = KernelSVC(ImageKernel(method, epsilon=epsilon, backend="numpy")).fit(
            *handwriting(copies, seed=0)
        )
        images, labels = handwriting(TESTS_A_DIGIT, seed=1)
        return cls(model, images, labels, model.predict(images))

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.guesses == self.labels))

    @property
    def confusion(self) -> np.ndarray:
        """(10, 10) how often each digit, by row, was read as each, by column."""
        return np.bincount(10 * self.labels + self.guesses, minlength=100).reshape(10, 10)

    def read(self, strokes: Sequence[np.ndarray]) -> int:
        return int(self.model.predict(inked(fitted(strokes))[None])[0])


def _corners(digit: int) -> list[np.ndarray]:
    return [
        np.array([[int(x), int(y)] for x, y in map(tuple, stroke.split())]) / (12, 9)
        for stroke in _STROKES[digit]
    ]


def _rounded(corners: np.ndarray) -> np.ndarray:
    """Chaikin's corner cutting on an open path, whose ends stay."""
    for _ in range(2):
        steps = np.diff(corners, axis=0)
        cuts = np.stack([corners[:-1] + steps / 4, corners[1:] - steps / 4], axis=1).reshape(-1, 2)
        corners = np.vstack([corners[:1], cuts, corners[-1:]])
    return corners
