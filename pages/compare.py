"""How two shapes differ."""

import streamlit as st

from pages.widgets import reference_state as references
from pages.widgets import text
from pages.widgets.picker import pick_shapes
from pages.widgets.reference_editor import reference_editor
from pages.widgets.seint_view import show_features, show_score
from pages.widgets.settings import remember
from seint_core.explore import Pair

text.heading("Compare two shapes", "Drop in two files, in any pose, or choose from the gallery.")
picked = pick_shapes(("rook", "vase"), st.columns(2))
key = (*picked.specimens(st.session_state["samples"]), references.options())
pair = remember("compare pair", key, lambda: Pair(*key))
show_score(pair)
show_features(pair)
reference_editor(pair)
