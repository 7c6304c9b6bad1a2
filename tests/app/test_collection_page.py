import csv
import io
import zipfile

import numpy as np
import pytest

import seint_core as sc
from tests.browser import choose, chosen, figure, menu, notice, pixel, reading, trace, until, upload


def places(page):
    return np.column_stack([trace(page, "map", 0, axis) for axis in "xy"])


def member(page, side):
    return menu(page, f"member-{side}").input_value()


def as_csv(points):
    return "\n".join(",".join(map(str, row)) for row in points)


def longest_step(points):
    """Beside the size of the map: small for a loop, large for a tangle."""
    return np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1).max() / np.ptp(points, axis=0).max()


def test_the_loop_follows_the_references_and_falls_apart_with_pose(visit):
    page = visit("/collection")
    before = places(page)
    assert len(before) == 24 and longest_step(before) < 0.2

    page.mouse.click(*pixel(page, "map", *before[15]))
    until(page, lambda: (member(page, "a"), member(page, "b")) == ("gallop #16", "gallop #1"))
    until(page, lambda: "picks=gallop+%2316~gallop+%231" in page.url)

    page.get_by_text("Random", exact=True).click()
    until(page, lambda: not np.array_equal(places(page), before))
    assert np.corrcoef(places(page).ravel(), before.ravel())[0, 1] > 0.95

    choose(page, "distance", "Sliced Wasserstein")
    until(page, lambda: longest_step(places(page)) > 0.5)

    page.get_by_role("button", name="Open in Compare").click()
    page.locator(".verdict").wait_for()
    assert (chosen(page, "a"), chosen(page, "b")) == ("gallop #16", "gallop #1")


def test_an_upload_is_mapped_with_its_names_as_text(visit, rng, tmp_path):
    cloud = rng.normal(size=(50, 3))
    files = {"=a<b>🙂.csv": cloud, "x/**b**.csv": cloud[::-1] + 1, "y/$c$ שלום.csv": cloud * [1, 2, 3]}
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
        for name, points in files.items():
            packed.writestr(name, as_csv(points))
        packed.writestr("<i>bad.stl", "solid")
    page = visit("/collection?tab=Duplicates")
    upload(page, "files", "shapes.zip", archive.getvalue())
    page.get_by_text("1 group of near-duplicates").wait_for()
    assert reading(page, "Shapes") == 3
    assert page.locator(".listing li").inner_text().startswith("<i>bad.stl: ")
    until(page, lambda: page.locator(".card figcaption").all_inner_texts() == list(files)[:2])
    with page.expect_download() as download:
        page.get_by_role("button", name="All groups (CSV)").click()
    assert download.value.path().read_text("utf-8-sig").splitlines()[1:] == [
        '"\'=a<b>🙂.csv",1',
        '"x/**b**.csv",1',
    ]
    page.get_by_text("Odd ones", exact=True).click()
    until(page, lambda: page.locator(".card figcaption").all_inner_texts()[:1] == list(files)[2:])

    upload(page, "labels", "kinds.csv", b"**b**;<u>one\n=a<b>\xf0\x9f\x99\x82;two")
    legend = figure(page, "map").locator(".legendtext")
    until(page, lambda: legend.all_text_contents() == ["two", "<u>one", "no label"])

    with page.expect_download() as download:
        page.get_by_role("button", name="Distances (CSV)").click()
    rows = list(csv.reader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert rows[1][0] == "'=a<b>🙂.csv"
    assert float(rows[1][3]) == pytest.approx(sc.distance(cloud, cloud * [1, 2, 3]), rel=1e-5)

    page.get_by_text("Heat map", exact=True).click()
    names = figure(page, "heat-map").locator(".ytick text").all_text_contents()
    assert set(names) == set(files)
    figure(page, "heat-map").scroll_into_view_if_needed()
    page.mouse.click(*pixel(page, "heat-map", 2, 0))
    until(page, lambda: (member(page, "a"), member(page, "b")) == (names[0], names[2]))

    upload(page, "files", "notes.zip", b"not an archive")
    page.locator(".notice.error").wait_for()

    for name in "cats/1.csv", "cats/2.csv", "dogs/1.csv", "dogs/2.csv":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(as_csv(rng.normal(size=(50, 3)) * [1, 1, 1 + 5 * ("dogs" in name)]))
    page.locator(".upload[data-zone=folder] input").set_input_files(tmp_path)
    until(page, lambda: page.locator(".reading[data-name='Shapes'][data-value='4.0']").count())
    assert reading(page, "Same label") == 100
    until(page, lambda: member(page, "a") == "cats/1.csv")
    notice(page, "took the place of your last")

    upload(page, "files", "broken.stl", b"solid")
    assert "still “Your shapes”" in notice(page, "broken.stl").inner_text()
    page.get_by_text("Map quality", exact=True).click()
    figure(page, "shepard")
    assert reading(page, "Shapes") == 4

    np.save(wide := io.BytesIO(), rng.normal(size=(60, 50)))
    upload(page, "files", "wide.npy", wide.getvalue())
    page.get_by_label("Which columns").fill("0-49")
    page.keyboard.press("Enter")
    until(page, lambda: page.locator(".reading[data-name='Shapes'][data-value='1.0']").count())


def test_a_lost_connection_loses_neither_work_nor_settings(visit, rng):
    page = visit("/collection?power=1.5&reduce=mean")
    page.add_init_script(
        "WebSocket = class extends WebSocket { constructor(...a) { super(...a); window.link ??= this; } }"
    )
    page.reload()
    figure(page, "atoms")
    np.save(many := io.BytesIO(), rng.normal(size=(200, 2100, 2)).astype(np.float16))
    upload(page, "files", "many.npy", many.getvalue())
    page.get_by_test_id("stProgress").wait_for()
    page.evaluate("link.close()")
    page.locator(
        "[data-test-script-state=notRunning] .reading[data-name='Shapes'][data-value='200.0']"
    ).wait_for()
    page.get_by_text("Map quality", exact=True).click()
    until(page, lambda: "tab=" in page.url)
    assert "power=1.5" in page.url and "reduce=mean" in page.url
