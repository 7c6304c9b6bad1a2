import numpy as np
import pytest

import seint_core as sc
from tests.browser import choose, drag, figure, menu, notice, pixel, reading, trace, until


def handles(page):
    return np.column_stack([trace(page, "plan", -1, axis) for axis in "xy"])


def shows_the_librarys_value(page, **options):
    a, b = np.split(handles(page)[:-2], 2)
    return reading(page, "Divergence") == pytest.approx(sc.hilbert_sinkhorn(a, b, **options).value, abs=1e-6)


def test_dragging_holds_the_bandwidth_and_every_control_reaches_the_solver(visit):
    page = visit("/hilbert")
    assert shows_the_librarys_value(page, epsilon=0.01)
    value, bandwidth = reading(page, "Divergence"), reading(page, "Bandwidth")
    drag(page, pixel(page, "plan", *handles(page)[0]), pixel(page, "plan", -1.3, -0.7), release=False)
    until(page, lambda: reading(page, "Divergence") != value)
    assert reading(page, "Bandwidth") == bandwidth
    page.mouse.up()
    until(
        page, lambda: reading(page, "Bandwidth") != bandwidth and shows_the_librarys_value(page, epsilon=0.01)
    )

    before = handles(page)
    drag(page, pixel(page, "plan", *before[-1]), pixel(page, "plan", *before[-1] + (0.4, 0)))
    until(page, lambda: (handles(page) - before)[36:72, 0] == pytest.approx(0.4, abs=0.02))

    page.get_by_text("Laplacian", exact=True).click()
    page.get_by_text("Debias", exact=True).click()
    page.get_by_role("slider", name="Epsilon").fill("1")
    until(page, lambda: "kernel=laplacian&epsilon=0.0001&debias=False" in page.url)
    until(page, lambda: shows_the_librarys_value(page, kernel="laplacian", epsilon=1e-4, debias=False))
    until(page, lambda: trace(page, "convergence", -2, "x")[-1] == reading(page, "Iterations"))
    bandwidth = reading(page, "Bandwidth")
    page.get_by_role("slider", name="Bandwidth").fill("20")
    until(page, lambda: reading(page, "Bandwidth") == pytest.approx(10 * bandwidth))


def test_digits_are_drawn_and_the_outlier_is_dragged(visit):
    page = visit("/hilbert?between=Digits&digit-a=1&digit-b=1")
    assert reading(page, "Divergence") == 0
    drag(page, pixel(page, "pad-a", 0.2, 0.5), pixel(page, "pad-a", 0.8, 0.5))
    until(page, lambda: reading(page, "Divergence") > 0.1)
    until(page, lambda: menu(page, "digit_a").input_value() == "A: Your drawing")
    page.get_by_role("button", name="Remove my drawings").click()
    until(page, lambda: reading(page, "Divergence") == 0)

    page.get_by_text("Outlier", exact=True).click()
    figure(page, "outlier-curves")
    linear, gaussian = reading(page, "Linear"), reading(page, "Gaussian")
    drag(page, pixel(page, "outlier", 2.4, 0.6), pixel(page, "outlier", 4.4, 1))
    until(page, lambda: reading(page, "Linear") > 3 * linear and "outlier=4." in page.url)
    assert reading(page, "Gaussian") == pytest.approx(gaussian, abs=0.005)


def test_a_mirror_image_has_the_same_diagram_and_a_drawn_digit_is_read(visit):
    page = visit("/hilbert?part=Topology&a=helix&b=mirrored+helix")
    assert reading(page, "Divergence") < 1e-4
    page.mouse.move(*pixel(page, "diagrams", *(trace(page, "diagrams", 2, axis)[0] for axis in "xy")))
    until(page, lambda: trace(page, "heat-a", -1, "x") or trace(page, "heat-b", -1, "x"))

    page.get_by_text("Classifier", exact=True).click()
    assert sum(map(int, trace(page, "confusion", 1, "text"))) == 100
    assert reading(page, "Read as") == 2
    drag(page, pixel(page, "pad-reader", 0.2, 0.9), pixel(page, "pad-reader", 0.7, 0.9), release=False)
    page.mouse.move(*pixel(page, "pad-reader", 0.4, 0.2), steps=6)
    page.mouse.up()
    until(page, lambda: reading(page, "Read as") == 7)


def test_a_new_outline_spares_the_other_set_and_exact_transport_is_equation_9(visit):
    page = visit("/hilbert?epsilon=0&debias=False")
    page.get_by_text("the paper's equation 9").wait_for()
    drag(page, pixel(page, "plan", *handles(page)[0]), pixel(page, "plan", -1.3, -0.7))
    until(page, lambda: menu(page, "outline").input_value() == "A: Cat, altered")
    before = handles(page)
    choose(page, "other", "B: Star")
    until(page, lambda: not np.array_equal(handles(page)[36:], before[36:]))
    assert handles(page)[0] == pytest.approx([-1.3, -0.7], abs=0.02)

    choose(page, "outline", "A: Cat")
    until(page, lambda: handles(page)[0, 0] > -1.1)
    notice(page, "gave way").get_by_role("button", name="Undo").click()
    until(page, lambda: handles(page)[0, 0] < -1.25)
