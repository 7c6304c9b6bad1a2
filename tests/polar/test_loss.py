import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seint_core as sc
from seint_core.backend import to_host
from tests.literal import literal_distance
from tests.strict_gpu import DeviceArray, install_stand_in

CUBE = np.array([[i, j, k] for i in (-1.0, 1) for j in (-1.0, 1) for k in (-1.0, 1)])

options = st.fixed_dictionaries(
    {
        "references": st.sampled_from([1, 3, 7, 20]).map(lambda atoms: sc.References.random(4, atoms, 2.0)),
        "power": st.sampled_from([0.5, 1, 2, 3]),
        "reduce": st.sampled_from(["max", "mean"]),
        "size": st.sampled_from(["keep", "ignore"]),
    }
)
seeds = st.integers(0, 2**16).map(np.random.default_rng)
every_path = pytest.mark.parametrize(
    "chosen",
    [
        {"references": sc.References.random(3, atoms, 2.0), "power": power, "reduce": reduce, "size": size}
        for atoms in (1, 7)
        for power, size in ((0.5, "ignore"), (1, "keep"), (2, "keep"), (2, "ignore"))
        for reduce in ("max", "mean")
    ],
    ids=lambda chosen: "-".join(map(str, [chosen["references"].atoms, *list(chosen.values())[1:]])),
)


def central_differences(function, x, step=1e-6):
    nudges = step * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([(function(x + nudge) - function(x - nudge)) / (2 * step) for nudge in nudges], x.shape)


def padded(clouds, length, rng):
    """With NaN scattered among the real points."""
    points = np.full((len(clouds), length, clouds[0].shape[1]), np.nan)
    mask = np.zeros(points.shape[:2], dtype=bool)
    for row, cloud in enumerate(clouds):
        places = np.sort(rng.permutation(length)[: len(cloud)])
        points[row, places], mask[row, places] = cloud, True
    return points, mask


@every_path
@pytest.mark.parametrize(("other", "weighted"), [((7, 3), False), ((10, 2), False), ((5, 4), True)])
def test_it_is_the_squared_distance_and_its_central_differences(xp, rng, chosen, other, weighted):
    x, y = rng.normal(size=(7, 3)) * 2 + 5, rng.exponential(size=other)
    weights = [rng.random(len(cloud)) if weighted else None for cloud in (x, y)]
    target = sc.Shape(y, weights=weights[1])
    value, gradient = sc.loss_and_gradient(xp.asarray(x), target, x_weights=weights[0], **chosen)

    def squared(points):
        return sc.distance(sc.Shape(points, weights=weights[0]), target, dtype="float64", **chosen) ** 2

    assert value == pytest.approx(squared(x), rel=1e-12)
    expected = central_differences(squared, x)
    assert to_host(gradient) == pytest.approx(expected, abs=1e-6 * np.abs(expected).max())


@given(options, seeds)
def test_the_value_is_that_of_the_papers_equations(chosen, rng):
    x, y, u, v = rng.normal(size=(9, 3)), rng.normal(size=(6, 2)), rng.random(9), rng.random(6)
    value, _ = sc.loss_and_gradient(x, y, x_weights=u, y_weights=v, **chosen)
    references, *rest = (chosen[name] for name in ("references", "power", "reduce", "size"))
    assert value == pytest.approx(literal_distance(x, u, y, v, references.support, *rest) ** 2, rel=1e-8)


@pytest.mark.parametrize("chosen", [{}, {"power": 1.5, "reduce": "mean"}, {"power": 2, "size": "ignore"}])
def test_clouds_of_many_tiles(rng, chosen):
    x, mask = padded([rng.normal(size=(count, 3)) for count in (700, 450)], 720, rng)
    y, direction = rng.random((2, 300, 3)), rng.normal(size=x.shape)
    _, gradient = sc.loss_and_gradient(x, y, x_mask=mask, **chosen)
    for row, real in enumerate(mask):
        ahead, behind = (
            sc.distance((x + step * direction)[row, real], y[row], dtype="float64", **chosen) ** 2
            for step in (1e-8, -1e-8)
        )
        assert np.vdot(gradient[row], direction[row]) == pytest.approx((ahead - behind) / 2e-8, rel=1e-5)
    _, single = sc.loss_and_gradient(x.astype(np.float32), y, x_mask=mask, **chosen)
    assert single.dtype == np.float32
    assert np.linalg.norm(single - gradient) < 1e-3 * np.linalg.norm(gradient)


