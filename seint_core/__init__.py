"""See and measure how shapes differ, whatever their pose."""

from seint_core.comparison import Comparison, compare
from seint_core.errors import OptionError, SeintError, ShapeError
from seint_core.formats import AmbiguousColumnsError, describe, load, load_all
from seint_core.polar import Features, References, distance, features
from seint_core.shapes import Shape, gallery

__all__ = [
    "AmbiguousColumnsError",
    "Comparison",
    "Features",
    "OptionError",
    "References",
    "SeintError",
    "Shape",
    "ShapeError",
    "compare",
    "describe",
    "distance",
    "features",
    "gallery",
    "load",
    "load_all",
]
