"""Entropic transport: the least of ⟨plan, cost⟩ + epsilon KL(plan | a ⊗ b), for batches of problems.

Every iteration is a fast scaling one. Where exp(−cost / epsilon) would leave the range of floats, epsilon
comes down in stages, and between stages the potential is absorbed into the exponents.
"""

from dataclasses import dataclass

import numpy as np

from seint_core.backend import Array, namespace, row_dots, to_host
from seint_core.errors import OptionError
from seint_core.transport.sinkhorn_blurred import MIN_BLUR, solve_blurred
from seint_core.transport.sinkhorn_gibbs import ROUNDING, Costs, Shared, entries, gibbs, span_of
from seint_core.transport.sinkhorn_newton import newton
from seint_core.transport.sinkhorn_scaling import Scaling, scale, scale_symmetric

# These three bound the largest cost over epsilon: at the first stage, in float32, and at all.
_FIRST_STAGE = 50.0
_SINGLE_PRECISION = 500.0
_SHARPEST = 1e13
_STAGE_RATIO = 5.0
_STAGE_TOLERANCE = 1e-2
_ROUND = 200
NEWTON_ELEMENTS = 2000**2
_NEWTON_STEPS = 100
# The share of the tolerance that may lie on capped costs. It enters the value directly, not squared.
_CAPPED_SHARE = 1e-4


@dataclass(frozen=True)
class Goal:
    """What to solve for: `tolerance` bounds the L1 error of the marginals."""

    epsilon: float
    tolerance: float
    max_iterations: int

    def dtype(self, reach: float) -> str:
        """float32 where its rounding stays near 1e-7 of the costs and far below the tolerance."""
        enough = self.tolerance >= 1e-4 and 0.5 <= reach / self.epsilon <= _SINGLE_PRECISION
        return "float32" if enough else "float64"

    def is_blurred(self, reach: float) -> bool:
        return self.epsilon > MIN_BLUR * reach

    def stages(self, reach: float) -> list[float]:
        """The larger epsilons to pass through first."""
        if reach > _SHARPEST * self.epsilon:
            raise OptionError(
                f"epsilon={self.epsilon:g} is lost in the rounding of costs as large as {reach:.3g}. "
                "Use a larger one, or epsilon=0 for exact transport."
            )
        stages = [self.epsilon]
        while reach > _FIRST_STAGE * stages[0]:
            stages.insert(0, stages[0] * _STAGE_RATIO)
        return stages[:-1]


@dataclass(frozen=True)
class Solution:
    """A batch of answers.

    Attributes:
        values: (batch,) on the host. They are dual values, so never above the true ones but for rounding.
        errors: (batch,) on the host: the L1 error of the column sums. The row sums are exact.
        potential: (batch, m) the columns' dual potential, from which `plan` follows.
        history: The largest error at each iteration.
        stages: (epsilon, iterations) for each stage before the last.
        reach: The largest cost, or a little more.
        rounding: About how far rounding may have moved a value.
    """

    values: np.ndarray
    errors: np.ndarray
    potential: Array
    history: list[float]
    stages: tuple[tuple[float, int], ...] = ()
    reach: float = 0.0
    rounding: float = 0.0


