"""The Hilbert Sinkhorn divergence of two measures."""

import warnings
from dataclasses import replace

import numpy as np

from seint_core.backend import Array, of_answer, to_host
from seint_core.errors import SeintError
from seint_core.hilbert.bandwidth import kernel_of
from seint_core.hilbert.kernels import Kernel
from seint_core.hilbert.measures import (
    Atoms,
    MeasureLike,
    as_atoms,
    as_atoms_or_mesh,
    atom_count,
    in_one_space,
)
from seint_core.hilbert.options import KernelLike, Options
from seint_core.hilbert.results import REMEDY, ConvergenceWarning, Coupling, Divergence
from seint_core.limits import explained_memory
from seint_core.transport.sinkhorn import NEWTON_ELEMENTS, Goal, Solution, solve, solve_symmetric
from seint_core.transport.sinkhorn_exact import solve_exact

_ROUNDING_MARGIN = 1e3
# The misplaced mass that float32 cannot see.
_FLOAT32_ERROR = 1e-6


@explained_memory()
def hilbert_sinkhorn(
    a: MeasureLike,
    b: MeasureLike,
    *,
    kernel: KernelLike = Options.kernel,
    bandwidth: float | None = None,
    degree: int = Options.degree,
    epsilon: float = Options.epsilon,
    debias: bool = Options.debias,
    tolerance: float = Options.tolerance,
    max_iterations: int = Options.max_iterations,
    samples: int | None = Options.samples,
    seed: int = Options.seed,
    backend: str = Options.backend,
) -> Divergence:
    """Entropic transport under the cost c(x, y) = k(x, x) + k(y, y) − 2 k(x, y). It depends on the pose.

    OT(a, b) is the least ⟨plan, c⟩ + epsilon KL(plan | a ⊗ b): equation 8 of Li et al. (2021). The value is
    OT(a, b) − OT(a, a) / 2 − OT(b, b) / 2, which is zero for equal measures, and is like a squared distance.

    Args:
        a, b: An (n, p) NumPy or CuPy array, a tuple (points, weights), a Shape, a path or a trimesh object.
            Weights may be zero, and are scaled to sum to 1.
        kernel: With h the bandwidth, "gaussian" exp(−|x − y|² / h²), "laplacian" exp(−|x − y| / h),
            "polynomial" (1 + x·y / h²)^degree or "linear" x·y, whose cost is |x − y|². Or a positive
            definite function that takes (n, p) and (m, p) points and returns (n, m) values.
        bandwidth: By default the median distance within the two measures. The linear kernel has none.
        degree: Of the polynomial kernel.
        epsilon: In the units of the cost. 0 is exact transport (equation 9).
        debias: False gives OT(a, b) itself.
        tolerance: For the L1 error of the plan's marginals.
        max_iterations: For each problem. Past it, `converged` is False and a ConvergenceWarning is given.
        samples: How many points stand for a mesh; None takes its vertices. Clouds are used whole.
        seed: For that sampling.
        backend: "numpy", "cupy", or "auto": the GPU for large jobs and for arrays already on it.

    Raises:
        ShapeError: If a measure cannot be read or used.
        OptionError: If an option is not allowed, or the GPU asked for is missing.
    """
    options = Options(
        kernel=kernel,
        bandwidth=bandwidth,
        degree=degree,
        epsilon=epsilon,
        debias=debias,
        tolerance=tolerance,
        max_iterations=max_iterations,
        samples=samples,
        seed=seed,
        backend=backend,
    )
    given = as_atoms_or_mesh(a, "the first measure"), as_atoms_or_mesh(b, "the second measure")
    shorter, longer = sorted(atom_count(measure, samples) for measure in given)
    arrays = [measure.points if isinstance(measure, Atoms) else measure.vertices for measure in given]
    options.check_size(longer, longer if debias and epsilon else shorter, arrays)
    pair = in_one_space([as_atoms(measure, samples, seed) for measure in given])
    xp = options.choose_backend(arrays, shorter * longer)
    result = divergence(pair[0].on(xp), pair[1].on(xp), kernel_of(options, pair), options.goal, debias)
    if not result.converged:
        warnings.warn(
            f"The divergence did not converge: its marginal error is {result.marginal_error:.2g} after "
            f"{result.iterations:,} iterations, and the tolerance is {tolerance:g}. {REMEDY}",
            ConvergenceWarning,
            stacklevel=3,
        )
    return replace(result, _coupling=result._coupling.on(of_answer(backend, arrays)))


