"""The string columns of a `MentionBatch`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from nerlib.mentions.schema import MENTION_TYPE
from nerlib.utils.arrays import Array
from nerlib.utils.string_views import NULL_VIEW, StringViews, share_data

# `text` is not stored, because the token range determines it.
_NAMES = [
    field.name for field in MENTION_TYPE if field.type == pa.string() and field.name != "text"
]
_INDEX_BY_NAME = {name: index for index, name in enumerate(_NAMES)}
_NO_DATA = np.frombuffer(b"", np.uint8)


@dataclass(slots=True)
class MentionColumns:
    """The string fields of `MENTION_TYPE`, such as `label` and `value`. Unset ones are null."""

    cells: StringViews  # C-contiguous, of shape (column count, row count)

    @classmethod
    def create_null(cls, row_count: int) -> MentionColumns:
        """Return `row_count` rows of nulls."""
        views = np.empty((len(_NAMES), row_count), np.int64)
        views.fill(NULL_VIEW)
        return cls(StringViews(_NO_DATA, views))

    @classmethod
    def from_rows(cls, names: Sequence[str], cells: StringViews) -> MentionColumns:
        """Return the columns `names`, whose `cells` are a 1-D array of one row after another."""
        rows = cells.views.reshape(-1, len(names))
        views = cls.create_null(len(rows)).cells.views
        views[[_INDEX_BY_NAME[name] for name in names]] = rows.T
        return cls(StringViews(cells.data, views))

    def __getitem__(self, name: str) -> StringViews:
        return self.cells[_INDEX_BY_NAME[name]]

    def take(self, indices: Array) -> MentionColumns:
        """Return the rows at `indices`."""
        return MentionColumns(StringViews(self.cells.data, self.cells.views.take(indices, axis=1)))

    def concatenate(self, other: MentionColumns) -> MentionColumns:
        """Return these rows, followed by those of `other`."""
        data, views = share_data(self.cells, other.cells)
        return MentionColumns(StringViews(data, np.concatenate(views, axis=1)))

    def replace(self, **columns: StringViews) -> MentionColumns:
        """Return a copy with each of `columns`, which has one string per row or one for all."""
        data, (old_views, *new_views) = share_data(self.cells, *columns.values())
        views = old_views.copy()
        for name, column_views in zip(columns, new_views, strict=True):
            views[_INDEX_BY_NAME[name]] = column_views
        return MentionColumns(StringViews(data, views))

    def to_arrow(self) -> dict[str, pa.StringArray]:
        """Return every column, by name."""
        views = self.cells.views
        (indices,) = (np.maximum.reduce(views, axis=1, initial=NULL_VIEW) >= 0).nonzero()
        columns = dict.fromkeys(_NAMES, pa.nulls(views.shape[1], pa.string()))
        for index, array in zip(indices.tolist(), self.cells[indices].to_arrow_rows(), strict=True):
            columns[_NAMES[index]] = array
        return columns
