"""Serves our JavaScript and Plotly's from this server, so that a page loads nothing from elsewhere."""

from importlib.resources import files
from pathlib import Path

import plotly
import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles


def prefix() -> str:
    return "/".join(["", *filter(None, st.get_option("server.baseUrlPath").split("/")), "studio"])


def routes() -> list[BaseRoute]:
    def plotly_script(request: Request) -> FileResponse:
        script = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
        return FileResponse(script, media_type="text/javascript", headers={"Cache-Control": "max-age=86400"})

    return [
        Route(f"{prefix()}/plotly.min.js", plotly_script),
        Route(
            f"{prefix()}/viewpoint.js",
            lambda _: FileResponse(
                str(files("seint_core.plots") / "viewpoint.js"), media_type="text/javascript"
            ),
        ),
        Mount(f"{prefix()}/js", StaticFiles(directory=Path(__file__).parent / "js")),
    ]
