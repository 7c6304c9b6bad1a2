"""What every page has: a sign of work, room for its figures, and styles that still find Streamlit's parts."""

import re
from pathlib import Path

import streamlit

from tests.browser import ROOT, figure, until

PLACES = """() => [...document.querySelectorAll("[data-testid=stMain] .stElementContainer")]
    .filter((place) => /st-key-(figure|slider|pose)-/.test(place.className))
    .map((place) => place.getBoundingClientRect().height)"""


def test_figures_have_their_room_before_their_script_and_slow_work_shows_a_bar(visit):
    page, held = visit("/hilbert?part=Outlier&training=2", reduced_motion="reduce"), []
    page.route("**/mount.js", lambda route: held.append(route))
    page.reload(wait_until="commit")
    page.wait_for_selector(".st-key-link-done", state="attached")
    page.wait_for_function(f"({PLACES})().length === 5")
    before = page.evaluate(PLACES)
    assert not page.locator(".figure").count()
    until(page, lambda: held)[0].continue_()
    figure(page, "outlier-curves")
    assert page.evaluate(PLACES) == before and min(before) > 30
    curves = figure(page, "outlier-curves")
    curves.evaluate("element => (element.style.height = '200px')")
    until(page, lambda: curves.evaluate("element => element.firstChild._fullLayout.height") == 200)

    bar = "getComputedStyle(document.querySelector('.stApp'), '::after').opacity"
    page.wait_for_function(f"{bar} === '0'")
    page.evaluate("addEventListener('animationstart', (event) => (window[event.animationName] = true))")
    page.get_by_text("Classifier", exact=True).click()
    page.wait_for_function(f"window.working && {bar} === '0'")


def test_the_page_itself_links_the_styles_even_for_a_browser_that_has_an_older_copy(browser, address):
    with browser.new_context() as context:
        plain = context.request.get(f"{address}/learn")
        headers = {"Accept": "text/html", "Accept-Encoding": "gzip", "If-None-Match": plain.headers["etag"]}
        page = context.request.get(f"{address}/learn", headers=headers).text()
        (link,) = re.findall(r'href="\.([^"]+)"></body>', page)
        style = context.request.get(address + link)
        assert style.headers["content-type"].startswith("text/css")
        assert style.body() == (ROOT / "assets/style.css").read_bytes()


def test_the_styles_name_only_parts_that_streamlit_has():
    scripts = "".join(
        path.read_text("utf-8") for path in Path(streamlit.__file__).parent.glob("static/**/*.js")
    )
    style = (ROOT / "assets/style.css").read_text("utf-8")
    # A suffix, as in stBaseButton-primary, is added in the browser.
    names = set(re.findall(r'(?:\.|data-testid=")(st[A-Z]\w+)', style)) | {
        "data-test-script-state",
        "rerunRequested",
    }
    assert len(names) > 10 and [name for name in names if name not in scripts] == []
