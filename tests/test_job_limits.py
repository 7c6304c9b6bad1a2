"""A job that cannot finish is refused before any of its work is done."""

import numpy as np
import pytest

import seint_core as sc
from seint_core import baselines, limits
from seint_core.hilbert.diagram_kernels import PSS
from seint_core.shapes import sampling

GEAR, MUG = sc.gallery.get("gear"), sc.gallery.get("mug")
ROWS = np.random.default_rng(0).random((2, 300_000))
JOBS = {
    "divergence": lambda: sc.hilbert_sinkhorn(GEAR, MUG, samples=300_000),
    "divergence, not debiased": lambda: sc.hilbert_sinkhorn(GEAR, MUG, samples=300_000, debias=False),
    "a self term": lambda: sc.hilbert_sinkhorn(ROWS.T, ROWS.T[:9]),
    "exact transport": lambda: sc.hilbert_sinkhorn(GEAR, MUG, samples=60_000, epsilon=0),
    "matrix": lambda: sc.hilbert_sinkhorn_matrix([GEAR, MUG], samples=300_000),
    "matrix of clouds": lambda: sc.hilbert_sinkhorn_matrix([ROWS.T, ROWS.T[:9]]),
    "matrix of many": lambda: sc.hilbert_sinkhorn_matrix([GEAR] * 10**5, samples=90_000),
    "shared support": lambda: sc.hilbert_sinkhorn_matrix(ROWS, support=ROWS.T),
    "distance": lambda: sc.distance(GEAR, MUG, samples=4_000_000),
    "geodesics": lambda: sc.distance(GEAR, MUG, samples=10**6, ground="geodesic"),
    "loss": lambda: sc.loss_and_gradient(np.arange(4e6)[:, None], ROWS[0, :9, None]),
    "baseline": lambda: baselines.distance("gromov-wasserstein", GEAR, MUG, samples=300_000),
    "exact matching": lambda: baselines.wasserstein(GEAR, MUG, count=10**10),
    "frames": lambda: sc.gallery.gallop(10**9),
    "beyond floats": lambda: sc.distance(GEAR, MUG, samples=10**400),
}


@pytest.fixture(autouse=True)
def no_sampling_and_64_gb(monkeypatch):
    monkeypatch.setattr(sampling, "_surface_points", lambda *_: pytest.fail("A mesh was sampled."))
    monkeypatch.setattr(limits, "free_memory", lambda _: 2**36)
    monkeypatch.setattr(limits, "MAX_PAIR_VISITS_ON_GPU", limits.MAX_PAIR_VISITS)


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_a_job_that_cannot_finish_is_refused(job):
    with pytest.raises(sc.SeintError, match=r"Use .*fewer|at most"):
        job()


def test_a_long_cloud_may_meet_a_short_one_if_it_need_not_meet_itself():
    value = sc.hilbert_sinkhorn(ROWS.T, [[0, 0]], kernel="linear", debias=False).value
    assert value == pytest.approx((ROWS**2).sum(axis=0).mean(), rel=1e-5)


def test_diagram_kernels_have_the_same_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAIR_VISITS", 1000)
    with pytest.raises(sc.SeintError, match="fewer points"):
        PSS().fit([np.sort(ROWS.T[:50])])
