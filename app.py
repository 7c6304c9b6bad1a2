"""SEINT Studio. Start it with `seint app` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from pages.widgets.own import with_cookie
from pages.widgets.routes import routes, with_style
from pages.widgets.shell import run_page
from seint_core.parallel import keep_blas_single_threaded

ASSETS = Path(__file__).parent / "assets"


def main() -> None:
    st.set_page_config("SEINT Studio", ASSETS / "icon.svg", layout="wide", initial_sidebar_state=320)
    st.logo(ASSETS / "logo.svg", icon_image=ASSETS / "icon.svg", size="large")
    pages = [
        st.Page("pages/invariance.py", title="Invariance", icon=":material/3d_rotation:", default=True),
        st.Page("pages/learn.py", title="Learn", icon=":material/school:"),
        st.Page("pages/compare.py", title="Compare", icon=":material/compare:"),
        st.Page("pages/collection.py", title="Collection", icon=":material/scatter_plot:"),
        st.Page("pages/hilbert.py", title="Hilbert", icon=":material/blur_on:"),
        st.Page("pages/morph.py", title="Morph", icon=":material/animation:"),
    ]
    page = st.navigation(pages, position="top")
    run_page(page, with_editor=page.title != "Hilbert")


keep_blas_single_threaded()
# With a callable, Streamlit does not mistake pages/ for its older kind of navigation.
app = st.App(main, routes=routes(), middleware=[Middleware(with_cookie), Middleware(with_style)])

if __name__ == "__main__":
    main()
