"""Bytes -> Shape."""

from seint_core.formats.description import Description, describe
from seint_core.formats.faults import AmbiguousColumnsError
from seint_core.formats.loading import load, load_all
from seint_core.formats.registry import EXTENSIONS

__all__ = ["EXTENSIONS", "AmbiguousColumnsError", "Description", "describe", "load", "load_all"]
