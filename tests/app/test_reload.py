import io
import time
import weakref

import numpy as np
import pytest

from pages.widgets.desks import Desk, Desks, footprint
from seint_core.polar import reference_files
from tests.browser import chosen, drag, pixel, reading, trace, until, upload


def cloud_file(rng):
    np.save(file := io.BytesIO(), rng.normal(size=(40, 2)))
    return file.getvalue()


def open_tab(page, url):
    tab = page.context.new_page()
    tab.goto(url)
    tab.wait_for_selector(".st-key-address-page", state="attached")
    return tab


def test_work_comes_back_to_its_own_browser_and_two_tabs_go_their_own_ways(visit, address, rng):
    page = visit("/learn?step=7")
    page.get_by_text("Save and load").click()
    upload(page, "references", "mine.json", reference_files.dumps([(0.5,), (0.2, 1.5)]).encode())
    until(page, lambda: len(trace(page, "distance-by-reference", 0, "y")) == 2)
    first = [trace(page, "lesson-1", -2, axis)[0] for axis in "xy"]
    drag(page, pixel(page, "lesson-1", *first), pixel(page, "lesson-1", 55, 55))
    page.get_by_role("button", name="Undo my changes", disabled=False).wait_for()
    page.get_by_text("3-D", exact=True).click()
    upload(page, "a", "first.npy", cloud_file(rng))
    until(page, lambda: chosen(page, "a") == "first.npy" and "space=3-D" in page.url)
    link = page.url.replace("step=7", "step=8")
    [secret] = [cookie for cookie in page.context.cookies() if cookie["name"] == "seint-browser"]
    assert secret["httpOnly"] and secret["value"] not in link

    stranger = visit(link.removeprefix(address))
    assert "examples stand in" in stranger.locator(".notice").inner_text()
    assert chosen(stranger, "a") == "Chair" and len(trace(stranger, "distance-by-reference", 0, "y")) == 32

    twin = open_tab(page, link)
    assert chosen(twin, "a") == "first.npy"
    upload(twin, "a", "second.npy", cloud_file(rng))
    until(twin, lambda: chosen(twin, "a") == "second.npy" and twin.url != link)

    page.reload()
    assert chosen(page, "a") == "first.npy" and len(trace(page, "distance-by-reference", 0, "y")) == 2
    page.get_by_text("2-D", exact=True).click()
    until(page, lambda: trace(page, "lesson-1", -2, "x")[:1] == pytest.approx([55], abs=2))
    assert not page.locator(".notice").count()


def test_a_half_read_folder_goes_on_after_its_tab_is_closed(visit, rng):
    first = visit("/hilbert")
    page = open_tab(first, first.url.replace("hilbert", "collection"))
    np.save(many := io.BytesIO(), rng.normal(size=(1500, 2100, 2)).astype(np.float16))
    upload(page, "files", "many.npy", many.getvalue())
    page.locator(".st-key-collection-stopped-stop button").click()
    before = int(page.get_by_role("button", name="read so far").inner_text().split()[2])
    link = until(page, lambda: "own=" in page.url and page.url)
    page.close()

    first.goto(link)
    first.locator(".st-key-collection-stopped-stop button").click()
    first.get_by_role("button", name="read so far").click()
    first.get_by_text("Only the first").wait_for()
    assert before < reading(first, "Shapes") < 1500
    assert first.url == link  # The same desk, not a copy that starts again.


def left(desks, megabytes):
    desk = desks.occupy(Desk("secret", {"file": [np.zeros(megabytes * 2**20, np.uint8)[::2]]}))
    desks.vacate(desk)
    return desk.name


def test_vacant_desks_are_bounded_in_bytes_and_in_number():
    desks = Desks(most_bytes=10 * 2**20, most_vacant=3)

    def kept():
        return [desks.find("secret", name) is not None for name in names]

    names = [left(desks, megabytes) for megabytes in (4, 4, 4, 11)]
    assert kept() == [False, True, True, False]
    desks.occupy(desks.find("secret", names[1]))
    names += [left(desks, 0) for _ in range(3)]
    assert kept() == [False, True, False, False, True, True, True]
    assert desks.find("another secret", names[1]) is None


def test_a_vacant_desk_is_let_go_in_time_with_nobody_asking():
    desks = Desks(seconds=0.05)
    desk = desks.occupy(Desk("secret", {"drawing": [1]}))
    gone = weakref.ref(desk)
    desks.vacate(desk)
    del desk
    deadline = time.monotonic() + 30
    while gone():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_footprint_counts_shared_data_once_and_looks_into_closures():
    data = bytes(10**6)
    assert footprint({"a": data, "b": [data]}) == pytest.approx(10**6, rel=0.01)
    assert footprint(lambda: data) == pytest.approx(10**6, rel=0.01)
