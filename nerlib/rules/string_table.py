"""Converts the rules' results to columns. A row is one string, which is cheap to cache and join."""

from collections.abc import Iterable, Sequence

import numpy as np

from nerlib.mentions.columns import MentionColumns
from nerlib.utils.string_views import StringViews


def encode_cells(cells: Iterable[str | None]) -> str:
    """Return `cells`, which contain no tab, as a part of a row. An empty cell is null."""
    return "\t".join([cell or "" for cell in cells]) + "\t"


def build_string_table(rows: Sequence[str], names: Sequence[str]) -> MentionColumns:
    """Return `rows`, each made by `encode_cells`, as the string columns `names`."""
    data = np.frombuffer(("\t" + "".join(rows)).encode(), np.uint8)
    (tabs,) = (data == ord("\t")).nonzero()
    starts, ends = tabs[:-1] + 1, tabs[1:]
    cells = StringViews.from_ranges(data, starts, ends).keep_where(starts < ends)
    return MentionColumns.from_rows(names, cells)
