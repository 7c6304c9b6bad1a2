"""Upload and download buttons."""

import secrets
from collections.abc import Callable

import streamlit as st

from pages.live.mounting import mount
from pages.live.transfers import explain_failure
from pages.session.store import SessionStore
from seint_core import SeintError
from seint_core.formats import EXTENSIONS
from seint_core.limits import explained_memory


def upload_button(
    store: SessionStore,
    zone: str,
    label: str,
    receive: Callable[[dict[str, bytes]], None],
    *,
    words: str = "Upload",
    several: bool = True,
    folder: bool = False,
    disabled: bool = False,
    width: int = 96,
) -> None:
    """`receive` gets {name: bytes}, outside any run. Messages about the upload have the topic `zone`.

    Of a folder, only the files in a format that we read are sent.
    """

    def take(files: dict[str, bytes]) -> None:
        store.dismiss(zone)
        with explained_memory():
            receive(files)

    store.visit.receivers[zone] = take
    mount(
        "upload",
        zone,
        lambda gesture: explain_failure(store, zone, gesture.index),
        width=width,
        zone=zone,
        label=label,
        words=words,
        several=several,
        folder=folder,
        disabled=disabled,
        extensions=EXTENSIONS if several else None,
    )


def download_button(
    store: SessionStore, label: str, name: str, make: Callable[[], str | bytes], *, disabled: bool = False
) -> None:
    """The file is made by the run that the click starts, so it has whatever was typed just before.

    Streamlit's own button fetches a file of the last run.
    """
    visit = store.visit
    is_pressed = st.button(
        label,
        key=f"download-{name}",
        on_click=setattr,
        args=(visit, "wanted_file", name),
        icon=":material/download:",
        disabled=disabled,
    )
    # The callback outlasts an interrupted run, but is not called until a run of this session has drawn the button.
    if is_pressed or visit.wanted_file == name:
        try:
            with explained_memory():
                content = make()
            visit.download = (
                secrets.token_hex(24),
                name,
                content.encode() if isinstance(content, str) else content,
            )
        except SeintError as error:
            store.refuse(f"{name} could not be made. {error}", "download")
        visit.wanted_file = None
