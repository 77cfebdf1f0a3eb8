"""Reads a list of names: one on each line, or a column of a CSV file or a workbook."""

import csv
import io
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

lazy from python_calamine import CalamineError, CalamineWorkbook

from nerlib.errors import NerlibError
from nerlib.resolution.name_keys import compute_name_key
from nerlib.utils.encoding import decode_bytes
from nerlib.utils.storage import Location

type _Table = list[list[str]]

_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_DEFAULT_HEADER_KEYS = {
    *("nome", "nomes", "nome completo", "entidade", "entidades", "razao social"),
    *("name", "names", "full name", "entity", "entities"),
}
_MAX_HEADER_INDEX = 20


class _Header(NamedTuple):
    cell_counts: tuple[int, int]  # in its row: those that are not empty, and all
    row_index: int
    column_index: int


def read_name_list(path: str, column: str | None = None) -> list[str]:
    """Return the names in the file at `path`.

    `column` is a header, or a number from 1. By default it is the column with a header such as
    "nome", or else the only one.

    Raises:
        NerlibError: The file is unreadable or empty, or `column` is unknown or needed.
    """
    location = Location.from_path(path)
    if not location.get_info().is_file:
        raise NerlibError(f"{path} is not a file")
    column_number = int(column) if column and column.isdecimal() else 0
    requested_header = None if column_number else column
    header_keys = {compute_name_key(requested_header)} if requested_header else _DEFAULT_HEADER_KEYS
    if path.lower().endswith(_WORKBOOK_SUFFIXES):
        tables = _read_sheets(location)
    else:
        tables = [_parse_text(location, header_keys)]
    headed_tables = [table for table in tables if _find_header(table, header_keys)]
    if requested_header and not headed_tables:
        raise NerlibError(f'{path} has no column named "{column}"')
    cells = []
    for table in headed_tables or tables:
        header = _find_header(table, header_keys)
        if column_number:
            index = column_number - 1
        else:
            index = header.column_index if header else _find_only_column(table, path)
        rows = table[header.row_index + 1 :] if header else table
        cells += [row[index].strip() for row in rows if index < len(row)]
    if not (names := [cell for cell in cells if any(map(str.isalnum, cell))]):
        raise NerlibError(f"{path} has no names" + (f' in column "{column}"' if column else ""))
    return names


def _read_sheets(location: Location) -> list[_Table]:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(location.read_bytes()))
        sheets = [
            workbook.get_sheet_by_name(name, load_merged_cells=False)
            for name in workbook.sheet_names
        ]
    except CalamineError as error:
        raise NerlibError(f"{location} is damaged or encrypted: {error}") from None
    return [
        [[*map(str, row)] for row in sheet.to_python(skip_empty_area=False)] for sheet in sheets
    ]


def _parse_text(location: Location, header_keys: Collection[str]) -> _Table:
    """Split the lines at the delimiter that gives the widest header, or that most of them have."""
    text = decode_bytes(location.read_bytes())
    lines = [[line.strip(' \t,;"')] for line in text.splitlines()]
    tables = {"\n": lines}
    for delimiter in "\t;,|":
        with suppress(csv.Error):  # a stray quote would merge the lines after it
            stream = io.StringIO(text, newline="")
            rows = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=True)
            tables[delimiter] = [*rows]
    headers = {key: header for key in tables if (header := _find_header(tables[key], header_keys))}
    if headers:
        return tables[max(headers, key=lambda delimiter: headers[delimiter].cell_counts)]
    if not location.name.lower().endswith(".csv"):
        tables.pop(",", None)  # it belongs to names such as "Tarvel, S.A."
    return next(filter(_has_several_columns, tables.values()), lines)


def _has_several_columns(table: _Table) -> bool:
    cell_counts = [count for count in map(_count_cells, table) if count]
    return 2 * cell_counts.count(1) < len(cell_counts)


def _find_header(table: _Table, header_keys: Collection[str]) -> _Header | None:
    """A title above the header may be one of `header_keys` too, but has fewer cells."""
    headers = (
        _Header((_count_cells(row), len(row)), row_index, column_index)
        for row_index, row in enumerate(table[:_MAX_HEADER_INDEX])
        for column_index, cell in enumerate(row)
        if compute_name_key(cell) in header_keys
    )
    return max(headers, key=lambda header: header.cell_counts, default=None)


def _find_only_column(table: _Table, path: str) -> int:
    indices = {index for row in table for index, cell in enumerate(row) if cell.strip()}
    if len(indices) > 1:
        raise NerlibError(
            f'{path} has {len(indices)} columns, and none is headed "nome" or "name": '
            "give the header or number of the names with --column"
        )
    return min(indices, default=0)


def _count_cells(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
