"""See and measure how shapes differ, whatever their pose."""

from typing import TYPE_CHECKING, Any

from seint_core.errors import OptionError, SeintError, ShapeError
from seint_core.formats import AmbiguousColumnsError, describe, load, load_all
from seint_core.polar import Features, References, distance, features
from seint_core.shapes import Shape, gallery

if TYPE_CHECKING:
    from seint_core.comparison import Comparison, compare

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


def __getattr__(name: str) -> Any:
    """The comparison is half the library, and is imported when first used."""
    if name not in ("Comparison", "compare"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from seint_core import comparison

    return getattr(comparison, name)
