"""Drawing and picking with a finger, on a phone. Turning is in test_invariance_page."""

import numpy as np
import pytest

from tests.browser import figure, middle, pixel, prompted, touch, trace, until

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def picked(page):
    return int(np.argmin(trace(page, "lesson-2", 1, "x")))


def test_a_tap_that_slips_picks_a_point_and_a_stroke_draws(visit):
    page = visit("/learn?step=6", **PHONE)
    before = [trace(page, "lesson-1", -2, axis) for axis in "xy"]
    x, y = pixel(page, "lesson-1", before[0][30], before[1][30])
    touch(page, (x, y), (x + 5, y + 4))
    until(page, lambda: picked(page) == 30)
    assert [trace(page, "lesson-1", -2, axis) for axis in "xy"] == before

    page.get_by_text("Draw your own").tap()
    prompted(page, "lesson-1")
    figure(page, "lesson-1").scroll_into_view_if_needed()
    corners = np.array([(-40, -40), (-20, -40), (0, -40), (30, -40), (30, 30), (-40, 30)]).tolist()
    touch(page, *(pixel(page, "lesson-1", *corner) for corner in corners))
    until(page, lambda: max(trace(page, "lesson-1", -2, "y")) == pytest.approx(30, abs=2))


def test_a_tap_picks_the_point_under_it_in_3d(visit):
    page = visit("/learn?step=6&space=3-D&a=vase&b=mug", **PHONE)
    points = np.column_stack([trace(page, "lesson-1", -2, axis) for axis in "xyz"])
    touch(page, middle(figure(page, "lesson-1")))
    until(page, lambda: "point=" in page.url and picked(page))
    # The middle of the view lies on the line from the eye to the origin.
    eye = np.array(
        figure(page, "lesson-1").evaluate("e => Object.values(e.firstChild._fullLayout.scene.camera.eye)")
    )
    off_line = np.linalg.norm(np.cross(points, eye / np.linalg.norm(eye)), axis=1)
    assert off_line[picked(page)] <= np.sort(off_line)[3]
