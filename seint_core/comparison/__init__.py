"""Whether two shapes are the same, and where they differ: `compare` is `judge(score(...), align(...))`."""

from seint_core.comparison.alignment import Alignment, align
from seint_core.comparison.display import Painted
from seint_core.comparison.exports import aligned_file, deviation_ply, json_text, transform_text
from seint_core.comparison.regions import Region
from seint_core.comparison.result import Comparison
from seint_core.comparison.scoring import Score, score
from seint_core.comparison.sections import Section
from seint_core.comparison.statistics import Statistics
from seint_core.comparison.unseen import UnseenPatch
from seint_core.comparison.verdict import compare, judge
from seint_core.deviation import Coverage, Deviation, DeviationSamples

__all__ = [
    "Alignment",
    "Comparison",
    "Coverage",
    "Deviation",
    "DeviationSamples",
    "Painted",
    "Region",
    "Score",
    "Section",
    "Statistics",
    "UnseenPatch",
    "align",
    "aligned_file",
    "compare",
    "deviation_ply",
    "json_text",
    "judge",
    "score",
    "transform_text",
]
