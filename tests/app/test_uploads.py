import psutil
import pytest

import seint_core as sc
from tests.browser import chosen, figure, reading, server, until, upload
from tests.geometry import as_trimesh, posed

AWKWARD_NAME = "<i>mug *two* [x](y) :smile: $1$.ply"


def test_two_uploads_give_the_librarys_number_and_follow_the_user(visit, rng):
    files = {
        "gear.stl": as_trimesh(sc.gallery.get("gear")).export(file_type="stl"),
        AWKWARD_NAME: as_trimesh(posed(sc.gallery.get("mug"), rng)).export(file_type="ply"),
    }
    expected = sc.distance(*(sc.load(data, name=name) for name, data in files.items()))
    page = visit("/compare")
    for side, (name, data) in zip("ab", files.items(), strict=True):
        upload(page, side, name, data)
        until(page, lambda side=side, name=name: chosen(page, side) == name)
    until(page, lambda: reading(page, "SEINT distance") == pytest.approx(expected, rel=1e-5))

    upload(page, "b", "<u>broken.stl", b"not a mesh at all")
    assert page.locator(".notice.error").inner_text().startswith("<u>broken.stl")
    assert chosen(page, "b") == AWKWARD_NAME

    page.get_by_role("link", name="Invariance").click()
    figure(page, "shape-b")
    assert reading(page, "SEINT") == pytest.approx(expected, rel=1e-5)
    assert "?" not in page.url
    assert chosen(visit("/compare"), "a") != "gear.stl"


def test_the_server_listens_on_loopback_only():
    with server() as (_, process):
        sockets = psutil.Process(process.pid).net_connections()
        assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}
