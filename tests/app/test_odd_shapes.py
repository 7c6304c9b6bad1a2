"""Every page, without a browser, on uploads that are valid but unlike the gallery."""

import itertools

import numpy as np
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

import seint_core as sc
from seint_core.explore.changes import CHANGES
from tests.browser import ROOT

_rng = np.random.default_rng(0)
ODD = {
    "two points": {"vertices": [[0, 0, 0], [1, 2, 3.0]]},
    "one dimension": {"vertices": _rng.normal(size=(30, 1))},
    "a line in space": {"vertices": np.linspace(0, 1, 20)[:, None] * [1, 2, 3]},
    "a point at the centre": {"vertices": np.array(list(itertools.product([-1.0, 0, 1], repeat=3)))},
    "weighted 2-D": {"vertices": _rng.normal(size=(700, 2)), "weights": _rng.random(700).round(1)},
    "40-D": {"vertices": _rng.normal(size=(600, 40))},
    "tiny": {"vertices": _rng.normal(size=(50, 3)) * 1e-9},
    "one far triangle": {"vertices": np.eye(3) + 1e7, "faces": [[0, 1, 2]]},
}


def run(app, **settings):
    for name, value in settings.items():
        app.session_state[name] = value
    app.run()
    assert not app.exception, (settings, app.exception[0].message, app.exception[0].stack_trace[-2:])
    assert [html.proto.body for html in app.get("html") if "notice error" in html.proto.body] == [], settings
    assert not [html for html in app.get("html") if "data-value='nan'" in html.proto.body], settings


@pytest.mark.parametrize("name", ODD)
def test_no_page_fails(name):
    st.cache_resource.clear()  # Every AppTest has the same session id, and would get the last one's desk.
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    run(app)
    for side in "ab":
        app.session_state["desk"].things[f"inbox {side}"].shape = sc.Shape(**ODD[name])
    run(app, a="upload", b="upload", samples=512)
    for change in CHANGES:
        run(app, change=change, amount=100)
    app.switch_page("pages/compare.py")
    for view in "Deviation", "Overlaid", "Cross-section", "PTD":
        run(app, view=view)
    run(app, b="gear", view="Deviation")
    app.switch_page("pages/learn.py")
    for step in range(1, 10):
        run(app, space="3-D", step=step)
    run(app, blind="dent")
