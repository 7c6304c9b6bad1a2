"""Distances that SEINT is compared against. These ones depend on pose."""

from seint_core.baselines.pose_bound import EXACT_POINTS, chamfer, matching, sliced_wasserstein, wasserstein

__all__ = ["EXACT_POINTS", "chamfer", "matching", "sliced_wasserstein", "wasserstein"]
