import csv
import io

import pyarrow as pa
import pytest

from nerlib.analysis.csv_output import format_csv


def export_cell(text):
    chunks = format_csv(pa.table({text: [text]}).to_reader())
    (header,), (cell,) = csv.reader(io.StringIO("".join(chunks)))
    assert header == cell
    return cell


def test_csv_streams_header_then_chunks():
    header, *chunks = format_csv(pa.table({"number": range(5000)}).to_reader())
    assert header == "number\r\n"
    assert len(chunks) > 1
    assert "".join(chunks).split() == [*map(str, range(5000))]


@pytest.mark.parametrize(
    "value",
    [
        "+20020430T----E--LM-",
        "-0044----T----EVELMA",
        "+--------T1330E--LM-",
        "-0043",
        "-0043-03-15",
    ],
)
def test_csv_leaves_normalized_values_unchanged(value):
    assert export_cell(value) == value


@pytest.mark.parametrize(
    "text",
    ["=1+1", " @A1", "-A1", "-2+3", "-0043-03-15+A1", "+20020430T----E--LM-\n=A1", "+SUM(1)"],
)
def test_csv_escapes_formulas(text):
    assert export_cell(text) == f"'{text}"
