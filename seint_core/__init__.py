"""See and measure how shapes differ, whatever their pose."""

from seint_core.errors import OptionError, SeintError, ShapeError
from seint_core.formats import load
from seint_core.polar import Features, References, distance, features
from seint_core.shapes import Shape, gallery

__all__ = [
    "Features",
    "OptionError",
    "References",
    "SeintError",
    "Shape",
    "ShapeError",
    "distance",
    "features",
    "gallery",
    "load",
]
