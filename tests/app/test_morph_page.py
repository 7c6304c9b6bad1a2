import numpy as np
import pytest

from tests.browser import figure, menu, pixel, prompted, reading, trace, until


def cloud(page, name):
    return np.array([trace(page, f"{name}-flow", -1, axis) for axis in "xy"])


def test_the_flows_play_pause_and_step_together(visit):
    page = visit("/morph")
    step = page.get_by_role("slider", name="Step")
    figure(page, "loss-curves")
    until(page, lambda: int(step.input_value()) > 0)
    page.locator(".pose button").evaluate("button => button.textContent === 'Pause' && button.click()")
    paused = step.input_value()
    page.wait_for_timeout(300)
    assert step.input_value() == paused

    step.fill("0")
    until(page, lambda: trace(page, "loss-curves", -1, "x") == [0])
    assert cloud(page, "seint") == pytest.approx(cloud(page, "chamfer"))
    step.fill("190")
    page.get_by_role("button", name="Play", exact=True).click()
    page.get_by_role("button", name="Replay").wait_for()
    assert trace(page, "loss-curves", 2, "y") == [pytest.approx(reading(page, "SEINT loss"))]


def test_a_turn_moves_only_chamfer_and_a_false_zero_is_owned_up_to(visit):
    page = visit("/morph?morph-turn=0", reduced_motion="reduce")
    seint, chamfer = cloud(page, "seint"), cloud(page, "chamfer")
    page.get_by_role("slider", name="Turn the target").fill("90")
    until(page, lambda: np.abs(cloud(page, "chamfer") - chamfer).max() > 0.5 and "morph-turn=90" in page.url)
    assert cloud(page, "seint") == pytest.approx(seint, abs=0.01)

    page.get_by_text("Zero loss, wrong shape").click()
    page.get_by_text("all but reached zero, yet this is not the target").wait_for()
    assert reading(page, "SEINT loss") < 1e-6
    until(page, lambda: "morph-references=one" in page.url)


def test_the_user_draws_a_target(visit):
    page = visit("/morph", reduced_motion="reduce")
    before = trace(page, "seint-flow", 0, "x")
    page.get_by_text("Draw a target").click()
    prompted(page, "seint-flow")
    corners = [
        pixel(page, "seint-flow", *corner) for corner in ((-1.5, -0.3), (1.5, -0.3), (1.5, 0.3), (-1.5, 0.3))
    ]
    page.mouse.move(*corners[0])
    page.mouse.down()
    for corner in corners[1:]:
        page.mouse.move(*corner, steps=3)
    page.mouse.up()
    until(page, lambda: trace(page, "seint-flow", 0, "x") != before)
    until(page, lambda: menu(page, "target").input_value() == "Your drawing")
    width, height = (np.ptp(trace(page, "seint-flow", 0, axis)) for axis in "xy")
    assert width / height == pytest.approx(5, rel=0.1)
    page.get_by_role("button", name="Remove my drawing").click()
    until(page, lambda: np.ptp(trace(page, "seint-flow", 0, "y")) > 2 * height)
