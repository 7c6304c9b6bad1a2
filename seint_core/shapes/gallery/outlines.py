"""Closed curves in the plane, as evenly spaced points."""

import numpy as np

from seint_core.shapes.gallery.modelling import polar, turn


def even_outline(corners: np.ndarray, count: int = 240) -> np.ndarray:
    """`count` points at equal steps round the closed polygon through (n, 2) `corners`."""
    loop = np.vstack([corners, corners[:1]])
    walked = np.concatenate([[0], np.linalg.norm(np.diff(loop, axis=0), axis=1).cumsum()])
    steps = np.linspace(0, walked[-1], count, endpoint=False)
    return np.column_stack([np.interp(steps, walked, axis) for axis in loop.T])


def _rounded(xs: list[int], ys: list[int]) -> np.ndarray:
    """Chaikin's corner cutting."""
    corners = np.column_stack([xs, ys]).astype(float)
    for _ in range(3):
        step = np.roll(corners, -1, axis=0) - corners
        corners = np.stack([corners + step / 4, corners + 3 * step / 4], axis=1).reshape(-1, 2)
    return even_outline(corners)


def circle() -> np.ndarray:
    return polar(40, turn(240))


def star() -> np.ndarray:
    return even_outline(polar(np.tile([52, 21], 5), turn(10) + np.pi / 2))


def heart() -> np.ndarray:
    lobe = polar(25, np.linspace(-np.pi / 4, 0.77 * np.pi, 60)) + np.array([19, 16])
    return even_outline(np.vstack([[0, -40], lobe, lobe[::-1] * [-1, 1]]))


def fish() -> np.ndarray:
    return _rounded(
        [54, 38, 16, 6, -12, -8, -28, -42, -56, -42, -54, -42, -28, -4, -8, 8, 16, 40],
        [0, 18, 24, 36, 38, 19, 5, 20, 28, 0, -24, -18, -5, -17, -30, -26, -20, -16],
    )


def cat() -> np.ndarray:
    return _rounded(
        [
            -26,
            -30,
            -38,
            -35,
            -37,
            -25,
            -17,
            -7,
            -7,
            -5,
            12,
            24,
            22,
            36,
            32,
            40,
            48,
            40,
            46,
            30,
            -32,
            -30,
            -22,
            -30,
        ],
        [
            12,
            18,
            24,
            36,
            56,
            41,
            41,
            56,
            32,
            16,
            4,
            -18,
            -36,
            -30,
            -6,
            10,
            6,
            -8,
            -36,
            -46,
            -46,
            -36,
            -34,
            -4,
        ],
    )


def key() -> np.ndarray:
    bow = polar(21, np.linspace(0.25, 2 * np.pi - 0.25, 60)) - np.array([30, 0])
    xs, ys = [22, 22, 29, 29, 36, 36, 44, 44, 50, 50], [-5, -19, -19, -12, -12, -22, -22, -5, -5, 5]
    return even_outline(np.vstack([bow, np.column_stack([xs, ys])]))
