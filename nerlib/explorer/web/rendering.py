"""Renders a page in the browser's language, with links that keep the request's filters."""

import tomllib
from functools import cache
from importlib.resources import files
from urllib.parse import urlencode

from flask import request
from jinja2 import Environment

from nerlib.analysis.filters import Filters
from nerlib.analysis.templating import create_environment
from nerlib.resolution.name_keys import compute_name_key

_LANGUAGES = ("en", "pt")
_FILTER_KEYS = ("collection", "exclude", "since", "until")


def parse_filters() -> Filters:
    """Return the filters in the request's URL. Raises `NerlibError` if a date is invalid."""
    names, is_excluded = request.args.getlist("collection"), "exclude" in request.args
    dates = request.args.get("since"), request.args.get("until")
    return Filters.parse((), names, *dates) if is_excluded else Filters.parse(names, (), *dates)


def build_url(path: str, /, **values: object) -> str:
    """Return `path` with the request's filters and `values`, which override them."""
    filters = {key: request.args.getlist(key) for key in _FILTER_KEYS}
    pairs = [
        (key, item)
        for key, value in (filters | values).items()
        for item in (value if isinstance(value, list) else [value])
        if item
    ]
    return f"{path}?{urlencode(pairs)}" if pairs else path


def get_page_arguments() -> dict[str, str]:
    """Return the arguments that select the request's page, whatever its filters."""
    return {key: value for key, value in request.args.items() if key not in _FILTER_KEYS}


def render_page(template: str, **context: object) -> str:
    accepted = (tag[:2].lower() for tag in request.accept_languages.values())
    language = next((tag for tag in accepted if tag in _LANGUAGES), "en")
    return _get_environment(language).get_template(template).render(context, language=language)


def read_translations(language: str) -> dict[str, str]:
    """Return the texts of `language`, by the English text or the key that templates use."""
    return tomllib.loads((files(__package__) / f"messages/{language}.toml").read_text("utf-8"))


@cache
def _get_environment(language: str) -> Environment:
    translations = read_translations(language)
    environment = create_environment(__package__, translations, has_decimal_comma=language == "pt")
    environment.globals.update(
        request=request,
        filter_keys=_FILTER_KEYS,
        build_url=build_url,
        get_page_arguments=get_page_arguments,
        get_entity_url=lambda row: (
            row["canonical_id"] and build_url("/entity", id=row["canonical_id"])
        ),
        get_label_url=lambda label: build_url("/search", label=label),
        bind_period_url=lambda path, **values: (
            lambda period: build_url(path, **values, since=period, until=period)
        ),
    )
    environment.filters["name_key"] = compute_name_key
    return environment
