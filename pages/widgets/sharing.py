"""Results that never change, worked out once for a session, and once for a whole class on the examples."""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from pages.widgets.live import Drawing
from pages.widgets.settings import Value, remember


def shared(slot: str, function: Callable[..., Value], *arguments: Any) -> Value:
    """`function(*arguments)`. Only a session with nothing of its own lends its results to others."""
    return remember(slot, arguments, lambda: function(*arguments), public=st.session_state["desk"].bare)


def drawn(slot: str, plot: Callable[..., go.Figure], *arguments: Any) -> Drawing:
    """The same for a figure, which is kept as the browser needs it."""
    return shared(f"{slot} figure", lambda *given: Drawing.of(plot(*given)), *arguments)
