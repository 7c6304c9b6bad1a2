import itertools

import numpy as np
import pytest

from tests.browser import drag, figure, menu, middle, notice, pixel, prompted, reading, trace, until, upload

SHAPE = -2  # The last trace is the hover ring.


def point(page, index):
    return [trace(page, "lesson-1", SHAPE, axis)[index] for axis in "xy"]


@pytest.mark.parametrize("space", ["2-D", "3-D"])
def test_every_step_shows_its_figures(visit, space):
    page = visit(f"/learn?space={space}")
    for step in range(2, 11):
        page.get_by_role("button", name="Next").click()
        page.get_by_role("heading", name=f"{step}. ").wait_for()
        until(page, lambda step=step: f"step={step}" in page.url)
        figure(page, "lesson-2")
        assert not page.get_by_test_id("stException").count()
    assert reading(page, "Distance") == pytest.approx(0.8167, abs=1e-4)


def test_a_hovered_point_lights_up_in_the_other_figure_and_a_click_picks_it(visit):
    page = visit("/learn?step=6")
    page.mouse.move(*pixel(page, "lesson-1", *point(page, 20)))
    until(page, lambda: trace(page, "lesson-2", -1, "x") == [trace(page, "lesson-2", 1, "x")[20]])
    page.mouse.click(*pixel(page, "lesson-1", *point(page, 20)))
    until(page, lambda: trace(page, "lesson-2", 1, "x")[20] == 0 and page.url.endswith("&point=21"))
    assert trace(visit("/learn?" + page.url.partition("?")[2]), "lesson-2", 1, "x")[20] == 0


def test_points_slide_onto_the_line(visit):
    page = visit("/learn?step=2")
    until(page, lambda: np.abs(trace(page, "lesson-2", 1, "y")).max() > 0.5)
    until(page, lambda: np.abs(trace(page, "lesson-2", 1, "y")).max() == 0)


def test_the_student_drags_a_point_and_draws_an_outline(visit):
    page = visit("/learn?step=7&a=star&b=fish")
    before = page.locator(".reading").inner_text()
    drag(page, pixel(page, "lesson-1", *point(page, 5)), pixel(page, "lesson-1", 55, 55))
    until(page, lambda: page.locator(".reading").inner_text() != before)
    until(page, lambda: point(page, 5) == pytest.approx([55, 55], abs=2))

    page.get_by_text("Draw your own").click()
    prompted(page, "lesson-1")
    drag(page, pixel(page, "lesson-1", -30, -30), pixel(page, "lesson-1", 30, -30), release=False)
    for corner in (30, 30), (-30, 30):
        page.mouse.move(*pixel(page, "lesson-1", *corner), steps=4)
    page.mouse.up()
    until(page, lambda: max(trace(page, "lesson-1", SHAPE, "x")) == pytest.approx(30, abs=2))
    until(page, lambda: menu(page, "outline").input_value() == "A: Your drawing")
    drawing = trace(page, "lesson-1", SHAPE, "x")

    page.get_by_text("3-D", exact=True).click()
    until(page, lambda: len(trace(page, "lesson-1", SHAPE, "x")) > len(drawing))
    drag(page, pixel(page, "lesson-1", *point(page, 5)), pixel(page, "lesson-1", 40, 40))
    page.get_by_text("2-D", exact=True).click()
    until(page, lambda: trace(page, "lesson-1", SHAPE, "x") == drawing)

    page.get_by_role("button", name="Reset the outline").click()
    until(page, lambda: trace(page, "lesson-1", SHAPE, "x") != drawing)
    notice(page, "was reset").get_by_role("button", name="Undo").click()
    until(page, lambda: trace(page, "lesson-1", SHAPE, "x") == drawing)


def test_hovering_and_picking_work_in_3d_too(visit):
    page = visit("/learn?step=6&space=3-D&a=vase&b=mug")
    first = int(np.argmin(trace(page, "lesson-2", 1, "x")))
    x, y = middle(figure(page, "lesson-1"))
    offsets = itertools.cycle(range(-40, 40, 7))
    until(page, lambda: page.mouse.move(x + next(offsets), y + 30) or trace(page, "lesson-2", -1, "x"))
    page.wait_for_timeout(500)
    page.mouse.down()
    page.mouse.up()
    until(page, lambda: np.argmin(trace(page, "lesson-2", 1, "x")) != first)


def test_a_shape_in_other_units_than_b_still_fills_its_view(visit, rng):
    page = visit("/learn?step=6&space=3-D")
    upload(
        page,
        "a",
        "small.csv",
        "\n".join(f"{x},{y},{z}" for x, y, z in rng.normal(size=(40, 3)) / 100).encode(),
    )

    def reach():
        return np.linalg.norm([trace(page, "lesson-1", SHAPE, axis) for axis in "xyz"], axis=0)

    until(page, lambda: len(trace(page, "lesson-1", SHAPE, "x")) == 40)
    assert reach().max() == pytest.approx(1, abs=0.01)
    page.get_by_role("button", name="Next").click()
    page.get_by_text("the gap is mostly their size").wait_for()
    figure(page, "lesson-3")
    assert reach().max() == pytest.approx(1, abs=0.01)
