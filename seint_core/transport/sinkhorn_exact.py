"""The limit epsilon = 0: a linear program, which POT solves on the host."""

from dataclasses import dataclass

import numpy as np

from seint_core.backend import Array, to_host
from seint_core.errors import SeintError
from seint_core.limits import check_memory
from seint_core.transport.sinkhorn_gibbs import ROUNDING, Costs

_OPTIMAL = 1
_BYTES_AN_ENTRY = 64
_MAX_RELATIVE_GAP = 1e-8


@dataclass(frozen=True)
class ExactPlan:
    """`gap` bounds the error of `value`, and `dearest` is the largest cost that any mass pays."""

    value: float
    plan: np.ndarray
    marginal_error: float
    gap: float
    dearest: float


def check_exact_memory(rows: int, columns: int) -> None:
    check_memory(_BYTES_AN_ENTRY * rows * columns, "Use an epsilon above zero, or fewer points.")


def solve_exact(costs: Costs, a: Array, b: Array) -> ExactPlan:
    """For a batch of one."""
    check_exact_memory(len(a), len(b))
    a, b = np.ascontiguousarray(to_host(a)), np.ascontiguousarray(to_host(b))
    matrix = np.maximum(to_host(costs.scaled(1, "float64")[0]), 0)
    best = _simplex(matrix, a, b, ceiling := float(matrix.max()))
    if best.gap + costs.rounding <= _MAX_RELATIVE_GAP * best.value:
        return best
    # The simplex is precise relative to the largest cost, so a far point blurs the plan among the others.
    # No better plan pays more for one step than for a path through all the steps of this one.
    matrix = to_host(costs.precise()[0])
    best = _simplex(matrix, a, b, ceiling)
    while (
        best.gap > _MAX_RELATIVE_GAP * best.value
        and (lower := (len(a) + len(b)) * best.dearest) < ceiling / 2
    ):
        best = _simplex(matrix, a, b, ceiling := lower)
    return best


def _simplex(matrix: np.ndarray, a: np.ndarray, b: np.ndarray, ceiling: float) -> ExactPlan:
    """Solves with the costs cut off at `ceiling`, and judges the answer by the true ones."""
    import ot

    # POT compares costs with fixed thresholds, so they are brought to about 1.
    unit = ceiling or 1.0
    plan, log = ot.emd(a, b, np.minimum(matrix, unit) / unit, numItermax=2**62, log=True)
    if log["result_code"] != _OPTIMAL:
        raise SeintError(f"The exact solver failed ({log['warning']}). Use an epsilon above zero.")
    rows, columns = plan.nonzero()
    masses, paid = plan[rows, columns], matrix[rows, columns]
    # Where the weights on two sides of a gap differ only by their rounding, no mass crosses it.
    is_moved = masses > np.minimum(ROUNDING * np.sqrt(len(masses)), 1e-6 * np.minimum(a[rows], b[columns]))
    plan[rows[~is_moved], columns[~is_moved]] = 0
    value = float(masses[is_moved] @ paid[is_moved])
    # Any potential gives a lower bound.
    column_potential = unit * log["v"]
    row_potential = (matrix - column_potential).min(axis=1)
    bound = max(0, a @ row_potential + b @ column_potential)
    gap = abs(value - bound) + ROUNDING * (a @ np.abs(row_potential) + b @ np.abs(column_potential))
    error = np.abs(plan.sum(axis=1) - a).sum() + np.abs(plan.sum(axis=0) - b).sum()
    return ExactPlan(value, plan, float(error), float(gap) if value else 0.0, float(paid[is_moved].max()))
