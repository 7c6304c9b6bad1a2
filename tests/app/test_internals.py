"""The internals of Streamlit and Plotly that have no public equivalent, and whose loss no other test would see.

Elsewhere: the page's markup and the names in the style sheet (test_shell), `_fullData` (hovering, in
test_learn_page), the `nsewdrag` layer (every drag), a 3-D scene's matrices (test_touch), and the socket's
subprotocols and origin check (test_reload, test_channel). `DeltaGenerator` is only imported, for annotations.
"""

import tomllib

import streamlit as st
from packaging.requirements import Requirement

from tests.browser import ROOT, figure, until


def test_both_libraries_are_held_below_their_next_release():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    held = [Requirement(line) for line in lines if line.startswith(("streamlit", "plotly"))]
    assert len(held) == 2 and all("<" in str(requirement.specifier) for requirement in held)


def test_streamlit_knows_every_option_that_is_set_hidden_ones_too():
    def names(table, prefix=""):
        for key, value in table.items():
            yield from names(value, f"{prefix}{key}.") if isinstance(value, dict) else [prefix + key]

    options = list(names(tomllib.loads((ROOT / ".streamlit/config.toml").read_text())))
    assert "runner.postScriptGC" in options
    assert None not in map(st.get_option, options)  # It raises for a name that it does not know.


def test_plotly_skips_its_picking_pass_in_a_posed_view(visit):
    page = visit("/?a=gear&b=gear")
    passes = """(element) => element.firstChild._fullLayout.scene._scene.glplot.objects
        .map((object) => [typeof Object.getPrototypeOf(object).drawPick, object.drawPick])"""
    until(page, lambda: ["function", None] in figure(page, "shape-b").evaluate(passes))


def test_plotly_draws_the_controls_that_a_drag_must_leave_alone(visit):
    outlines = figure(visit("/hilbert?part=Outlier"), "outlier-curves")
    for part in ".modebar", ".legend", ".nsewdrag":
        outlines.locator(part).first.wait_for(state="attached")
