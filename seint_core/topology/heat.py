"""The heat kernel signature: how much of the heat put at a point is still there after a while."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from seint_core.errors import OptionError, check_scale
from seint_core.inputs import ShapeLike, as_shape
from seint_core.shapes import Shape
from seint_core.topology import persistence
from seint_core.topology.balls import checked_places
from seint_core.topology.diagram import Diagram
from seint_core.topology.laplacian import conductor

TIME = 0.02
# The work grows as 1 / time², and below this the mesh would need to be finer too.
SHORTEST_TIME = 0.002
# Modes that have decayed by more than exp(−_DECAY) are left out.
_DECAY = 7.0
# Longer times take the modes of this one: with fewer, the solver would work on a matrix that is nearly singular.
_LONGEST_SOLVED_TIME = 1.0
_DENSE_VERTICES = 400


@dataclass(frozen=True, eq=False)
class HeatSignature:
    """A shape's heat kernel signature at one time.

    Attributes:
        surface: The shape as it was worked on, in its own place: a tidied mesh, or a thinned cloud.
        values: (n,) at the vertices of `surface`, in units of the level that the heat settles to.
            Tips keep their heat, and are high.
        edges: (e, 2) neighbouring vertices of `surface`.
    """

    surface: Shape
    values: np.ndarray
    edges: np.ndarray

    def at(self, points: Any) -> np.ndarray:
        """The value nearest to each of (m, p) points, such as the original shape's vertices."""
        from scipy.spatial import KDTree

        points = checked_places(points, self.surface.dimension)
        return self.values[KDTree(self.surface.vertices).query(points)[1]]

    def diagram(self) -> Diagram:
        """The pieces and loops of the part below a rising level. A cloud has its `peaks` for loops."""
        if self.surface.faces is None:
            loops = self.peaks().select(essential=False)
            return Diagram.joined(persistence.basins(self.edges, self.values), loops)
        return persistence.surface_diagram(self.surface.faces, self.values)

    def peaks(self) -> Diagram:
        """One (pass, summit) for each tip. It means the same on closed meshes, open ones and clouds."""
        return persistence.peaks(self.edges, self.values)


def heat_signature(shape: ShapeLike, *, time: float = TIME) -> HeatSignature:
    """Σ exp(−λ time) φ(x)² over the Laplacian's modes, with the shape scaled to an area of 1.

    It ignores pose, mirroring and size, and on a mesh any bending that does not stretch.

    Args:
        shape: A mesh, a cloud or an outline. Weights are not used, except that a cloud's zeros are left out.
        time: In units of the area. Short times show small bumps, long ones whole limbs.
    """
    check_scale("time", time)
    if time < SHORTEST_TIME:
        raise OptionError(f"time must be at least {SHORTEST_TIME:g} of the shape's area, not {time:g}.")
    body = conductor(as_shape(shape))
    values, fastest = np.empty(len(body.masses)), _DECAY / min(time, _LONGEST_SOLVED_TIME)
    for piece in np.unique(body.pieces):
        inside = np.flatnonzero(body.pieces == piece)
        rates, modes = _modes(body.stiffness[inside][:, inside], body.masses[inside], fastest)
        decays = np.append(0, rates[1:].clip(0) * time)
        # Fading the last modes out keeps a cut between equal rates from breaking the shape's symmetry.
        values[inside] = modes**2 @ (np.exp(-decays) * (_DECAY - decays).clip(0, 1))
    return HeatSignature(body.surface, values / body.masses, body.edges)


def _modes(stiffness: Any, masses: np.ndarray, fastest: float) -> tuple[np.ndarray, np.ndarray]:
    """All rates up to `fastest` at least, ascending, and their modes times the root of the masses."""
    from scipy import sparse
    from scipy.sparse.linalg import LinearOperator, eigsh, splu

    size, roots = len(masses), np.sqrt(masses)
    if sparse.issparse(stiffness) and size > _DENSE_VERTICES:
        shift = fastest / 8
        factors = splu(
            (stiffness + sparse.diags(shift * masses)).tocsc(),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )
        inverse = LinearOperator((size, size), lambda x: roots * factors.solve(roots * x), dtype=np.float64)
        start = np.random.default_rng(0).normal(size=size)
        # Weyl's law says how many modes to expect.
        count = int(1.15 * fastest * masses.sum() / (4 * np.pi)) + 6
        while count < size // 2:
            inverses, modes = eigsh(inverse, count, v0=start, tol=1e-8)
            rates = 1 / inverses[::-1] - shift
            if rates[-1] >= fastest:
                return rates, modes[:, ::-1]
            count *= 2
    dense = stiffness.toarray() if sparse.issparse(stiffness) else stiffness
    return np.linalg.eigh(dense / np.outer(roots, roots))
