"""Renders a text with its mentions highlighted, as HTML for a report or a notebook."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from markupsafe import Markup

from nerlib.errors import NerlibError
from nerlib.lang.labels import to_standard_label

_HUE_BY_LABEL = {
    "PER": 30,
    "ORG": 215,
    "LOC": 140,
    "ADDRESS": 140,
    "EVENT": 345,
    "WORK": 275,
    "MISC": 185,
    "IDENTIFIER": 60,
}
_TEXT_TEMPLATE = Markup(
    '<div style="white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.9">{}</div>'
)
_MENTION_TEMPLATE = Markup(
    '<mark style="background: {color}; color: #111; border-radius: 3px; padding: 1px 3px" '
    'title="{tooltip}">{text}<small style="font-size: 60%; margin-left: 4px">{label}</small></mark>'
)
_LINK_TEMPLATE = Markup('<a id="m{offset}" href="{url}">{element}</a>')
_ANCHOR_TEMPLATE = Markup('<span id="m{offset}">{element}</span>')


class Html(Markup):
    """A string of escaped HTML, which Jupyter renders."""

    def _repr_html_(self) -> str:
        return str(self)


def get_label_color(label: str, lightness: int = 85) -> str:
    """Return the CSS color of `label`, at `lightness` percent. The default color is gray."""
    hue = _HUE_BY_LABEL.get(to_standard_label(label))
    return f"hsl(0 0% {lightness}%)" if hue is None else f"hsl({hue} 65% {lightness}%)"


def highlight(
    text: str,
    mentions: Iterable[Mapping[str, Any]] | Any,
    get_url: Callable[[Mapping[str, Any]], str | None] | None = None,
) -> Html:
    """Render a text as HTML, with each mention colored by its label.

    Args:
        text: The text that was tagged.
        mentions: The mentions of `text` only: the table that `Pipeline.tag` returns, or
            dictionaries with the keys `start_char`, `end_char`, `text` and `label`. A mention's
            `value` or `entity_id`, if it has one, is its tooltip.
        get_url: A function that returns the URL to which a mention links, or None. With it,
            the fragment "#m12" leads to the mention at offset 12.

    Returns:
        An HTML string in which the text is escaped. Jupyter renders it.

    Raises:
        NerlibError: Two mentions overlap, or a mention's offsets do not match `text`.
    """
    rows = mentions.to_pylist() if hasattr(mentions, "to_pylist") else mentions
    parts, previous_end = list[str](), 0
    for row in sorted(rows, key=lambda row: row["start_char"]):
        start, end, label = row["start_char"], row["end_char"], row["label"]
        if start < previous_end or text[start:end] != row["text"]:
            raise NerlibError(
                f"the mention {row['text']!r} at offset {start} does not match the text, or "
                "overlaps another mention; pass the mentions of this text only"
            )
        element = _MENTION_TEMPLATE.format(
            color=get_label_color(label),
            tooltip=row.get("value") or row.get("entity_id") or label,
            text=row["text"],
            label=label,
        )
        if get_url:
            url = get_url(row)
            element = (_LINK_TEMPLATE if url else _ANCHOR_TEMPLATE).format(
                offset=start, url=url, element=element
            )
        parts += text[previous_end:start], element
        previous_end = end
    return Html(_TEXT_TEMPLATE.format(Markup().join([*parts, text[previous_end:]])))
