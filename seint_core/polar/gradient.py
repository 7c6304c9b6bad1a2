"""The chain rule, from a batch's DcPTD values back to its points."""

from seint_core.backend import Array, namespace, row_dots
from seint_core.polar.dcptd import PolarField
from seint_core.polar.options import Options
from seint_core.polar.pairwise import factors, pairwise_gradients
from seint_core.polar.ptd import TIE, charges
from seint_core.shapes import Measure
from seint_core.transport.rows import by_cloud, take_flat, unsorted


def point_gradient(
    measure: Measure, field: PolarField, references: slice | Array, pulls: Array, options: Options
) -> Array:
    """(p, B, n) the gradient of `(pulls * field.dcptd(references)).sum()`, in points of RMS radius 1.

    If size is kept, the DcPTD is taken to grow with the cloud. Ranks and ties are held fixed, and
    where a term has a kink (a point at the centre, on an atom, or on another point) its slope is zero.
    """
    xp, dtype = namespace(pulls), pulls.dtype
    coordinates = take_flat(measure.coordinates, field.order)
    ptd = field.ptd(references)
    shares = charges(ptd, field.masses)
    if options.power == 2:
        in_shares, gradient = _squared_distance_gradients(coordinates, field.radii, shares, pulls)
    else:
        in_shares, gradient = pairwise_gradients(coordinates, field.radii, shares, pulls, options.power)

    # Shares sum to 1, so only what differs from the mean reaches the PTD.
    means = row_dots(in_shares, shares)
    totals = row_dots(ptd, field.masses)[..., None]
    in_ptd = xp.subtract(in_shares, means[..., None], out=ptd)
    in_ptd *= (totals > TIE) / xp.maximum(totals, TIE)
    in_costs = field.coupling.pool(in_ptd)
    in_costs *= field.coupling.slopes(field.support(references)).astype(dtype, copy=False)
    in_radii = in_costs.sum(axis=0) * field.masses
    gradient = gradient + coordinates * (in_radii * (field.radii > TIE) / xp.maximum(field.radii, TIE))

    # Centring takes out what would move the cloud, and scaling what would swell it.
    weights = 1 / len(measure) if field.weights is None else field.weights
    swelling = row_dots(gradient, coordinates).sum(axis=0)
    if options.size == "keep":
        swelling -= options.power * means.sum(axis=0)
    gradient -= weights * (gradient.sum(axis=-1, keepdims=True) + coordinates * swelling[:, None])
    return unsorted(gradient, field.order)


def _squared_distance_gradients(
    coordinates: Array, radii: Array, shares: Array, pulls: Array
) -> tuple[Array, Array]:
    """`pairwise_gradients` for power 2, from p + 2 moments in O(n) time."""
    left, right = factors(coordinates, radii * radii, shares.dtype)
    basis = by_cloud(left).swapaxes(1, 2)
    pull_moments, share_moments = by_cloud(pulls) @ basis, by_cloud(shares) @ basis
    in_shares = by_cloud(pull_moments @ by_cloud(right))
    # For each point, Σ_j (pull_i share_j + share_i pull_j) times 1, r_j² and x_j.
    sums = share_moments.swapaxes(1, 2) @ by_cloud(pulls) + pull_moments.swapaxes(1, 2) @ by_cloud(shares)
    sums = by_cloud(sums)
    return in_shares, 2 * (left[2:] * sums[0] - sums[2:])
