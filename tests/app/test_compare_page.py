import io
import json

import numpy as np
import pytest

import seint_core as sc
from tests.browser import choose, chosen, download, drag, figure, middle, reading, trace, until, upload
from tests.geometry import as_trimesh


def camera(page, name, part):
    script = f"e => Object.values(e.firstChild._fullLayout.scene.camera.{part})"
    return np.array(figure(page, name).evaluate(script))


def verdict(page):
    return page.locator(".verdict b").inner_text()


def test_a_hole_is_found_flown_to_cut_through_and_tolerated(visit):
    page = visit("/compare")
    assert verdict(page) == "Different"
    assert "what the distance misses" in page.locator(".verdict").inner_text()
    home = camera(page, "shape-b", "eye")
    x, y = middle(figure(page, "shape-a"))
    drag(page, (x, y), (x + 90, y + 30))
    until(page, lambda: np.abs(camera(page, "shape-b", "eye") - home).max() > 0.1)
    until(
        page,
        lambda: camera(page, "shape-b", "eye") == pytest.approx(camera(page, "shape-a", "eye"), abs=0.02),
    )

    page.get_by_text("up to 3", exact=False).last.click()
    page.get_by_text("Region 1 is").wait_for()
    until(
        page, lambda: np.linalg.norm(camera(page, "shape-b", "eye") - camera(page, "shape-b", "center")) < 0.5
    )

    page.get_by_text("Cross-section", exact=True).click()
    # The hole's walls stand within 1.5 of x = 34, and are only in B.
    a, b = (np.array(trace(page, "cross-section", side, "x"), dtype=float) for side in (0, 1))
    assert [((np.abs(np.diff(x)) < 1e-3) & (np.abs(x[1:] - 34) < 1.55)).any() for x in (a, b)] == [
        False,
        True,
    ]
    section = figure(page, "cross-section")
    low, high = section.evaluate("e => e.firstChild._fullLayout.yaxis.range")
    assert low < 0 and 6 < high < 10  # The plate is 6 thick, and the whole bracket 64 high.
    assert section.locator(".annotation-text").text_content().strip() == "1"
    page.get_by_label("Position of the cut").fill("5")
    page.get_by_text("y = −27").wait_for()
    section.locator(".annotation-text").wait_for(state="detached")

    until(page, lambda: page.url.endswith("?view=Cross-section&region=1&cut=5"))

    page.get_by_role("textbox", name="Tolerance").fill("4,5")
    assert json.loads(download(page, "JSON"))["tolerance"] == 4.5
    until(page, lambda: verdict(page) == "Same" and "region" not in page.url)
    assert "Go by this" not in page.locator(".verdict").inner_text()


def test_the_downloads_agree_with_the_page(visit):
    page = visit("/compare?a=helix&b=mirrored+helix")
    assert verdict(page) == "Mirrored"
    result = json.loads(download(page, "JSON"))
    assert result["distance"] == pytest.approx(reading(page, "SEINT distance"))
    assert np.loadtxt(io.BytesIO(download(page, "Transform"))) == pytest.approx(np.array(result["transform"]))
    aligned = sc.load(download(page, "B, aligned"), name="aligned.stl")
    assert aligned.vertices.max(axis=0) == pytest.approx(
        sc.gallery.get("helix").vertices.max(axis=0), abs=0.05
    )
    assert b"property double deviation" in download(page, "deviation")
    report = download(page, "Report")
    assert result["sentence"].encode() in report and b"style.css" not in report


def test_shapes_that_cannot_be_aligned_still_get_the_distance_and_histograms(visit):
    page = visit("/compare?a=gear&b=cat&view=Overlaid")
    expected = sc.distance(sc.gallery.get("gear"), sc.gallery.get("cat"))
    assert reading(page, "SEINT distance") == pytest.approx(expected, rel=1e-5)
    assert "cannot be aligned" in page.locator(".verdict").inner_text()
    assert all(sum(trace(page, name, 1, "y")) == pytest.approx(200) for name in ("ptd", "dcptd"))
    assert len(trace(page, "shape-a", 0, "intensity")) > 1000


def test_a_partial_scan_is_no_change_and_as_they_lie_keeps_the_files_pose(visit):
    points = as_trimesh(sc.gallery.get("mug")).sample(30_000, seed=0)
    np.save(scan := io.BytesIO(), points[points @ [1, 0.3, 0.2] > 0] + [9, 0, 0])
    page = visit("/compare?a=mug&b=mug")
    upload(page, "b", "scan.npy", scan.getvalue())
    until(page, lambda: chosen(page, "b") == "scan.npy" and verdict(page) == "Partial")
    assert "faint ghost" in page.locator(".st-key-shapes").inner_text()
    opacities = "e => e.firstChild.data.map((trace) => trace.opacity)"
    until(page, lambda: any(0 < (one or 1) < 1 for one in figure(page, "shape-a").evaluate(opacities)))
    assert np.loadtxt(io.BytesIO(download(page, "Transform")))[:3, 3] == pytest.approx([-9, 0, 0], abs=0.1)

    choose(page, "pose", "As they lie")
    until(page, lambda: verdict(page) == "Different" and "pose=keep" in page.url)
    assert np.loadtxt(io.BytesIO(download(page, "Transform"))) == pytest.approx(np.eye(4))
