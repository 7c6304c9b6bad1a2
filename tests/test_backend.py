import functools
import subprocess
import sys

import numpy as np
import pytest

import seint_core as sc
from seint_core import backend as backends
from seint_core.comparison.scoring import score
from seint_core.polar import Options
from tests.strict_gpu import StrictCupy


@pytest.fixture
def install(monkeypatch):
    """Puts a module, or None for a missing one, in CuPy's place."""

    def replace(module):
        monkeypatch.setitem(sys.modules, "cupy", module)
        backends.gpu_problem.cache_clear()
        return module

    yield replace
    backends.gpu_problem.cache_clear()


def test_cupy_without_a_gpu_is_a_clear_error(install):
    install(None)
    cat, fish = sc.gallery.get("cat"), sc.gallery.get("fish")
    with pytest.raises(sc.OptionError, match=r"GPU.*not installed"):
        sc.distance(cat, fish, backend="cupy")
    assert backends.choose("auto", [], 1e15) is np


def test_a_broken_gpu_is_passed_over(install):
    def no_driver(*_):
        raise RuntimeError("no driver")

    install(StrictCupy("cupy")).ones = no_driver
    assert backends.choose("auto", [], 1e15) is np
    with pytest.raises(sc.OptionError, match="no driver"):
        backends.choose("cupy", [], 0)


def test_auto_takes_the_gpu_for_large_jobs_and_for_its_own_arrays(install, rng):
    cupy = install(StrictCupy("cupy"))
    small, large = sc.Shape(rng.random((100, 3))), sc.Shape(rng.random((20_000, 3)))
    assert Options().choose_backend([small, large]) is np
    assert Options(samples=None).choose_backend([small, large]) is cupy
    assert Options().choose_backend([small.on(cupy), small]) is cupy


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("atoms", [1, 7])
@pytest.mark.parametrize("kind", ["mesh", "weighted mesh", "tied", "weighted", "many dimensions"])
def test_the_gpu_path_never_touches_host_arrays(install, rng, kind, atoms, power):
    cupy = install(StrictCupy("cupy"))
    gear, star = sc.gallery.get("gear"), sc.gallery.get("star")
    shape = {
        "mesh": gear,
        "weighted mesh": sc.Shape(gear.vertices, gear.faces, rng.random(len(gear.vertices))),
        "tied": star,
        "weighted": sc.Shape(rng.random((50, 3)), weights=rng.random(50)),
        "many dimensions": sc.Shape(rng.random((400, 9))),
    }[kind]
    options = {"references": sc.References.random(4, atoms), "power": power, "samples": 300}
    expected = score(shape, star, Options(backend="numpy", **options))
    found = score(shape.on(cupy), star, Options(**options))
    assert found.distance == pytest.approx(expected.distance, rel=1e-5)
    assert isinstance(sc.features(shape.on(cupy), **options).dcptd, cupy.ndarray)


@pytest.mark.parametrize("ground", ["euclidean", "geodesic", "l1"])
@pytest.mark.parametrize("reduce", ["max", "mean"])
def test_a_matrix_on_the_gpu_never_touches_host_arrays(install, rng, ground, reduce):
    install(StrictCupy("cupy"))
    clouds = [rng.random((count, 3)) for count in (40, 40, 40, 30, 30, 30, 11)]
    shapes = [*clouds, clouds[0] + 1, sc.Shape(clouds[1], weights=rng.random(40))]
    expected = sc.distance_matrix(shapes, ground=ground, reduce=reduce, backend="numpy")
    found = sc.distance_matrix(shapes, ground=ground, reduce=reduce, backend="cupy")
    assert found == pytest.approx(expected, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize(
    "call",
    [
        sc.distance,
        functools.partial(sc.distance, references=sc.References.random(3, 900), ground="linf"),
        lambda *pair, **options: sc.loss_and_gradient(*(np.stack([p, p**2]) for p in pair), **options)[0],
        lambda *pair, **options: sc.hilbert_sinkhorn(*pair, epsilon=0.02, **options).value,
    ],
)
def test_a_job_of_many_blocks_on_the_gpu(install, monkeypatch, rng, call):
    install(StrictCupy("cupy"))
    monkeypatch.setattr(backends, "_GPU_BLOCK", backends._CPU_BLOCK)
    pair = rng.random((800, 3)), rng.random((400, 3)) * 2
    assert backends.to_host(call(*pair, backend="cupy")) == pytest.approx(
        call(*pair, backend="numpy"), rel=1e-5
    )


@pytest.mark.parametrize(
    "call",
    [
        sc.distance,
        sc.compare,
        sc.loss_and_gradient,
        sc.hilbert_sinkhorn,
        lambda a, b, **options: sc.distance_matrix([a, b], **options),
    ],
)
def test_a_full_gpu_is_a_clear_error(install, rng, call):
    def full(*_, **__):
        raise type("OutOfMemoryError", (MemoryError,), {"__module__": "cupy.cuda.memory"})

    install(StrictCupy("cupy")).asarray = full
    with pytest.raises(sc.SeintError, match=r"GPU ran out of memory.*backend='numpy'"):
        call(rng.random((9, 2)), rng.random((9, 2)), backend="cupy")


def test_arrays_stay_where_they_are(xp, rng):
    found = sc.features(xp.asarray(rng.random((3000, 3))))
    assert all(isinstance(array, xp.ndarray) for array in (found.points, found.ptd, found.dcptd))


@pytest.mark.parametrize("values", [[[1j, 2]], [["1", "2"]], np.ma.masked_less([[1, 2]], 2), [[1], [1, 2]]])
def test_only_plain_real_numbers_are_taken(values):
    with pytest.raises(sc.ShapeError, match="The points must"):
        backends.host_floats(values, "The points", "")


def test_importing_the_library_loads_nothing_heavy():
    code = "import sys, seint_core; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "trimesh", "plotly", "streamlit", "cupy", "pandas", "manifold3d"} & set(loaded)
