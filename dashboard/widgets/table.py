"""Small tables whose cells stay text. Streamlit's own read Markdown, or export raw formulas."""

from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st


def table(heads: Sequence[Sequence[str]], rows: Iterable[Sequence[str]], style: str) -> None:
    """Show rows of headings over rows of cells. `style` is a class in page.css."""

    def lines(tag: str, of: Iterable[Sequence[str]]) -> str:
        cells = ("".join(f"<{tag}>{escape(text)}</{tag}>" for text in row) for row in of)
        return "".join(f"<tr>{row}</tr>" for row in cells)

    st.html(
        f'<div class="table {style}" tabindex="0"><table><thead>{lines("th", heads)}</thead>'
        f"<tbody>{lines('td', rows)}</tbody></table></div>"
    )
