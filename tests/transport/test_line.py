import numpy as np
import ot
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from seint_core.backend import to_host
from seint_core.transport.line import Quantiles, monotone_plan, squared_wasserstein
from seint_core.transport.rows import sorted_with_order


@given(st.integers(1, 30), st.integers(1, 30), st.booleans(), st.booleans(), st.integers(0, 999))
def test_wasserstein_agrees_with_pot(xp, n, m, weigh_a, weigh_b, seed):
    rng = np.random.default_rng(seed)
    values = [rng.normal(size=(3, count)).round(1) for count in (n, m)]
    weights = [rng.dirichlet(np.ones(k)) if weigh else None for k, weigh in ((n, weigh_a), (m, weigh_b))]
    sides = [
        Quantiles.of(xp.array(v), None if w is None else xp.array(w))
        for v, w in zip(values, weights, strict=True)
    ]
    expected = [ot.wasserstein_1d(u, v, *weights, p=2) for u, v in zip(*values, strict=True)]
    assert to_host(squared_wasserstein(*sides)) == pytest.approx(expected, abs=1e-12)


def test_plan_agrees_with_pot(xp, rng):
    a, b = rng.dirichlet(np.ones(7)), rng.dirichlet(np.ones(4))
    source, target, mass = map(to_host, monotone_plan(xp.array([a.cumsum()]), xp.array([b.cumsum()])))
    plan = np.zeros((7, 4))
    np.add.at(plan, (source, target), mass)
    assert plan == pytest.approx(ot.emd_1d(np.arange(7.0), np.arange(4.0), a, b), abs=1e-14)


@given(arrays(np.float32, (3, 9), elements=st.floats(allow_nan=False, allow_infinity=False, width=32)))
def test_sorting_with_the_order_changes_no_digit(xp, values):
    ascending, order = map(to_host, sorted_with_order(xp.array(values)))
    assert (ascending == np.sort(values)).all() and (ascending == values.take(order)).all()
    assert (np.sort(order) == np.arange(27).reshape(3, 9)).all()
