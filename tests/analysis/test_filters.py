from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lake_builder import LakeBuilder

from nerlib import NerlibError
from nerlib.analysis.charts import build_timeline
from nerlib.analysis.filters import Filters
from nerlib.analysis.report import render_report
from nerlib.lake import Lake


@pytest.mark.parametrize(
    ("text", "first_day", "last_day"),
    [
        ("2024", date(2024, 1, 1), date(2024, 12, 31)),
        ("2024-02", date(2024, 2, 1), date(2024, 2, 29)),
        ("2/2023", date(2023, 2, 1), date(2023, 2, 28)),
        (" 05.03.2023", date(2023, 3, 5), date(2023, 3, 5)),
    ],
)
def test_date_may_be_a_whole_period(text, first_day, last_day):
    assert Filters.parse(since=text, until=text) == Filters(since=first_day, until=last_day)


@pytest.mark.parametrize("text", ["ontem", "2023-13", "2023-00", "30/02/2023", "05/03/23", "0000"])
def test_invalid_date_is_refused(text):
    with pytest.raises(NerlibError, match="is not a date"):
        Filters.parse(until=text)


def test_reversed_dates_are_refused():
    with pytest.raises(NerlibError, match="is after until"):
        Filters.parse(since="2024", until="2023")


def test_collection_is_matched_by_file_name_in_any_case():
    stored = ["ptwiki", "file:///a/Notícias.jsonl", "file:///b/Notícias.jsonl"]
    assert Filters(("notícias.JSONL",)).match_collections(stored).collections == (*stored[1:],)
    with pytest.raises(NerlibError, match=r'no collection is named "wiki"; use .*ptwiki'):
        Filters((), ("wiki",)).match_collections(stored)


def test_report_shows_only_the_selected_documents(tmp_path):
    builder = LakeBuilder(tmp_path / "lake").add("[PER Rui Paz].", collection="it's $wiki")
    builder.add("[PER Ana Sá].", published="2023-05-03").add("[LOC Faro].", published="2020-01-01")
    lake = Lake(builder.publish().path)

    def get_names(*arguments, **dates):
        report = render_report(lake, Filters.parse(*arguments, **dates))
        return [name for name in ("Rui Paz", "Ana Sá", "Faro") if name in report]

    assert get_names(["it's $wiki"]) == ["Rui Paz"]
    assert get_names([], ["it's $wiki"], until="2022") == ["Faro"]
    assert get_names(since="2030") == []


@given(st.dictionaries(st.integers(1900 * 12, 2030 * 12), st.integers(1, 10_000), min_size=1))
def test_timeline_omits_only_outliers_of_a_long_range(counts):
    months = [
        {"year": month // 12, "month": month % 12 + 1, "documents": count}
        for month, count in sorted(counts.items())
    ]
    shown_count = sum(bar["documents"] for bar in build_timeline(months))
    min_fraction = 0.99 if max(counts) - min(counts) >= 120 else 1
    assert min_fraction * sum(counts.values()) <= shown_count <= sum(counts.values())
