import numpy as np
import pytest

import seint_core as sc
from seint_core import baselines
from seint_core.shapes.frames import rotation
from tests.browser import drag, figure, middle, notice, reading, server, touch, trace, until


def answered_turn(page):
    return np.array(page.locator(".values").get_attribute("data-turn").split(","), dtype=float)


def settle(page):
    """Waits until the last answer is for the pose that the sliders show, and returns that pose."""

    def sliders():
        return np.array([slider.input_value() for slider in page.locator(".pose input").all()], dtype=float)

    until(page, lambda: np.abs(answered_turn(page) - sliders()).max() < 0.56)
    return answered_turn(page)


def eye(page, name):
    return np.array(
        figure(page, name).evaluate("e => Object.values(e.firstChild._fullLayout.scene.camera.eye)")
    )


def test_a_drag_changes_the_baselines_and_not_seint(visit):
    page = visit("/?turn=0,0,0")
    assert reading(page, "Chamfer") == 0
    still, swinging = trace(page, "dcptd", 1, "y"), trace(page, "coordinates", 1, "y")
    x, y = middle(figure(page, "shape-b"))
    drag(page, (x, y), (x + 110, y + 60), release=False)
    turn = settle(page)

    assert reading(page, "SEINT") < 1e-4
    assert min(reading(page, name) for name in ("Wasserstein", "Sliced Wasserstein", "Chamfer")) > 3
    until(page, lambda: trace(page, "coordinates", 1, "y") != swinging)
    assert trace(page, "dcptd", 1, "y") == pytest.approx(still, abs=0.1)

    runner = sc.features(sc.gallery.get("runner"))
    points = runner.points - runner.centre
    expected = baselines.chamfer(sc.Shape(points), sc.Shape(points @ rotation(turn).T))
    until(page, lambda: reading(page, "Chamfer") == pytest.approx(expected, rel=0.02))
    # The view shows the pose that Python measured.
    assert rotation(turn) @ eye(page, "shape-b") == pytest.approx(eye(page, "shape-a"), abs=0.03)
    page.mouse.up()
    until(page, lambda: "turn=" + ",".join(f"{angle:g}" for angle in answered_turn(page)) in page.url)


def test_keys_sliders_touch_and_spin_all_turn_it(visit):
    page = visit("/?turn=0,0,0&a=gear&b=gear", has_touch=True)
    figure(page, "shape-b").press("ArrowRight")
    assert settle(page)[0] > 5
    page.get_by_label("Roll").fill("90")
    assert settle(page)[2] == 90

    page.get_by_role("button", name="Reset").click()
    assert not settle(page).any()
    x, y = middle(figure(page, "shape-b"))
    touch(page, (x, y), (x + 40, y), (x + 80, y))
    touched = until(page, lambda: settle(page)[0] > 30 and settle(page).tolist())

    page.get_by_role("button", name="Spin").click()
    until(page, lambda: np.abs(answered_turn(page) - touched).max() > 10)
    page.get_by_role("button", name="Stop").click()
    settle(page)
    assert reading(page, "SEINT") < 1e-4


def test_changes_break_it_without_moving_the_camera(visit):
    page = visit("/?change=mirror")
    camera = eye(page, "shape-b")
    assert reading(page, "SEINT") < 1e-4
    page.get_by_text("Scale", exact=True).click()
    half = until(page, lambda: reading(page, "SEINT") > 1 and reading(page, "SEINT"))
    page.get_by_label("Amount").fill("100")
    until(page, lambda: reading(page, "SEINT") == pytest.approx(2 * half, rel=1e-3))
    until(
        page, lambda: max(trace(page, "distance-by-reference", 0, "y")) == pytest.approx(2 * half, rel=1e-3)
    )
    assert eye(page, "shape-b") == pytest.approx(camera)


@pytest.mark.parametrize("size", [(1440, 900), (390, 844)])
def test_both_views_are_on_the_first_screen(visit, size):
    page = visit(viewport={"width": size[0], "height": size[1]})
    for name in "shape-a", "shape-b":
        box = figure(page, name).bounding_box()
        assert box["x"] + box["width"] <= size[0]
        assert box["y"] + box["height"] <= size[1]


def test_the_changes_are_in_view_with_the_shapes_on_a_small_laptop(visit):
    page = visit(viewport={"width": 1280, "height": 720})
    box = page.locator(".st-key-break-it").bounding_box()
    assert box["y"] + box["height"] <= 720


def test_a_change_during_a_spin_leaves_the_references_alone(visit):
    page = visit()
    page.get_by_role("button", name="Spin").click()
    page.get_by_text("Stretch", exact=True).click()
    page.get_by_role("textbox", name="Atoms of reference 10").wait_for()
    page.get_by_role("button", name="Stop").click()
    page.get_by_text("Twist", exact=True).click()
    until(page, lambda: "change=twist" in page.url)
    assert "edits" not in page.url and "reference" not in page.url


def test_a_slider_let_go_where_it_began_still_ends_the_drag(visit):
    page = visit("/?change=twist&turn=0,0,0")
    trace(page, "distance-by-reference", 0, "y")
    page.get_by_label("Amount").hover()  # It waits until the slider is in view and at rest.
    x, y = middle(page.get_by_label("Amount"))
    drag(page, (x, y), (x + 40, y), release=False)
    page.mouse.move(x, y)
    assert page.get_by_label("Amount").input_value() == "50"
    page.mouse.up()
    twisted = until(page, lambda: "amount" not in page.url and reading(page, "SEINT"))
    page.get_by_text("Stretch", exact=True).click()
    until(page, lambda: abs(reading(page, "SEINT") - twisted) > 0.1)
    until(
        page,
        lambda: max(trace(page, "distance-by-reference", 0, "y")) == pytest.approx(reading(page, "SEINT")),
    )


def test_a_deep_link_works_on_a_cold_server_and_names_a_bad_value(visit):
    with server() as (cold, _):
        page = visit("/learn?step=7&outline=heart&other=star&reduce=<b>most</b>&power=nan", base=cold)
        figure(page, "lesson-3")
        assert page.locator("h1").inner_text().startswith("7.")
        assert "reduce=<b>most</b>, power=nan" in notice(page, "This link has").inner_text()
        until(page, lambda: page.url.endswith("/learn?step=7&outline=heart&other=star"))


def test_a_figure_downloads_as_a_picture(visit):
    page = visit()
    for name in "shape-b", "ptd":
        figure(page, name).hover()
        with page.expect_download() as download:
            figure(page, name).locator(".modebar-btn").click()
        assert download.value.suggested_filename == f"{name}.png"
        assert download.value.path().read_bytes().startswith(b"\x89PNG")
