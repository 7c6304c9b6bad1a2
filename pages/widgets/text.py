"""Words and numbers on a page. Everything here is escaped, so a user's text stays text."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from typing import Literal

import streamlit as st

from seint_core import SeintError
from seint_core.limits import explained_memory
from seint_core.plots.theme import COLOUR_A, COLOUR_B
from seint_core.shapes.units import quantity


def signed(written: str) -> str:
    """With true minus signs in its numbers, as the figures have. The hyphen of "3-D" stays."""
    return re.sub(r"(?<=\de)-(?=\d)|(?<!\w)-(?=\d)", "−", written)


def number(value: float, unit: str = "", digits: int = 3) -> str:
    return signed(quantity(value, unit, digits))


def percent(share: float, digits: int = 2) -> str:
    return number(100 * share, "%", digits)


def heading(title: str, lead: str) -> None:
    st.html(f"<header class='lead'><h1>{escape(title)}</h1><p>{escape(lead)}</p></header>")


def section(title: str, lead: str) -> None:
    st.html(f"<header class='section'><h2>{escape(title)}</h2><p class='small'>{escape(lead)}</p></header>")


def subheading(title: str, width: Literal["stretch", "content"] = "stretch") -> None:
    st.html(f"<h3 class='chart-title'>{escape(title)}</h3>", width=width)


def listing(lines: Sequence[str]) -> None:
    st.html(f"<ul class='listing'>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>")


def card(picture: bytes, name: str, remark: str) -> None:
    """A PNG with a name under it."""
    image = f"<img alt='' src='data:image/png;base64,{b64encode(picture).decode()}'>"
    st.html(
        f"<figure class='card'>{image}<figcaption>{escape(name)}</figcaption><b>{escape(remark)}</b></figure>"
    )


def notice(text: str, kind: Literal["note", "error"] = "note") -> None:
    st.html(f"<p class='notice {kind}' role='{'alert' if kind == 'error' else 'status'}'>{escape(text)}</p>")


@contextmanager
def explained_errors() -> Iterator[None]:
    """Shows bad input as a message."""
    try:
        with explained_memory():
            yield
    except SeintError as error:
        notice(str(error), "error")


def small(text: str) -> None:
    st.html(f"<p class='small'>{escape(text)}</p>")


def terms(meanings: Mapping[str, str]) -> None:
    """The words that a page uses, at its foot."""
    entries = "".join(
        f"<div><dt>{escape(term)}</dt><dd>{escape(meaning)}</dd></div>" for term, meaning in meanings.items()
    )
    st.html(f"<dl class='terms section' aria-label='Terms'>{entries}</dl>")


def badge(side: str) -> str:
    return f"<span class='badge' style='background:{COLOUR_A if side == 'A' else COLOUR_B}'>{side}</span>"


def reading(name: str, value: float, unit: str = "", remark: str = "", style: Mapping | None = None) -> str:
    """HTML for a named number; `style` is its line in a figure."""
    swatch = ""
    if style:
        line = {"dash": "dashed", "dot": "dotted"}.get(style.get("dash", ""), "solid")
        swatch = f"<i style='border-top:{style['width']}px {line} {style['color']}'></i>"
    return (
        f"<div class='reading' data-name='{escape(name)}' data-value='{float(value)!r}'>"
        f"<span>{swatch}{escape(name)}</span><b>{number(value)} <small>{escape(unit)}</small></b>"
        f"<em>{escape(remark)}</em></div>"
    )


def share(name: str, value: float, remark: str) -> str:
    """A reading from 0 to 1, as a percentage."""
    return reading(name, round(100 * value, 1), "%", remark)


def row(readings: Sequence[str], sentence: str = "") -> str:
    """HTML for readings side by side."""
    return f"<div class='readings'>{''.join(readings)}{f'<p>{escape(sentence)}</p>' * bool(sentence)}</div>"


def table(columns: Mapping[str, Sequence[str]]) -> str:
    """As HTML."""
    head = "".join(f"<th>{escape(name)}</th>" for name in columns)
    rows = (
        "".join(f"<td>{escape(cell)}</td>" for cell in row) for row in zip(*columns.values(), strict=True)
    )
    return f"<div class='numbers'><table><tr>{head}</tr><tr>{'</tr><tr>'.join(rows)}</tr></table></div>"
