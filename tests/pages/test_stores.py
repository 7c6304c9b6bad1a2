import time
import weakref
from dataclasses import dataclass

import numpy as np
import pytest

import seint_core as sc
from pages.session.footprint import footprint
from pages.session.state import State, own
from pages.session.stores import Stores


@dataclass(eq=False)
class Files(State):
    data: object = own()


def holding(stores, megabytes):
    store = stores.open("secret", f"visit {len(stores.all())} {time.monotonic()}", {})
    store[Files].data = None if megabytes is None else [np.zeros(megabytes * 2**20, np.uint8)[::2]]
    return store


def left(stores, megabytes):
    stores.close(store := holding(stores, megabytes))
    return store


def test_closed_stores_are_bounded_in_bytes_and_in_number():
    stores = Stores(max_closed_bytes=10 * 2**20, max_closed=3)

    def kept():
        return [store in stores.all() for store in made]

    made = [left(stores, megabytes) for megabytes in (4, 4, 4, 11)]
    assert kept() == [False, True, True, False]
    assert stores.open("another secret", "reload", {"own": made[1].name}) is not made[1]
    assert stores.open("secret", "reload", {"own": made[1].name}) is made[1]
    made += [left(stores, megabytes) for megabytes in (0, 0, 0, None)]
    assert kept() == [False, True, False, False, True, True, True, False]


def test_a_closed_store_is_let_go_in_time_with_nobody_asking():
    gone = weakref.ref(left(stores := Stores(seconds=0.05), 0))
    deadline = time.monotonic() + 30
    while gone():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert not stores.all()


def test_open_stores_and_uploads_on_their_way_share_one_bound():
    stores = Stores(max_open_bytes=10 * 2**20)
    store = holding(stores, 4)
    with stores.receiving(3 * 2**20):
        stores.check_room(2 * 2**20)
        with pytest.raises(sc.SeintError, match=r"needs 4\.0 MB.* 3\.0 MB left"):
            stores.check_room(4 * 2**20)
    stores.close(store)
    stores.check_room(9 * 2**20)


def test_a_footprint_counts_shared_data_once_and_looks_into_closures():
    data = bytes(10**6)
    assert footprint({"a": data, "b": [data]}) == pytest.approx(10**6, rel=0.01)
    assert footprint(lambda: data) == pytest.approx(10**6, rel=0.01)
