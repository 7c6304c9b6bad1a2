"""Every page, without a browser, on uploads that are valid but unlike the gallery."""

import itertools

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import seint_core as sc
from pages.compare.state import CompareState
from pages.invariance.changes import CHANGES
from pages.invariance.state import InvarianceState
from pages.learn.state import LearnState
from pages.session.store import SessionStore
from pages.widgets.reference_state import ReferenceState
from pages.widgets.shape_state import ShapeState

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


def script():
    import streamlit as st

    from pages.shell import run_page

    run_page(st.session_state["page"])


def run(app, page, kind, **values):
    app.session_state["page"] = page
    vars(app.session_state["store"][kind]).update(values)
    app.run()
    assert not app.exception, (values, app.exception[0].message, app.exception[0].stack_trace[-2:])
    assert [html.proto.body for html in app.get("html") if "notice error" in html.proto.body] == [], values
    texts = [
        panel.content() for key, panel in app.session_state["store"].visit.panels.items() if "text-" in key
    ]
    assert not [text for text in texts if "data-value='nan'" in text], values


@pytest.mark.parametrize("name", ODD)
def test_no_page_fails(name):
    app = AppTest.from_function(script, default_timeout=120)
    app.session_state["store"] = store = SessionStore()
    store[ReferenceState].samples = 512
    run(app, "invariance", ShapeState, a=sc.Shape(**ODD[name]), b=sc.Shape(**ODD[name]))
    for change in CHANGES:
        run(app, "invariance", InvarianceState, change=change, amount=100)
    for view in "Overlaid", "Cross-section", "PTD", "Deviation":
        run(app, "compare", CompareState, view=view)
    run(app, "compare", ShapeState, b="gear")
    for step in range(1, 10):
        run(app, "learn", LearnState, space="3-D", step=step)
    run(app, "learn", LearnState, blind="dent")