def solve(costs: Costs, a: Array, b: Array, goal: Goal, start: Array = None) -> Solution:
    """For (batch, n) and (batch, m) weights, each row summing to 1. `start` is a potential near the answer."""
    if goal.is_blurred(costs.reach):
        return _blurred(costs, a, b, goal)
    xp = namespace(a)
    dtype = goal.dtype(costs.reach)
    potential, stages = start, []
    history: list[float] = []
    for epsilon in goal.stages(costs.reach) if start is None else ():
        if (budget := min(_ROUND, (goal.max_iterations - len(history)) // 2)) < 1:
            break
        matrix, _ = gibbs(costs, epsilon, dtype, potential, a)
        run = scale(matrix, a.astype(dtype), b.astype(dtype), _STAGE_TOLERANCE, budget)
        del matrix  # Two large ones must never be held at once.
        potential = _moved(potential, epsilon, run.next_logs)
        history += run.history
        stages.append((epsilon, len(run.history)))

    def remaining() -> int:
        return goal.max_iterations - len(history)

    values, errors, potential, settled = _round(costs, a, b, goal, potential, history)
    pending = (~settled).nonzero()[0]
    _, height, width = costs.shape
    # By then the iterations have cost as much as some tens of Newton's steps.
    patience = len(history) + width - _ROUND if height * width <= NEWTON_ELEMENTS else goal.max_iterations
    path = [goal.epsilon]
    while len(pending) and remaining() > 0:
        if len(history) >= patience and remaining() > 2:
            steps = [
                _polish(costs, a, b, potential, problem, path, goal.tolerance, remaining() - 1)
                for problem in pending.tolist()
            ]
            history += steps[int(np.argmax([len(errors) for errors in steps]))]
            # If that is not enough, a loose stage left some mass very many epsilons from its place.
            path = [*goal.stages(costs.reach), goal.epsilon]
        chosen = xp.asarray(pending)
        values[pending], errors[pending], potential[chosen], settled = _round(
            costs.take(pending), a[chosen], b[chosen], goal, potential[chosen], history
        )
        pending = pending[~settled]
    return Solution(values, errors, potential, history, tuple(stages), costs.reach, _rounding(costs, goal))


def solve_symmetric(costs: Costs, a: Array, goal: Goal) -> Solution:
    """For measures against themselves, under costs that are symmetric and zero on the diagonal."""
    if goal.is_blurred(costs.reach):
        return _blurred(costs, a, a, goal)
    goal.stages(costs.reach)
    matrix, _ = gibbs(costs, goal.epsilon, dtype := goal.dtype(costs.reach), None, a)
    return _symmetric(scale_symmetric(matrix, a.astype(dtype), goal.tolerance, goal.max_iterations), a, goal)


def plan(costs: Costs, a: Array, b: Array, potential: Array, epsilon: float) -> Array:
    """(batch, n, m) for weights above zero."""
    xp = namespace(a)
    shares = costs.scaled(-1 / epsilon, "float64")
    shares += (potential / epsilon + xp.log(b))[:, None]
    shares -= shares.max(axis=2, keepdims=True)
    xp.exp(shares, out=shares)
    shares *= (a / shares.sum(axis=2))[:, :, None]
    return shares


class SharedSolver:
    """For many problems under one symmetric cost matrix, which can absorb no potential.

    Problems that would need it, or that are slow to converge, come back with an infinite error, for `solve`.
    """

    def __init__(self, costs: Costs, goal: Goal) -> None:
        self._goal, self._reach, self._rounding = goal, costs.reach, _rounding(costs, goal)
        fits = costs.reach <= goal.epsilon * span_of("float32")
        self._dtype = goal.dtype(costs.reach) if fits else "float64"
        self._capped = costs.reach > goal.epsilon * span_of(self._dtype)
        epsilons = [*goal.stages(costs.reach), goal.epsilon]
        matrices = (entries(costs, epsilon, self._dtype, None)[0][0] for epsilon in epsilons)
        self._stages = [Shared(matrix, matrix) for matrix in matrices]

    def solve(self, a: Array, b: Array) -> Solution:
        goal = self._goal
        weights = a.astype(self._dtype), b.astype(self._dtype)
        budget = max(1, min(5 * _ROUND, goal.max_iterations // len(self._stages)))
        start = None
        for matrix in self._stages[:-1]:
            start = scale(matrix, *weights, _STAGE_TOLERANCE, budget, start).next_logs
            start = (start - row_dots(start, weights[1])[:, None]) * _STAGE_RATIO
        run = scale(self._stages[-1], *weights, goal.tolerance, budget, start)
        settled = run.errors <= goal.tolerance
        if self._capped:
            settled &= run.capped_mass(a, b) <= _CAPPED_SHARE * goal.tolerance
        errors = np.where(settled, run.errors, np.inf)
        values = _dual(run, a, b, goal.epsilon)
        return Solution(values, errors, goal.epsilon * run.logs, run.history, (), self._reach, self._rounding)

    def solve_symmetric(self, a: Array) -> Solution:
        goal = self._goal
        run = scale_symmetric(self._stages[-1], a.astype(self._dtype), goal.tolerance, goal.max_iterations)
        return _symmetric(run, a, goal)


def _blurred(costs: Costs, a: Array, b: Array, goal: Goal) -> Solution:
    values, potential = solve_blurred(costs, a, b, goal.epsilon)
    return Solution(values, np.zeros(len(a)), potential, [0.0], (), costs.reach, costs.rounding)


def _rounding(costs: Costs, goal: Goal) -> float:
    """The dual is epsilon times logarithms of numbers near 1."""
    return costs.rounding + ROUNDING * goal.epsilon


def _round(
    costs: Costs, a: Array, b: Array, goal: Goal, potential: Array | None, history: list[float]
) -> tuple[np.ndarray, np.ndarray, Array, np.ndarray]:
    """Absorbs `potential` and iterates: the values, errors and potential, and which problems are done."""
    dtype = goal.dtype(costs.reach)
    matrix, peaks = gibbs(costs, goal.epsilon, dtype, potential, a)
    budget = min(_ROUND, goal.max_iterations - len(history))
    run = scale(matrix, a.astype(dtype), b.astype(dtype), goal.tolerance, budget)
    history += run.history
    values, errors, settled = _dual(run, a, b, goal.epsilon), run.errors, run.errors <= goal.tolerance
    if potential is not None:
        values += to_host(row_dots(b, potential) - goal.epsilon * row_dots(a, peaks))
    if potential is not None or costs.reach > goal.epsilon * span_of(dtype):
        capped = run.capped_mass(a, b)
        errors = np.minimum(errors + 2 * capped, 2)
        settled = (errors <= goal.tolerance) & (capped <= _CAPPED_SHARE * goal.tolerance)
    return values, errors, _moved(potential, goal.epsilon, run.logs), settled


def _polish(
    costs: Costs,
    a: Array,
    b: Array,
    potential: Array,
    problem: int,
    path: list[float],
    tolerance: float,
    budget: int,
) -> list[float]:
    """Moves one row of `potential` by Newton's steps at each epsilon of `path`, and gives their errors."""
    matrix = to_host(costs.take(np.array([problem])).scaled(1, "float64")[0])
    weights, moved = (to_host(a[problem]), to_host(b[problem])), to_host(potential[problem])
    history: list[float] = []
    for epsilon in path if budget >= len(path) else path[-1:]:
        steps = min(_NEWTON_STEPS, max(1, budget // len(path)))
        logs, errors = newton((moved - matrix) / epsilon, *weights, tolerance / 2, steps)
        moved = moved + epsilon * logs
        history += errors
    potential[problem] = namespace(a).asarray(moved)
    return history


def _moved(potential: Array | None, epsilon: float, logs: Array) -> Array:
    change = epsilon * logs.astype("float64")
    return change if potential is None else potential + change


def _dual(run: Scaling, a: Array, b: Array, epsilon: float) -> np.ndarray:
    return epsilon * to_host(row_dots(b, run.next_logs) - row_dots(a, namespace(a).log(run.rows)))


def _symmetric(run: Scaling, a: Array, goal: Goal) -> Solution:
    potential = _moved(None, goal.epsilon, run.logs)
    return Solution(_dual(run, a, a, goal.epsilon), run.errors, potential, run.history)
