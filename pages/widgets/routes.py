"""Serves our JavaScript and Plotly's from this server, so that a page loads nothing from elsewhere."""

import functools
import zlib
from pathlib import Path

import plotly
import streamlit as st
from starlette.responses import FileResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from seint_core import plots

_SCRIPTS = Path(__file__).parent / "js"
_PLOTLY = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
_VIEWPOINT = Path(plots.__file__).parent / "viewpoint.js"


@functools.cache
def prefix() -> str:
    """It changes with the scripts, so that after an upgrade no browser runs the ones it has cached."""
    stamp = zlib.crc32(b"".join(map(Path.read_bytes, [*sorted(_SCRIPTS.glob("*.js")), _PLOTLY, _VIEWPOINT])))
    return "/".join(["", *filter(None, st.get_option("server.baseUrlPath").split("/")), f"studio-{stamp:x}"])


def routes() -> list[BaseRoute]:
    return [_route(_PLOTLY), _route(_VIEWPOINT), Mount(f"{prefix()}/js", StaticFiles(directory=_SCRIPTS))]


def _route(script: Path) -> Route:
    headers = {"Cache-Control": "max-age=86400"}
    return Route(
        f"{prefix()}/{script.name}",
        lambda _: FileResponse(script, media_type="text/javascript", headers=headers),
    )
