"""Where does B lie on A? Generators propose poses, `icp` polishes them, and `choice` picks among them.

A pose is a 4 x 4 similarity from B's frame to A's. `search` holds the order of the steps.
"""

from seint_core.registration.choice import is_better, lead, likeliest
from seint_core.registration.copies import are_cut_alike
from seint_core.registration.fits import Fit, Kind
from seint_core.registration.search import PoseSearch

__all__ = ["Fit", "Kind", "PoseSearch", "are_cut_alike", "is_better", "lead", "likeliest"]
