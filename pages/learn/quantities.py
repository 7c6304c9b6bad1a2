"""The intermediate quantities and counter-examples that explain the method."""

from dataclasses import dataclass, replace

import numpy as np

from pages.session.cache import cached
from pages.widgets.pair import Pair
from pages.widgets.sampled import SampledShape
from seint_core import baselines
from seint_core.polar import Features, Options, References
from seint_core.polar.metric import reduce_references
from seint_core.polar.ptd import charges
from seint_core.shapes.frames import padded
from seint_core.transport.line import Quantiles, monotone_plan, squared_wasserstein

# Both have their mean at the origin and an RMS radius of 5, so the arithmetic is easy by hand.
_SIX_POINTS = np.array([(0, 0), (0, 2), (0, 5), (6, 0), (-6, 0), (0, -7)], dtype=float)
_OTHER_SIX_POINTS = np.array([(0, 1), (5, 0), (-5, 0), (3, -4), (-3, -4), (0, 7)], dtype=float)

ATOM_COUNTS = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)


def six_points(a: SampledShape | None = None) -> Pair:
    """The pair that can be checked by hand, perhaps with other points for A."""
    options = Options(references=References([[0.5, 1.5]]), dtype="float64")
    return Pair(
        a or SampledShape.of_points(_SIX_POINTS, "A"), SampledShape.of_points(_OTHER_SIX_POINTS, "B"), options
    )


@cached
def both_distances(pair: Pair) -> dict[str, float]:
    """One that depends on pose and one that does not, by name."""
    return {"Wasserstein": baselines.wasserstein(pair.a.cloud, pair.b.cloud), "SEINT": pair.distance}


@cached
def full_turn(pair: Pair, step: int = 10) -> dict[int, dict[str, float]]:
    """`both_distances` for each angle that B is turned by."""
    return {angle: both_distances(pair.with_b_turned((angle, 0, 0))) for angle in range(0, 361, step)}


def radial_plan(features: Features, atoms: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The monotone plan as parallel arrays: a point's index, the atom it goes to, and the mass."""
    order = features.radii.argsort()
    levels = np.arange(1, len(atoms) + 1) / len(atoms)
    source, target, mass = monotone_plan(features.weights[order].cumsum()[None], levels[None])
    return order[source[mass > 0]], np.sort(atoms)[target[mass > 0]], mass[mass > 0]


@cached
def same_radii(pair: Pair) -> Pair:
    """A, with a different shape that has exactly its radii: its points swung towards one axis."""
    features = pair.features[0]
    centred = features.points - features.centre
    radii = np.linalg.norm(centred, axis=1, keepdims=True)
    twin = centred * np.geomspace(0.3, 1, centred.shape[1])
    # Swinging the points moves their mean, from which radii are measured, so alternate until both hold.
    for _ in range(500):
        twin -= features.weights @ twin
        twin *= radii / np.maximum(np.linalg.norm(twin, axis=1, keepdims=True), 1e-300)
    return _with_copy(pair, twin + features.centre, "same radii")


def ptd_gap(pair: Pair, reference: int) -> float:
    """The 1-D Wasserstein distance between the two shapes' PTD values."""
    sides = (Quantiles.of(side.ptd[[reference]], side.weights) for side in pair.features)
    return float(np.sqrt(squared_wasserstein(*sides)[0]))


@dataclass(frozen=True, eq=False)
class Terms:
    """What each DcPTD value is made of: `dcptd = distances @ shares`."""

    distances: np.ndarray  # (n, n) to the power, in the DcPTD's unit
    shares: np.ndarray  # (n,) summing to 1


def terms(features: Features, reference: int, options: Options) -> Terms:
    points = features.points / (1 if options.size == "keep" else features.rms_radius)
    distances = np.linalg.norm(points[:, None] - points, axis=2) ** options.power
    return Terms(distances, charges(features.ptd[reference : reference + 1], features.weights)[0])


def quantile_curves(pair: Pair, reference: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Shared mass levels from 0 to 1, and A's and B's sorted DcPTD on each step between them."""
    a, b = (Quantiles.of(side.dcptd[reference : reference + 1], side.weights) for side in pair.features)
    source, target, mass = monotone_plan(a.steps(), b.steps())
    used = mass > 0
    return np.append(0, mass[used].cumsum()), a.values[0, source[used]], b.values[0, target[used]]


def running_reductions(pair: Pair) -> dict[str, list[float]]:
    """SEINT and ISEINT over the first reference, the first two, and so on, in a shuffled order."""
    distances = np.random.default_rng(0).permutation(pair.score.by_reference)
    return _both([distances[: count + 1] for count in range(len(distances))])


def reductions_by_atoms(pair: Pair) -> dict[str, list[float]]:
    """SEINT and ISEINT over 50 random references, for each of ATOM_COUNTS."""
    recipes = [replace(pair.options, references=References.random(50, atoms)) for atoms in ATOM_COUNTS]
    return _both([Pair(pair.a, pair.b, options).score.by_reference for options in recipes])


def _both(sets: list[np.ndarray]) -> dict[str, list[float]]:
    names = {"SEINT": "max", "ISEINT": "mean"}
    return {name: [reduce_references(one, reduce) for one in sets] for name, reduce in names.items()}


def _with_copy(pair: Pair, points: np.ndarray, name: str) -> Pair:
    """A against its own points, moved. They are the same points, so there is no sampling noise."""
    a = replace(pair.a, resampled=None)
    return Pair(a, SampledShape.of_points(points, name, a.cloud.weights), pair.options)


def mirror_image(pair: Pair) -> Pair:
    points = pair.a.points.copy()
    points[:, 0] *= -1
    return _with_copy(pair, points, "mirror image")


def small_dent(pair: Pair) -> Pair:
    """A, with the fiftieth of its points nearest its tip pushed a tenth of the way to the centre."""
    a, points = pair.features[0], pair.a.points.copy()
    gaps = np.linalg.norm(points - points[a.radii.argmax()], axis=1)
    dent = gaps <= np.quantile(gaps, 0.02)
    points[dent] += 0.1 * (a.centre - points[dent])
    return _with_copy(pair, points, "dented")


def twisted_planks(options: Options) -> Pair:
    """A grid of points, and the same points twisted half a turn, which keeps every radius."""
    along, across = (axis.ravel() for axis in np.meshgrid(np.linspace(-50, 50, 31), np.linspace(-20, 20, 11)))
    section = across * np.exp(1j * np.pi * along / 100)
    flat = padded(np.column_stack([along, across]))
    twisted = np.column_stack([along, section.real, section.imag])
    return Pair(
        SampledShape.of_points(flat, "plank"), SampledShape.of_points(twisted, "twisted plank"), options
    )


def worked_example(pair: Pair) -> dict[str, dict[str, np.ndarray]]:
    """Tables of every number on the way to the distance, for two small clouds of one size and one reference."""
    tables = {}
    for side, features in zip("AB", pair.features, strict=True):
        parts = terms(features, 0, pair.options)
        offsets = features.points - features.centre
        tables[side] = {
            "x": offsets[:, 0],
            "y": offsets[:, 1],
            "radius ÷ s": features.radii,
            "PTD": features.ptd[0],
            "share": parts.shares,
            **{f"to {index + 1}": column for index, column in enumerate(parts.distances)},
            "DcPTD": features.dcptd[0],
        }
    _, a, b = quantile_curves(pair, 0)
    return tables | {"gaps": {"A sorted": a, "B sorted": b, "gap": a - b, "gap²": (a - b) ** 2}}