@given(options, seeds, st.booleans())
def test_padding_and_neighbours_change_nothing(xp, chosen, rng, same_counts):
    counts = rng.integers(3, 9, (2, 4))
    xs = [rng.normal(size=(count, 3)) * 10.0 ** rng.integers(-2, 3) for count in counts[0]]
    ys = [rng.normal(size=(count, 2)) for count in counts[0 if same_counts else 1]]
    (x, x_mask), (y, y_mask) = padded(xs, 10, rng), padded(ys, 10 if same_counts else 8, rng)
    found = sc.loss_and_gradient(xp.asarray(x), xp.asarray(y), x_mask=x_mask, y_mask=y_mask, **chosen)
    values, gradients = map(to_host, found)
    assert not gradients[~x_mask].any()
    for row, pair in enumerate(zip(xs, ys, strict=True)):
        value, gradient = sc.loss_and_gradient(*pair, **chosen)
        assert values[row] == pytest.approx(value, rel=1e-9)
        assert gradients[row, x_mask[row]] == pytest.approx(gradient, abs=1e-9 * np.abs(gradient).max())


@every_path
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_it_is_finite_at_every_kink_and_zero_on_the_target(rng, chosen, dtype):
    cloud = rng.normal(size=(4, 3))
    awkward = [
        CUBE,
        np.vstack([CUBE, [0, 0, 0]]),
        np.tile(cloud, (2, 1)),
        cloud[:2],
        cloud[:1],
        cloud[[0] * 3],
    ]
    x, mask = padded(awkward, 9, rng)
    x = x.astype(dtype)
    values, gradient = sc.loss_and_gradient(x, cloud, x_mask=mask, **chosen)
    assert np.isfinite(gradient).all()
    expected = [sc.distance(points, cloud, **chosen) ** 2 for points in awkward[:4]]
    assert values[:4] == pytest.approx(expected, rel=1e-4)
    assert values[4] == pytest.approx(values[5]) and values[4] > 0 and not gradient[4:].any()
    values, gradient = sc.loss_and_gradient(x, x, x_mask=mask, y_mask=mask, **chosen)
    assert not values.any() and not gradient.any()


@pytest.mark.parametrize("power", [1, 2])
def test_tied_radii_have_a_gradient_along_moves_that_keep_them_tied(rng, power):
    half, direction = (np.vstack([part, -part]) for part in rng.normal(size=(2, 4, 3)))
    y, chosen = rng.normal(size=(6, 3)), {"references": sc.References.random(3, 8), "power": power}
    ahead, behind = (sc.loss_and_gradient(half + step * direction, y, **chosen)[0] for step in (1e-6, -1e-6))
    gradient = sc.loss_and_gradient(half, y, **chosen)[1]
    assert np.vdot(gradient, direction) == pytest.approx((ahead - behind) / 2e-6, rel=1e-6)


def test_a_ptd_of_zero_has_a_finite_gradient(rng):
    for power in 1, 2:
        chosen = {"references": sc.References([[1.0]]), "power": power}
        x, y = np.stack([CUBE, rng.normal(size=(8, 3))]), rng.normal(size=(5, 3))
        values, gradient = sc.loss_and_gradient(x, y, **chosen)
        assert values == pytest.approx([sc.distance(cloud, y, **chosen) ** 2 for cloud in x], rel=1e-5)
        assert np.isfinite(gradient).all()


def test_a_large_batch_is_its_clouds_one_by_one(rng):
    x, y = rng.normal(size=(2, 75, 500, 3))
    values, gradient = sc.loss_and_gradient(x, y, power=2)
    for row in 0, 18, 19, 38, 74:
        value, alone = sc.loss_and_gradient(x[row], y[row], power=2)
        assert (values[row], gradient[row]) == (pytest.approx(value), pytest.approx(alone))


def test_large_padded_clouds_are_their_real_points(rng):
    x, y = rng.normal(size=(2, 3, 800, 3))
    counts = np.array([800, 450, 90])
    values, gradient = sc.loss_and_gradient(x, y, x_mask=np.arange(800) < counts[:, None])
    for row, count in enumerate(counts):
        value, alone = sc.loss_and_gradient(x[row, :count], y[row])
        assert (values[row], gradient[row, :count]) == (pytest.approx(value), pytest.approx(alone))


