import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from seint_core import OptionError, Shape, ShapeError, gallery
from seint_core.topology import Diagram, clbp_codes, geodesic_diagrams, texture_diagram
from seint_core.topology.persistence import basins, peaks, surface_diagram


def rows(pairs):
    return sorted(map(tuple, np.reshape(pairs, (-1, 2)).tolist()))


def plain_lower_star(cells, values, dimension):
    tree = pytest.importorskip("gudhi").SimplexTree()
    for cell in [*np.arange(len(values))[:, None], *cells]:
        tree.insert(np.unique(cell))
    for simplex, _ in list(tree.get_simplices()):
        tree.assign_filtration(simplex, values[simplex].max())
    tree.compute_persistence(persistence_dim_max=True)
    return rows(np.minimum(tree.persistence_intervals_in_dimension(dimension), values.max()))


@given(st.integers(0, 10**6), st.integers(0, 60), st.sampled_from([4, 1000]))
def test_basins_agree_with_the_whole_filtration_ties_and_loose_pieces_included(seed, count, levels):
    random = np.random.default_rng(seed)
    edges, values = random.integers(25, size=(count, 2)), random.integers(levels, size=25).astype(float)
    diagram = basins(edges, values)
    assert rows(diagram.pairs) == plain_lower_star(edges, values, 0)
    assert np.array_equal(values[diagram.vertices], diagram.pairs)


def test_a_torus_has_two_essential_loops_and_its_other_loops_are_its_peaks(rng):
    mesh = trimesh.creation.torus(2, 1, 12, 8)
    values = rng.random(len(mesh.vertices))
    diagram = surface_diagram(mesh.faces, values)
    for dimension in 0, 1:
        assert rows(diagram.select(dimension=dimension).pairs) == plain_lower_star(
            mesh.faces, values, dimension
        )
    assert sorted(diagram.dimensions[diagram.essential]) == [0, 1, 1]
    summits = peaks(mesh.edges, values)
    assert rows(summits.select(essential=False).pairs) == rows(
        diagram.select(dimension=1, essential=False).pairs
    )
    assert rows(summits.pairs[summits.essential]) == [(values.min(), values.max())]


def test_weights_use_death_minus_birth_and_a_measure_sums_to_one():
    diagram = Diagram.of([[1, 2], [0, np.inf], [1, 2], [3, 3], [2, 5]])
    assert diagram.pairs.tolist() == [[0, 5], [2, 5], [1, 2], [1, 2]]
    assert diagram.essential.tolist() == [True, False, False, False]
    weights = np.arctan(0.25 * np.array([5, 3, 1, 1]) ** 2)
    np.testing.assert_allclose(diagram.weights(scale=2, power=2), weights)
    points, masses = diagram.measure(scale=2, power=2)
    assert points.tolist() == [[0, 5], [1, 2], [2, 5]]
    np.testing.assert_allclose(masses * weights.sum(), [weights[0], 2 * weights[2], weights[1]])
    assert diagram.select(essential=False, most=1).pairs.tolist() == [[2, 5]]


@pytest.mark.parametrize(("pairs", "place"), [([], 7), ([[1, 1]], 7), ([[2, np.inf]], 2)])
def test_a_diagram_without_weight_is_a_point_of_the_diagonal(pairs, place):
    points, weights = Diagram.of(pairs).measure(empty=7)
    assert (points.tolist(), weights.tolist()) == ([[place, place]], [1])


@pytest.mark.parametrize(
    "pairs", [[[2, 1]], [[0, np.nan]], [[-np.inf, 1]], [1, 2], [[1, 2, 3]], "ab", [[1], []]]
)
def test_what_is_no_diagram_is_refused(pairs):
    with pytest.raises(ShapeError, match="the diagram"):
        Diagram.of(pairs)


def test_balls_on_a_sphere_close_at_the_antipode_even_if_it_is_unwelded():
    mesh = trimesh.creation.icosphere(3)
    loose = Shape(mesh.triangles.reshape(-1, 3), np.arange(3 * len(mesh.faces)).reshape(-1, 3))
    (diagram,) = geodesic_diagrams(loose, mesh.vertices[:1], samples=256)
    assert diagram.pairs[0] == pytest.approx([0, np.pi], rel=0.1)
    assert diagram.persistence[1:].max(initial=0) < 0.2


def test_balls_on_a_line_meet_both_its_ends():
    line = np.linspace([0, 0], [10, 0], 101)
    (diagram,) = geodesic_diagrams(line, [[3, 0.2]])
    assert diagram.pairs[:, 1] == pytest.approx([7, 3])
    with pytest.raises(ShapeError, match=r"\(m, 2\)"):
        geodesic_diagrams(gallery.get("cat"), [1, 2])


def test_codes_agree_with_interpolating_each_neighbour(rng):
    image = rng.random((7, 9))
    down, right = np.mgrid[1:6, 1:8]
    angles = np.arange(8) * np.pi / 4
    ring = [
        map_coordinates(image, [down + np.sin(a), right + np.cos(a)], order=1, mode="nearest") for a in angles
    ]
    steps = np.array(ring) - image[1:-1, 1:-1]
    for component, marks in ("sign", steps >= 0), ("magnitude", abs(steps) >= abs(steps).mean()):
        arcs = (marks & ~np.roll(marks, 1, axis=0)).sum(axis=0)
        assert np.array_equal(clbp_codes(image, component), np.where(arcs > 1, 9, marks.sum(axis=0)))


@pytest.mark.parametrize("component", ["sign", "magnitude"])
def test_a_textures_diagram_ignores_quarter_turns_brightness_and_contrast(rng, component):
    image = rng.integers(6, size=(16, 16), dtype=np.uint8)
    first, second = (texture_diagram(one, component) for one in (image, np.rot90(image) * 0.1 + 0.7))
    assert len(first) > 5
    assert rows(first.pairs) == rows(second.pairs)
    assert texture_diagram(np.ones((4, 4)), component).pairs.tolist() == [[8, 8]]


def test_bad_textures_are_refused():
    for image in np.ones((2, 9)), np.ones((4, 4, 3)), np.full((4, 4), np.nan), "picture":
        with pytest.raises(ShapeError, match="texture"):
            texture_diagram(image)
    with pytest.raises(OptionError, match="'sign', 'magnitude'"):
        clbp_codes(np.ones((4, 4)), "S")
