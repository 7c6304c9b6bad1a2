"""What happens around every page."""

import streamlit as st

from pages.widgets import settings, text
from pages.widgets.reference_editor import check_backend, open_sidebar


def run_page(page: st.Page, *, with_editor: bool) -> None:
    if with_editor:
        open_sidebar()
    st.session_state.update(page=page.title, run=st.session_state.get("run", 0) + 1)
    settings.restore()
    check_backend()
    settings.write_address("start")  # A reload may come before the page has finished.
    with text.explained_errors():
        page.run()
    settings.write_address("page")
