"""The template environment of the report and the explorer."""

from collections.abc import Mapping

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from nerlib.analysis.charts import build_star, build_timeline
from nerlib.analysis.filters import get_collection_name
from nerlib.lake.counts import describe_count
from nerlib.mentions.html import get_label_color, highlight


def create_environment(
    package: str, translations: Mapping[str, str] = {}, has_decimal_comma: bool = False
) -> Environment:
    """Return an environment for the templates of `package` and the shared ones.

    Args:
        package: A package with a directory `templates`.
        translations: What `_("text")` returns, by English text.
        has_decimal_comma: Whether numbers are written as 1.234,5.
    """
    separators = str.maketrans(",.", ".,") if has_decimal_comma else {}
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["_"] = lambda text: translations.get(text, text)
    environment.filters |= {
        "label_color": get_label_color,
        "highlight": highlight,
        "format_count": lambda count: f"{count:,}".translate(separators),
        "format_amount": lambda amount: f"{amount:,.2f}".removesuffix(".00").translate(separators),
        "describe_count": describe_count,
        "collection_name": get_collection_name,
        "build_star": build_star,
        "build_timeline": build_timeline,
    }
    return environment
