import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import seint_core as sc
from pages.session.cache import Cache, passing
from pages.session.digests import digest
from seint_core.polar import Options

MEGABYTE = 2**20


def holds(cache, key):
    with passing():
        return cache.get(key, lambda: None) is not None


def test_a_digest_goes_by_content(rng):
    points = rng.normal(size=(3000, 3))
    changed = points.copy()
    changed[1500, 1] += 1e-12
    assert digest(sc.Shape(points), Options()) == digest(sc.Shape(points.copy()), Options())
    others = [
        sc.Shape(points),
        sc.Shape(changed),
        sc.Shape(points.reshape(-1, 2)),
        sc.Shape(points, units="inch"),
        *(Options(references=sc.References([[0.1, last]])) for last in (1, 2)),
        *(("a", "b"), ("a','b",), (("a",), "b"), {"a": "b"}),
    ]
    assert len(set(map(digest, others))) == len(others)


@pytest.mark.parametrize("value", [lambda: 0, threading.Event()])
def test_what_has_no_content_is_no_key(value):
    with pytest.raises(TypeError, match="content"):
        digest(value)


def test_the_cache_is_bounded_in_bytes_and_counts_shared_data_once():
    cache, mesh = Cache(10 * MEGABYTE), bytes(4 * MEGABYTE)
    for key in "abc":
        cache.get(key, lambda: [mesh, bytes(MEGABYTE)])
    assert cache.bytes == pytest.approx(7 * MEGABYTE, rel=0.01) and holds(cache, "a")
    cache.get("d", lambda: bytes(4 * MEGABYTE + MEGABYTE // 2))
    cache.get("too large", lambda: bytes(11 * MEGABYTE))
    assert [key for key in [*"abcd", "too large"] if holds(cache, key)] == ["a", "d"]
    cache.drop_unused(0)
    assert cache.bytes == 0


def test_a_drag_shares_its_results_and_leaves_none():
    cache = Cache(MEGABYTE)
    with passing():
        assert cache.get("pose", lambda: np.ones(3)) is cache.get("pose", lambda: np.ones(3))
    assert not holds(cache, "pose")


def test_many_tabs_wait_for_one_result():
    cache, together = Cache(MEGABYTE), threading.Barrier(8)

    def ask(_):
        together.wait()
        return cache.get("slow", lambda: np.sort(np.random.default_rng(0).random(10**6))[:3].copy())

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(ask, range(8)))
    assert all(result is results[0] for result in results)
