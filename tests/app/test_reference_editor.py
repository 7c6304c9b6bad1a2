import json

import numpy as np
import pytest

import seint_core as sc
from seint_core.shapes.gallery.outlines import even_outline
from tests.browser import download, drag, figure, notice, pixel, reading, trace, until, upload

CAT = even_outline(sc.gallery.get("cat").vertices, 60)


def atoms(page):
    typed = until(page, page.get_by_role("textbox", name="Atoms of reference").input_value)
    return [float(atom) for atom in typed.split(",")]


def on_the_line(page, x):
    return pixel(page, "atoms", x, trace(page, "atoms", -1, "y")[0])


def test_a_dragged_atom_changes_the_ptd_to_the_librarys_value(visit):
    page = visit("/learn?step=4&reference=9")
    drag(page, on_the_line(page, 8.5 / 16), on_the_line(page, 1.4), release=False)
    until(page, lambda: trace(page, "lesson-2", 2, "x") == pytest.approx([1.4], abs=0.02))
    page.mouse.up()
    until(page, lambda: atoms(page) == pytest.approx([1.4], abs=0.02))

    page.mouse.click(*on_the_line(page, 0.4))
    until(page, lambda: len(atoms(page)) == 2)
    expected = sc.features(CAT, references=sc.References([atoms(page)])).ptd[0]
    until(page, lambda: trace(page, "lesson-2", 1, "y") == pytest.approx(expected, abs=1e-3))

    until(page, lambda: f"{atoms(page)[1]:.2f}"[:3] in page.url.partition("edits=9:")[2])
    assert atoms(visit("/learn?" + page.url.partition("?")[2])) == atoms(page)

    page.mouse.dblclick(*on_the_line(page, atoms(page)[0]))
    until(page, lambda: atoms(page) == pytest.approx([0.4], abs=0.02))


def test_selecting_searching_saving_and_loading(visit):
    page = visit("/learn?step=8&preset=random&count=5&atoms=2")
    distances = trace(page, "distance-by-reference", 0, "y")
    assert trace(page, "distance-by-reference", 2, "x") == [np.argmax(distances) + 1]
    least = int(np.argmin(distances)) + 1
    page.mouse.click(*pixel(page, "distance-by-reference", least, min(distances) / 2))
    page.get_by_role("textbox", name=f"Atoms of reference {least}").wait_for()

    page.get_by_role("button", name="most telling").click()
    found = until(page, lambda: reading(page, "SEINT") > max(distances) * 1.001 and reading(page, "SEINT"))
    page.get_by_text("Save and load").click()
    saved = download(page, "Save")
    assert len(json.loads(saved)["references"]) == 6

    other = visit("/learn?step=8")
    other.get_by_text("Save and load").click()
    upload(other, "references", "mine.json", saved)
    until(other, lambda: reading(other, "SEINT") == pytest.approx(found))


def test_what_was_typed_is_saved_without_enter_and_outlasts_a_preset(visit):
    page = visit("/learn?step=8&reference=3")
    page.get_by_text("Save and load").click()
    page.get_by_role("textbox", name="Atoms of reference").fill("0,5")
    assert json.loads(download(page, "Save"))["references"][2] == [0.5]
    page.get_by_text("Random", exact=True).click()
    until(page, lambda: page.url.endswith("preset=random&count=50&reach=1.25&step=8"))
    notice(page, "edits").get_by_role("button", name="Undo").click()
    until(page, lambda: page.url.endswith("?edits=3:0.5&reference=3&step=8") and atoms(page) == [0.5])


def test_the_papers_recipe_and_the_backend_switch(visit):
    page = visit("/compare?a=mug&b=chair")
    page.get_by_text("Paper", exact=True).click()
    recipe = {"references": sc.References.random(50, 2048), "power": 2, "size": "ignore"}
    expected = sc.distance(sc.gallery.get("mug"), sc.gallery.get("chair"), **recipe)
    until(page, lambda: reading(page, "SEINT distance") == pytest.approx(expected, rel=1e-4))
    page.get_by_text("How the distance is computed").click()
    page.get_by_text("GPU", exact=True).click()
    if sc.backend.gpu_problem():
        page.get_by_text("The GPU cannot be used").wait_for()
    assert reading(page, "SEINT distance") == pytest.approx(expected, rel=1e-4)


def test_shapes_and_references_follow_the_user_from_page_to_page(visit):
    query = "?a=mug&b=chair&preset=random&count=7&atoms=3&reach=1.5&seed=4&reduce=mean&power=1.5&size=ignore"
    options = {
        "references": sc.References.random(7, 3, 1.5, 4),
        "reduce": "mean",
        "power": 1.5,
        "size": "ignore",
    }
    expected = sc.distance(sc.gallery.get("mug"), sc.gallery.get("chair"), **options)
    page = visit("/" + query)
    for name, path, last in (
        ("Learn", "/learn", "lesson-2"),
        ("Compare", "/compare", "dcptd"),
        ("Invariance", "/", "running-trace"),
    ):
        page.get_by_role("link", name=name).click()
        figure(page, last)
        until(page, lambda path=path: page.url.endswith(path + query))
    page.get_by_role("button", name="Reset").click()
    until(page, lambda: "turn=0,0,0" in page.url)
    assert reading(page, "ISEINT") == pytest.approx(expected, rel=1e-4)
