import pickle

import numpy as np
import pytest

import seint_core as sc

POINTS = np.random.default_rng(0).normal(size=(6, 3))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.vstack([POINTS, [0, np.nan, 0]]), "NaN.*index 6"),
        (np.vstack([POINTS, [0, -np.inf, 0]]), "infinite"),
        (POINTS * 1e200, "exceed"),
        (np.empty((0, 3)), "no points"),
        (np.ones((5, 3)), "no extent"),
        (POINTS[:1], "no extent"),
        (POINTS[:, 0], "one row per point"),
        ([[1, 2], [3]], "rectangular"),
        ([["a", "b"]], "real numbers"),
        (POINTS * 1j, "real numbers"),
        (np.ma.masked_less(POINTS, 0), "masked"),
        (None, "NoneType"),
    ],
)
def test_bad_points(source, cause):
    with pytest.raises(sc.ShapeError, match=f"second shape.*{cause}"):
        sc.distance(POINTS, source)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"weights": [1, 1, 1, 1, 1, -1]}, "negative"),
        ({"weights": [1, 1, 1, 1, 1, np.nan]}, "NaN"),
        ({"weights": np.zeros(6)}, "zero"),
        ({"weights": [1, 0, 0, 0, 0, 0]}, "no extent"),
        ({"weights": [1, 1]}, "one for each"),
        ({"faces": [[0, 1, 6]]}, "face index 6"),
        ({"faces": [[0, 1, -1]]}, "face index -1"),
        ({"faces": [[0, 1, 2, 3]]}, "triangles"),
        ({"faces": [[0, 1, 1]]}, "no area"),
        ({"units": "cubit"}, "cubit"),
    ],
)
def test_bad_shapes(arguments, cause):
    with pytest.raises(sc.ShapeError, match=cause):
        sc.Shape(POINTS, **arguments)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("power", value) for value in (0, -1, np.nan, np.inf, "1", 5000)],
        *[("samples", value) for value in (1, 2.5, True)],
        ("reduce", "maximum"),
        ("size", "Keep"),
        ("ground", "euclidian"),
        ("seed", -1),
        ("dtype", "float16"),
        ("backend", "cuda"),
        ("references", [[1.0]]),
        ("powr", 2),
    ],
)
def test_bad_options_are_named(name, value):
    with pytest.raises(sc.OptionError, match=name):
        sc.features(POINTS, **{name: value})


@pytest.mark.parametrize("support", [[], [1, 2], [[np.nan]], [[1], [1, 2]], [["a"]], [[1j]]])
def test_bad_references(support):
    with pytest.raises(sc.OptionError, match="references"):
        sc.References(support)


def test_a_job_too_large_for_memory_is_refused():
    with pytest.raises(sc.SeintError, match="GB of memory"):
        sc.features(sc.gallery.get("gear"), samples=10**11)


def test_references_are_immutable_values():
    support = np.array([[2.0, 1.0]])
    references = sc.References(support)
    support[:] = 0
    assert references.support.tolist() == [[1, 2]]
    with pytest.raises(ValueError, match="read-only"):
        references.support[0, 0] = 5
    assert {references, pickle.loads(pickle.dumps(references))} == {sc.References([[1, 2]])}
    assert sc.References.spheres().support[:, 0] == pytest.approx((np.arange(32) + 0.5) / 16)
