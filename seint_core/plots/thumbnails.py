"""Small still pictures of shapes, for where a 3-D view each would be too many."""

import io

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from seint_core.shapes import Shape, sample
from seint_core.shapes.cells import orientation, principal_axes
from seint_core.shapes.frames import padded, rotation
from seint_core.shapes.simplify import finer, lighter

_FACES = 12_000  # With fewer, thin walls come out torn.
_OVERSAMPLING = 2
_LIGHT = np.array([-0.35, 0.55, 0.76])


def thumbnail(shape: Shape, colour: str, pixels: int = 168) -> bytes:
    """A transparent PNG of the shape lying along its longest axis, so that like shapes face alike."""
    # Triangles are painted from back to front, which only works if they are small.
    light = finer(lighter(shape, _FACES)[0], _FACES)
    measure = sample(light, None)
    axes = principal_axes(measure.coordinates * np.sqrt(measure.masses))[:3]
    axes = axes * orientation(axes @ measure.coordinates * np.cbrt(measure.masses))
    # Legs are the usual long tail, and look best pointing down.
    points = padded((light.vertices - measure.centre) @ axes.T) * (1, -1, 1)
    if shape.dimension > 2:
        points = points @ rotation((0, 22, 22)).T
    points = points - (points.min(axis=0) + points.max(axis=0)) / 2
    side = pixels * _OVERSAMPLING
    places = side / 2 + points[:, :2] * (1, -1) * (0.46 * side / np.abs(points[:, :2]).max())
    picture = Image.new("RGBA", (side, side), (*ImageColor.getrgb(colour), 0))
    pen = ImageDraw.Draw(picture)
    if light.faces is None:
        radius = np.clip(0.2 * side / np.sqrt(len(points)), 2, side / 24)
        order = points[:, 2].argsort()
        for place, fill in zip(
            places[order].tolist(), _shades(colour, np.linspace(0.3, 1, len(order))), strict=True
        ):
            pen.circle(place, radius, fill)
    else:
        faces = light.faces[points[light.faces, 2].sum(axis=1).argsort()]
        normals = np.cross(*(points[faces[:, corner]] - points[faces[:, 0]] for corner in (1, 2)))
        lit = np.abs(normals @ _LIGHT) / np.linalg.norm(normals, axis=1).clip(1e-300)
        for corners, fill in zip(places[faces].reshape(-1, 6).tolist(), _shades(colour, lit), strict=True):
            pen.polygon(corners, fill)
    picture.reduce(_OVERSAMPLING).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _shades(colour: str, light: np.ndarray) -> list[tuple[int, ...]]:
    shades = np.outer(0.5 + 0.65 * light, ImageColor.getrgb(colour)).clip(0, 255)
    return list(map(tuple, shades.astype(int).tolist()))
