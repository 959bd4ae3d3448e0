"""The HTML that notebooks show. Users' text stays text."""

from collections.abc import Iterable
from html import escape


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def table(title: str, headers: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """Empty if there are no rows."""

    def line(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape('' if c is None else str(c))}</{tag}>" for c in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    # The class keeps a notebook from typesetting what lies between two dollar signs.
    start = f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(title)}</caption>'
    return body and f"{start}{line('th', headers)}{body}</table>"
