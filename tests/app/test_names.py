"""A file's name stays text wherever a page shows it. The Collection page's are tested with that page."""

import seint_core as sc
from tests.browser import chosen, figure, notice, until, upload
from tests.geometry import as_trimesh

NAMES = {"a": "=1+1 <u>*a*<br>$x^2$ &lt;🙂.stl", "b": "שלום <u>[b](c) :red[d] `e`.stl"}


def test_names_stay_text_from_page_to_page(visit):
    page = visit(
        "/compare?samples=512&space=3-D&step=9&part=Topology", viewport={"width": 1440, "height": 1400}
    )

    def shown_as_text():
        until(page, lambda: {side: chosen(page, side) for side in NAMES} == NAMES)
        assert not page.locator("[data-testid=stApp] :is(u, a[href='c'])").count()

    for side, name in NAMES.items():
        upload(page, side, name, as_trimesh(sc.gallery.get("gear")).export(file_type="stl"))
        until(page, lambda side=side, name=name: chosen(page, side) == name)
    titles = [f"{side.upper()}: {name}" for side, name in NAMES.items()]
    until(page, lambda: page.locator(".st-key-facts th").all_inner_texts()[1:] == titles)
    page.get_by_text("Cross-section", exact=True).click()
    for name in "deviation", "cross-section":
        until(page, lambda name=name: figure(page, name).locator(".legendtext").all_text_contents() == titles)
    shown_as_text()

    page.get_by_text("Save and load").click()
    upload(page, "references", "<u>**r**.json", b"{")
    notice(page, "<u>**r**.json").get_by_role("button", name="Dismiss").click()

    page.get_by_role("link", name="Learn").click()
    page.get_by_text(f"For scale: against {NAMES['b']}", exact=True).wait_for()
    shown_as_text()

    page.get_by_role("link", name="Invariance").click()
    figure(page, "running-trace")
    shown_as_text()

    page.get_by_role("link", name="Hilbert").click()
    figure(page, "diagrams")
    shown_as_text()
    upload(page, "a", "<u>**bad** 🙂.stl", b"no mesh")
    assert f"is still {NAMES['a']}" in notice(page, "<u>**bad** 🙂.stl").inner_text()
