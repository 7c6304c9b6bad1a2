"""Bytes -> Shape."""

from seint_core.formats.loading import EXTENSIONS, load

__all__ = ["EXTENSIONS", "load"]
