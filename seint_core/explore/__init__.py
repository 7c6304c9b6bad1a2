"""Shapes prepared for handling: sampled once, then turned, changed and taken apart step by step."""

from seint_core.explore.pair import Pair
from seint_core.explore.specimen import Specimen

__all__ = ["Pair", "Specimen"]
