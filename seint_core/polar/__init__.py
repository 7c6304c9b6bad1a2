"""SEINT: references, polar transport (PTD), its convolution (DcPTD), and the distance."""

from seint_core.polar.features import Features, features
from seint_core.polar.metric import distance
from seint_core.polar.options import Options
from seint_core.polar.references import References

__all__ = ["Features", "Options", "References", "distance", "features"]
