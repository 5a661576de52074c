"""Words and figures on the page. Streamlit's own text elements would read Markdown in them."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

import streamlit as st


class Figure(NamedTuple):
    """A number with its name, a note under it, and an explanation shown on hover."""

    label: str
    value: str
    note: str = ""
    help: str = ""


def say(text: str, style: str = "note") -> None:
    """Show `text` as written. `style` is a class in page.css: lead, note, notice or section."""
    role = ' role="alert"' if style == "notice" else ""
    st.html(f'<p class="{style}"{role}>{escape(text)}</p>')


def small_print(notes: Iterable[str]) -> None:
    """Keep what an analyst should know one click away from the finding."""
    with st.expander("How to read this", type="compact"):
        for note in notes:
            say(note)


def headline(title: str, subtitle: str) -> None:
    """Show a view's finding, and what it is about."""
    st.html(f'<div class="headline"><h1>{escape(title)}</h1><p>{escape(subtitle)}</p></div>')


def figures(items: Iterable[Figure], style: str = "large") -> None:
    """Show figures in a grid, large or small."""
    cells = "".join(
        f'<div title="{escape(item.help)}"><dt>{escape(item.label)}</dt>'
        f"<dd>{escape(item.value)}</dd><small>{escape(item.note)}</small></div>"
        for item in items
    )
    st.html(f'<dl class="figures {style}">{cells}</dl>')


def counted(count: float, noun: str) -> str:
    """Return "1 case" or "1,200 cases"."""
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"
