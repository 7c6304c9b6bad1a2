"""In one pose, what is true of each point: its signed distance, its tolerance, and whether the other shape saw it."""

from seint_core.deviation.distance import SurfaceDistance
from seint_core.deviation.measurement import Measurement
from seint_core.deviation.samples import Coverage, Deviation, DeviationSamples

__all__ = ["Coverage", "Deviation", "DeviationSamples", "Measurement", "SurfaceDistance"]