def divergence(a: Atoms, b: Atoms, kernel: Kernel, goal: Goal, debias: bool) -> Divergence:
    # One order for both (a, b) and (b, a), with the smaller measure on the side that Newton's method solves for.
    transposed = (len(a), float(a.points[0, 0])) < (len(b), float(b.points[0, 0]))
    rows, columns = (b, a) if transposed else (a, b)
    cross, *selves = _terms(rows, columns, kernel, goal, debias)
    value = cross_term = float(cross.values[0])
    self_terms = None
    if debias:
        first, second = (float(term.values[0]) for term in (selves[::-1] if transposed else selves))
        self_terms = first, second
        value -= (first + second) / 2
    if _is_near_rounding(value, cross) and not rows.equals(columns):
        _check_rounding(rows, columns, kernel, cross.rounding)
    error = max(float(term.errors[0]) for term in (cross, *selves))
    # Only rounding is taken for zero: a kernel that is not positive definite may give a negative value.
    if error <= goal.tolerance and -1e-6 * cross_term < value < 1e-14 * cross_term:
        value = 0.0
    return Divergence(
        value=value,
        converged=error <= goal.tolerance,
        marginal_error=error,
        iterations=len(cross.history),
        bandwidth=kernel.bandwidth,
        epsilon=goal.epsilon,
        cross_term=cross_term,
        self_terms=self_terms,
        history=tuple(cross.history),
        stages=cross.stages,
        _coupling=Coupling(kernel, rows, columns, cross.potential, transposed),
    )


def is_doubtful(values: Array, cross: Solution, goal: Goal) -> Array:
    """Whether converged values are so small that the error which the tolerance allows would spoil them."""
    # The misplaced mass adds at most itself times the largest cost. A value should be ten times that,
    # unless the tolerance is so loose that the caller prefers speed.
    errors = np.maximum(cross.errors, _FLOAT32_ERROR if goal.dtype(cross.reach) == "float32" else 0)
    shortfall = np.clip(1e-3, errors, 10 * errors) * cross.reach
    is_small = _is_cancelled(values, cross, goal) | _is_near_rounding(values, cross) | (values < shortfall)
    return (cross.errors <= goal.tolerance) & is_small


def _is_near_rounding(values: Array, cross: Solution) -> Array:
    return abs(values) < _ROUNDING_MARGIN * cross.rounding


def _check_rounding(a: Atoms, b: Atoms, kernel: Kernel, rounding: float) -> None:
    """A value as small as its rounding means equal measures, unless costs that matter are that small too."""
    if kernel.is_bounded or all((atoms.points == a.points[0]).all() for atoms in (a, b)):
        return
    few = a.points[:: 1 + len(a) // 64], b.points[:: 1 + len(b) // 64]
    within = np.concatenate([to_host(kernel.costs(x[None], x[None]).precise()).ravel() for x in few])
    if not within.any() or rounding > np.quantile(within[within > 0], 0.25) / _ROUNDING_MARGIN**2:
        raise SeintError(
            "The value is lost in the rounding of far larger numbers: some points lie very far from the others, "
            "or from the origin. Use kernel='gaussian', or leave those points out."
        )


def _is_cancelled(values: Array, cross: Solution, goal: Goal) -> Array:
    return values < 0.1 * min(0.1, max(goal.tolerance, 1e-3)) * cross.values


def _terms(a: Atoms, b: Atoms, kernel: Kernel, goal: Goal, debias: bool) -> list[Solution]:
    """OT(a, b), then OT(a, a) and OT(b, b) if they are wanted."""

    def own(atoms: Atoms, goal: Goal) -> Solution:
        return solve_symmetric(
            kernel.costs(atoms.points[None], atoms.points[None]), atoms.weights[None], goal
        )

    costs = kernel.costs(a.points[None], b.points[None])
    if goal.epsilon == 0:
        found = solve_exact(costs, a.weights, b.weights)
        # Only the costs that come from a kernel's values cannot be had without cancellation.
        rounding = found.gap + (0 if kernel.is_radial else costs.rounding)
        value, error = np.array([[0.0 if a.equals(b) else found.value], [found.marginal_error]])
        exact = Solution(value, error, None, [], rounding=rounding)
        return [exact] + [Solution(np.zeros(1), np.zeros(1), None, [])] * (2 if debias else 0)
    if a.equals(b):
        return [own(a, goal)] * (3 if debias else 1)
    weights = a.weights[None], b.weights[None]
    cross = solve(costs, *weights, goal)
    selves = [own(a, goal), own(b, goal)] if debias else []
    value = cross.values[0] - sum(term.values[0] for term in selves) / 2
    if not is_doubtful(value, cross, goal)[0]:
        return [cross, *selves]
    # The tolerance is met already, so a large pair gets only a few more iterations.
    budget = min(goal.max_iterations, 3000 if len(a) * len(b) <= NEWTON_ELEMENTS else 300)
    finer = replace(goal, tolerance=min(max(goal.tolerance * 1e-4, 1e-12), 1e-7), max_iterations=budget)
    finer_selves = [own(a, finer), own(b, finer)] if debias else []
    # Where the measures are nearly equal, the potential of one against itself is nearly the answer.
    start = finer_selves[1] if debias and _is_cancelled(value, cross, goal)[0] else cross
    refined = solve(costs, *weights, finer, start.potential)
    if not refined.errors[0] <= max(cross.errors[0], finer.tolerance):
        return [cross, *selves]
    return [replace(refined, history=cross.history + refined.history, stages=cross.stages), *finer_selves]
