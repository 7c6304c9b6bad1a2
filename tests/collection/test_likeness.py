import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

import seint_core as sc
from benchmarks.fit_likeness import fit
from benchmarks.generated import random_rotation, random_solid, scattered
from benchmarks.harness import stacked_meshes
from seint_core.collection.search.descriptor import Recipe, descriptor
from seint_core.collection.search.likeness import FOLDER, load_projection, vector

seeds = st.integers(0, 2**31)


def gap(a, b):
    return np.linalg.norm(vector(a) - vector(b))


def nearest_is_right(vectors, labels):
    distances = cdist(vectors, vectors)
    np.fill_diagonal(distances, np.inf)
    return (labels[distances.argmin(axis=1)] == labels).mean()


@given(seeds, st.integers(2, 250), st.integers(1, 7))
def test_the_descriptor_is_the_plain_formula(seed, count, dimension):
    random = np.random.default_rng(seed)
    distinct, copies = random.normal(size=(count, dimension)), random.integers(1, 4, count)
    points = distinct.repeat(copies, axis=0)
    points -= points.mean(axis=0)
    points /= np.sqrt((points**2).sum(axis=1).mean())
    ptd = np.abs(np.linalg.norm(points, axis=1) - (np.arange(8)[:, None] + 0.5) / 4)
    apart = cdist(points, points)
    costs = [apart, *(2 - 2 * np.exp(-(apart**2) / width**2) for width in (0.1, 0.2, 0.4, 0.8))]
    dcptd = np.sort([ptd @ cost / ptd.sum(axis=1, keepdims=True) for cost in costs])
    expected = dcptd.repeat(32, axis=2).reshape(5, 8, 32, -1).mean(axis=3)
    np.testing.assert_allclose(descriptor(sc.Shape(distinct, weights=copies), Recipe()), expected, atol=3e-6)
    np.testing.assert_allclose(descriptor(sc.Shape(points), Recipe()), expected, atol=3e-6)


@given(seeds, st.integers(2, 200), st.integers(1, 6), st.sampled_from([1e-20, 1, 1e20]))
def test_pose_size_order_and_spare_dimensions_do_not_matter(seed, count, dimension, size):
    random = np.random.default_rng(seed)
    points = random.normal(size=(count, dimension))
    turn = np.linalg.qr(random.normal(size=(8, 8)))[0][:dimension]
    assert gap(points, (random.permutation(points) @ turn + 5) * size) < 1e-3


def test_a_mesh_is_nearer_its_own_copies_than_other_shapes(rng):
    mug = sc.gallery.get("mug")
    assert gap(mug, sc.Shape(mug.vertices @ random_rotation(rng) * 3, mug.faces)) < 1e-4
    assert gap(mug, sc.Shape(mug.vertices, rng.permutation(mug.faces))) < 0.05
    assert gap(mug, sc.gallery.get("vase")) > 0.5


def test_outlines_and_clouds_find_their_noisy_copies(rng):
    outlines = [sc.gallery.get(name).vertices for name in sc.gallery.OUTLINES]
    noisy = [points[::2] + rng.normal(0, 0.3, points[::2].shape) for points in outlines]
    assert nearest_is_right([vector(points) for points in outlines + noisy], np.tile(np.arange(6), 2)) == 1


def test_a_far_outlier_of_no_weight_to_speak_of_is_harmless(rng):
    points = np.vstack([rng.normal(size=(50, 3)), [1e25, 0, 0]])
    assert gap(sc.Shape(points, weights=[1] * 50 + [1e-70]), points[:50]) < 1e-3


def test_a_shape_on_the_gpu_gives_the_same_vector(xp, rng):
    points = rng.normal(size=(40, 3))
    assert vector(points).shape == (64,)
    np.testing.assert_array_equal(vector(xp.asarray(points)), vector(points))


def test_shipped_projections_never_change():
    assert {file.stem: load_projection(file.stem).digest for file in FOLDER.glob("*.npz")} == {
        "likeness-1": "9cd4b48ede09e6020c532619bf58fded1cbe08007693a5ad69e937f56400cedc"
    }
    with pytest.raises(sc.OptionError, match="no projection"):
        load_projection("../likeness-1")


def test_solids_are_about_one_apart_and_a_sparse_cloud_lies_beside_its_own():
    solids = [random_solid(seed) for seed in range(5000, 5020)]
    vectors = [vector(solid) for solid in solids]
    assert np.sqrt((pdist(vectors) ** 2).mean()) == pytest.approx(1, abs=0.3)
    clouds = [vector(scattered(solid, 500, 0)) for solid in solids]
    assert nearest_is_right(vectors + clouds, np.tile(np.arange(20), 2)) >= 0.9


def test_the_fit_agrees_with_scikit_learn(rng):
    from sklearn.decomposition import PCA

    descriptors = rng.normal(size=(40, 3, 2, 5)) * np.array([1, 10, 100])[:, None, None]
    blocks = [block.reshape(40, -1) for block in descriptors.swapaxes(0, 1)]
    analysis = PCA(6, svd_solver="full")
    scores = analysis.fit_transform(np.hstack([block / block.var(axis=0).sum() ** 0.5 for block in blocks]))
    mean, axes = fit(descriptors, descriptors, 6)
    ratios = pdist((descriptors.reshape(40, -1) - mean) @ axes) / pdist(
        scores / analysis.singular_values_**0.5
    )
    np.testing.assert_allclose(ratios, ratios[0])


def test_it_finds_the_class_of_rotated_bending_shapes(data, rng):
    meshes, labels = stacked_meshes(data / "shrec11.npz"), np.load(data / "shrec11.npz")["labels"]
    vectors = [vector(sc.Shape(vertices @ random_rotation(rng), faces)) for vertices, faces in meshes]
    assert nearest_is_right(vectors, labels) >= 0.91
