"""Images as measures: each pixel is a point that weighs as much as its ink (equation 18)."""

from typing import Any

import numpy as np

from seint_core.backend import host_floats
from seint_core.errors import ShapeError


def pixel_grid(height: int, width: int) -> np.ndarray:
    """(height × width, 2) pixel centres as (x, y), row by row, y upward. The longer side has length 1."""
    rows, columns = np.divmod(np.arange(height * width), width)
    return np.column_stack([columns + 0.5, height - rows - 0.5]) / max(height, width)


def image_measures(images: Any) -> tuple[np.ndarray, np.ndarray]:
    """The `pixel_grid` of (N, h, w) images and their (N, h × w) weights. Zero is no ink.

    Each image is divided by its sum. Its Euclidean norm would leave two images unequal masses.
    """
    stack = checked_images(images)
    ink = stack.reshape(len(stack), -1)
    if (ink < 0).any():
        raise ShapeError(
            f"Image {(ink < 0).any(axis=1).argmax()} has negative pixels. Shift it so that its background is zero."
        )
    if not (inked := ink.any(axis=1)).all():
        raise ShapeError(f"Image {inked.argmin()} is blank, so it has no ink to move. Leave it out.")
    ink = ink / ink.max(axis=1, keepdims=True)
    return pixel_grid(*stack.shape[1:]), ink / ink.sum(axis=1, keepdims=True)


def image_measure(image: Any) -> tuple[np.ndarray, np.ndarray]:
    """The inked pixels of one (h, w) image, as the (points, weights) that `hilbert_sinkhorn` takes."""
    grid, (weights,) = image_measures(host_floats(image, "The image", "Give (h, w) grey levels.")[None])
    return grid[weights > 0], weights[weights > 0]


def checked_images(images: Any) -> np.ndarray:
    """(N, h, w) finite float64."""
    stack = host_floats(images, "The images", "Give an (N, h, w) array: they may not differ in size.")
    if stack.ndim != 3 or not stack.size:
        raise ShapeError(f"The images have shape {stack.shape}. Give N grey images as (N, h, w).")
    if not (finite := np.isfinite(stack).all(axis=(1, 2))).all():
        raise ShapeError(f"Image {finite.argmin()} has NaN or infinite pixels. Fill them first.")
    return stack
