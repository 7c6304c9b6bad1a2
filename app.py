"""SEINT Studio. Start it with `seint app` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from pages.live.assets import routes, with_links
from pages.session.connection import with_store
from pages.shell import navigate
from seint_core.parallel import keep_blas_single_threaded

ASSETS = Path(__file__).parent / "assets"


def main() -> None:
    st.set_page_config("SEINT Studio", ASSETS / "icon.svg", layout="wide", initial_sidebar_state=320)
    st.logo(ASSETS / "logo.svg", icon_image=ASSETS / "icon.svg", size="large")
    navigate()


keep_blas_single_threaded()
# With a callable, Streamlit does not mistake pages/ for its older kind of navigation.
app = st.App(main, routes=routes(), middleware=[Middleware(with_store), Middleware(with_links)])

if __name__ == "__main__":
    main()