def test_one_cloud_against_a_batch_gets_the_sum_of_the_gradients(rng):
    x, ys = rng.normal(size=(6, 3)), rng.normal(size=(3, 5, 3))
    values, gradient = sc.loss_and_gradient(x, ys)
    singles = [sc.loss_and_gradient(x, y) for y in ys]
    assert values == pytest.approx([value for value, _ in singles])
    assert gradient == pytest.approx(sum(single for _, single in singles))


def test_a_mesh_target_is_sampled_and_converted_as_distance_does(rng):
    gear = sc.gallery.get("gear")
    x, y = (
        sc.Shape(rng.normal(size=(50, 3)), units="inch"),
        sc.Shape(gear.vertices, gear.faces, units="millimeter"),
    )
    assert sc.loss_and_gradient(x, y, samples=200)[0] == pytest.approx(
        sc.distance(x, y, samples=200) ** 2, rel=1e-4
    )


def test_a_large_cloud_is_used_whole(rng):
    x, y = rng.normal(size=(2, 3000, 3))
    value, gradient = sc.loss_and_gradient(x, y, power=2)
    assert value == pytest.approx(sc.distance(x, y, power=2, samples=None, dtype="float64") ** 2)
    assert gradient.all()


@every_path
def test_the_gpu_path_never_touches_host_arrays(monkeypatch, rng, chosen):
    cupy = install_stand_in(monkeypatch)
    x, mask = padded([CUBE, rng.normal(size=(5, 3)), CUBE[:1]], 9, rng)
    for y, extra in (rng.random((3, 6, 2)), {}), (rng.random((13, 3)), {"y_weights": rng.random(13)}):
        expected = sc.loss_and_gradient(x, y, x_mask=mask, backend="numpy", **chosen, **extra)
        found = sc.loss_and_gradient(cupy.asarray(x), y, x_mask=mask, **chosen, **extra)
        assert found[0].get() == pytest.approx(expected[0])
        assert found[1].get()[1:] == pytest.approx(expected[1][1:])


@pytest.mark.parametrize("options", [{}, {"power": 2, "reduce": "mean"}])
def test_the_host_seldom_waits_for_the_gpu(monkeypatch, rng, options):
    cupy = install_stand_in(monkeypatch)
    monkeypatch.setattr(DeviceArray, "waits", 0)
    sc.loss_and_gradient(*(cupy.asarray(rng.random((4, n, 3))) for n in (9, 7)), **options)
    assert DeviceArray.waits == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"x": np.stack([CUBE, CUBE * np.nan])}, r"x\[1\] has NaN"),
        ({"y": CUBE * np.inf}, "y has NaN, infinite"),
        ({"x": CUBE[0]}, r"shape \(3,\)"),
        ({"x": CUBE[:0]}, "not empty"),
        ({"x": [CUBE, CUBE[:3]]}, "Pad clouds"),
        ({"x": CUBE * 1j}, "real numbers"),
        ({"x": np.ma.masked_less(CUBE, 0)}, "masked entries"),
        ({"x": None}, "NoneType"),
        ({"x": sc.Shape(CUBE, [[0, 1, 2]])}, "x is a mesh"),
        ({"x": [CUBE] * 2, "y": [CUBE] * 3}, "2 clouds and y has 3"),
        ({"x_mask": np.ones(7, dtype=bool)}, "one entry for each point"),
        ({"x_mask": np.arange(8)}, "true or false"),
        ({"y": [CUBE] * 2, "y_mask": [[1] * 8, [0] * 8]}, r"y\[1\] has no real point"),
        ({"x_weights": -np.ones(8)}, "zero or more"),
        ({"y": sc.Shape(CUBE), "y_weights": np.ones(8)}, "its own weights"),
        ({"samples": 7}, "x has more than samples=7"),
        ({"ground": "geodesic"}, "only for ground='euclidean'"),
        ({"x": CUBE * 1e50, "power": 4}, "out of range"),
        ({"powr": 2}, "powr"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(sc.SeintError, match=cause):
        sc.loss_and_gradient(**{"x": CUBE, "y": CUBE, **arguments})
