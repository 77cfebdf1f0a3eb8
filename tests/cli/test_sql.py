import csv
import io
import json

import pytest


@pytest.fixture
def run_sql(invoke_nerlib, untagged_lake):
    def run(query, output_format):
        return invoke_nerlib("sql", untagged_lake, query, "--format", output_format).stdout

    return run


def test_json_converts_numbers_and_renames_duplicate_columns(run_sql, entity_names):
    query = """SELECT sum(mentions) AS n, 'nan'::double AS n,
        list(name ORDER BY mentions DESC) AS names FROM entities"""
    assert json.loads(run_sql(query, "json")) == [{"n": 6, "n_1": None, "names": entity_names}]
    assert json.loads(run_sql("FROM mentions", "json")) == []


def test_json_lines_has_one_object_per_row(run_sql, entity_names):
    lines = run_sql("SELECT name FROM entities", "jsonl").splitlines()
    assert [json.loads(line)["name"] for line in lines] == entity_names


def test_table_does_not_interpret_markup_or_control_characters(run_sql):
    assert "[bold]Faro [2J" in run_sql("FROM entities", "table")


def test_csv_escapes_only_formulas(run_sql, entity_names):
    output = run_sql("SELECT name, mentions FROM entities ORDER BY 2 DESC", "csv")
    expected = [["name", "mentions"], [entity_names[0], "3"], ["'=1+1", "2"], ["-12.5", "1"]]
    assert [*csv.reader(io.StringIO(output))] == expected


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("FROM entitys", 'Did you mean "entities"'),
        ("DELETE FROM entities", "nerlib: Binder Error"),
        ("SELECT name::int FROM entities", "Conversion Error"),
    ],
)
def test_invalid_query_reports_cause(invoke_nerlib, untagged_lake, query, message):
    assert message in invoke_nerlib("sql", untagged_lake, query, check=False).error


def test_directory_without_manifest_is_refused(invoke_nerlib, tmp_path):
    assert "is not a lake" in invoke_nerlib("sql", tmp_path, "FROM entities", check=False).error
