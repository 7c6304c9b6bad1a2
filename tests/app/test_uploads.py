import tomllib

import psutil
import pytest

import seint_core as sc
from tests.browser import ROOT, choose, chosen, figure, notice, reading, server, until, upload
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
    refusal = notice(page, "<u>broken.stl")
    assert f"Shape B is still {AWKWARD_NAME}" in refusal.inner_text() and chosen(page, "b") == AWKWARD_NAME
    page.mouse.wheel(0, 2000)
    assert 0 < refusal.bounding_box()["y"] < 900
    page.reload()
    page.locator(".st-key-link-done").wait_for(state="attached")
    assert not page.locator(".notice").count()

    page.get_by_role("link", name="Invariance").click()
    figure(page, "shape-b")
    assert reading(page, "SEINT") == pytest.approx(expected, rel=1e-5)
    choose(page, "shape-a", AWKWARD_NAME)
    until(page, lambda: reading(page, "SEINT") < 1e-3)
    assert chosen(visit("/compare"), "a") != "gear.stl"


def test_the_server_listens_on_loopback_only():
    with server() as (_, process):
        sockets = psutil.Process(process.pid).net_connections()
        assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}


def test_ambiguous_columns_are_asked_for_and_notes_are_shown(visit, rng):
    rows = rng.normal(size=(40, 5)).round(3)
    table = "<b>p</b>,q,r,s,t\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
    page = visit("/?a=gear&b=gear")
    upload(page, "a", "table.csv", table.encode())
    for column in "<b>p</b>", "s", "t":
        page.get_by_role("combobox", name="Which columns").click()
        page.get_by_role("option", name=column, exact=True).click()
        page.keyboard.press("Escape")
    page.get_by_role("button", name="Use these columns").click()
    expected = sc.distance(rows[:, [0, 3, 4]], sc.gallery.get("gear"))
    until(page, lambda: reading(page, "SEINT") == pytest.approx(expected, rel=1e-5))

    frames = ROOT / "tests/fixtures/files/xyz_molecule_frames.xyz"
    upload(page, "b", frames.name, frames.read_bytes())
    page.get_by_text("this is the first").wait_for()


def test_a_gltf_file_is_uploaded_with_its_buffer(visit):
    files = as_trimesh(sc.gallery.get("gear")).scene().export(file_type="gltf")
    page = visit("/?a=gear&b=mug")
    payload = [
        {"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()
    ]
    page.locator(".st-key-picker-b input[type=file]").set_input_files(payload)
    until(page, lambda: chosen(page, "b") == "model.gltf" and reading(page, "SEINT") < 0.2)


def test_no_statistics_are_sent():
    config = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())
    assert config["browser"]["gatherUsageStats"] is False


def test_files_in_the_formats_of_other_libraries_are_uploaded(visit):
    page = visit("/?a=gear&b=gear")
    for side, name in ("a", "block_vtk.vtp"), ("b", "block_trimesh.dae"):
        upload(page, side, name, (ROOT / "tests/fixtures/files/written" / name).read_bytes())
        until(page, lambda side=side, name=name: chosen(page, side) == name)
    until(page, lambda: reading(page, "SEINT") < 1e-3)
