"""What the divergence returns, and how it says that it did not converge."""

from dataclasses import dataclass, field

import numpy as np

from seint_core.backend import Array, Namespace, move, namespace
from seint_core.errors import SeintError
from seint_core.hilbert.kernels import Kernel
from seint_core.hilbert.measures import Atoms
from seint_core.limits import check_memory
from seint_core.transport import sinkhorn
from seint_core.transport.sinkhorn_exact import solve_exact

REMEDY = "Raise max_iterations, epsilon or tolerance."


class ConvergenceWarning(UserWarning):
    """A divergence stopped short of its tolerance, so its value is not to be trusted."""


class ConvergenceError(SeintError):
    """Some pairs of a matrix stopped short of the tolerance.

    Attributes:
        values: The matrix, with each such pair at its last iterate.
        marginal_errors: The error of each pair. Those within the tolerance are sound.
    """

    def __init__(self, message: str, values: np.ndarray, marginal_errors: np.ndarray) -> None:
        super().__init__(message)
        self.values, self.marginal_errors = values, marginal_errors

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """So that it can come back from another process."""
        return type(self), (str(self), self.values, self.marginal_errors)


@dataclass(frozen=True, eq=False)
class Coupling:
    """Enough to make the plan again, in memory that grows with n + m."""

    kernel: Kernel
    rows: Atoms
    columns: Atoms
    potential: Array | None
    transposed: bool

    def on(self, xp: Namespace) -> "Coupling":
        potential = None if self.potential is None else move(self.potential, xp)
        return Coupling(self.kernel, self.rows.on(xp), self.columns.on(xp), potential, self.transposed)


@dataclass(frozen=True, eq=False)
class Divergence:
    """The Hilbert Sinkhorn divergence of two measures. With OT(a, b) the paper's equation 8:

    Attributes:
        value: OT(a, b) − OT(a, a) / 2 − OT(b, b) / 2 if debiased, else OT(a, b). Like a squared distance.
        converged: Whether every problem behind the value met the tolerance.
        marginal_error: The largest L1 error of the marginals among those problems.
        iterations: Those spent on OT(a, b), at every stage of epsilon.
        bandwidth: The one used; None for a kernel that has none.
        epsilon: In the units of the cost.
        cross_term: OT(a, b) = ⟨plan, cost⟩ + epsilon KL(plan | a ⊗ b).
        self_terms: OT(a, a) and OT(b, b), or None unless debiased.
        history: The marginal error of OT(a, b) at each iteration.
        stages: (epsilon, iterations) for each larger epsilon that came first in `history`.
    """

    value: float
    converged: bool
    marginal_error: float
    iterations: int
    bandwidth: float | None
    epsilon: float
    cross_term: float
    self_terms: tuple[float, float] | None
    history: tuple[float, ...] = field(repr=False)
    stages: tuple[tuple[float, int], ...] = field(repr=False)
    _coupling: Coupling = field(repr=False)

    def __float__(self) -> float:
        return self.value

    @property
    def points(self) -> tuple[Array, Array]:
        """The points of the plan's rows and columns, less those of zero weight. Of a mesh, its samples."""
        pair = self._coupling.rows.points, self._coupling.columns.points
        return pair[::-1] if self._coupling.transposed else pair

    def plan(self) -> Array:
        """(n, m) the mass that goes from each point of `a` to each of `b`: CuPy's for CuPy input or backend."""
        pair = self._coupling
        xp = namespace(pair.rows.points)
        shape = [len(atoms if atoms.kept is None else atoms.kept) for atoms in (pair.rows, pair.columns)]
        check_memory(24.0 * shape[0] * shape[1], "The value needs no plan; for one, use fewer points.", xp)
        costs = pair.kernel.costs(pair.rows.points[None], pair.columns.points[None])
        if pair.potential is None:
            plan = xp.asarray(solve_exact(costs, pair.rows.weights, pair.columns.weights).plan)
        else:
            weights = pair.rows.weights[None], pair.columns.weights[None]
            plan = sinkhorn.plan(costs, *weights, pair.potential, self.epsilon)[0]
        for atoms in pair.rows, pair.columns:
            if atoms.kept is not None:
                whole = xp.zeros((len(atoms.kept), plan.shape[1]))
                whole[atoms.kept] = plan
                plan = whole
            plan = plan.T
        return plan.T if pair.transposed else plan
