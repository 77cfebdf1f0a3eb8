import os

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lake_builder import LakeBuilder

from nerlib import NerlibError, correct_lake
from nerlib.analysis.dataset import Query
from nerlib.analysis.filters import Filters
from nerlib.analysis.overview_queries import search_entities
from nerlib.explorer import indexer
from nerlib.explorer.index import compute_index_name
from nerlib.explorer.session import Session
from nerlib.explorer.snapshot import Snapshot
from nerlib.lake import Lake
from nerlib.lake.lease import WriterLease
from nerlib.lake.schemas import DELETED
from nerlib.resolution.corrections import parse_corrections

LINES = [
    "merge Rui Valadão | PER:rui valadao",
    "merge Ana Tarvel | Governo",
    "split Ana Tarvel | Tarvel",
    "rename Ana Tarvel | Ana de Sá",
    "relabel São João | ORG",
    "hide Brandel",
]
STATE_QUERIES = [
    "SELECT * EXCLUDE (entity) FROM selected_entities ORDER BY ALL",
    """SELECT doc_id, start_char, entity_rows.canonical_id, text FROM name_mentions
    JOIN spellings USING (entity, spelling) JOIN entity_rows USING (entity)
    JOIN dated_documents USING (document) ORDER BY ALL""",
    "SELECT DISTINCT canonical_id, words FROM search_keys JOIN entity_rows USING (entity)"
    " ORDER BY ALL",
]


def fetch_state(snapshot):
    return [snapshot.select(Filters()).fetch_rows(Query(sql)) for sql in STATE_QUERIES]


def search_names(session, text):
    rows = session.get_snapshot().select(Filters()).fetch_rows(search_entities(text, None, 10))
    return [row["name"] for row in rows]


@settings(max_examples=4)
@example(LINES)
@given(st.lists(st.sampled_from(LINES), min_size=1, max_size=4, unique=True))
def test_overlay_equals_the_corrected_tables(
    original_lake, readonly_session, tmp_path_factory, lines
):
    path = original_lake.copy(tmp_path_factory.mktemp("corrected") / "lake").path
    correct_lake(path, text := "\n".join(lines))
    lake = Lake(path)
    uncorrected = readonly_session.get_snapshot().lake
    index = readonly_session.indexer.find_index(uncorrected, compute_index_name(uncorrected))
    overlaid = Snapshot(lake, index, parse_corrections(text, "text", lake))
    assert fetch_state(overlaid) == fetch_state(Snapshot(lake, None, []))


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_index_of_a_corrected_lake_can_undo(
    lake, readonly_session, get_indexed_snapshot, is_interrupted
):
    correct_lake(lake.path, "\n".join(LINES))
    if is_interrupted:
        (stored := Lake(lake.path)).update_manifest(stored.manifest.set_corrections_digest(None))
    (lake.path / "corrections.txt").write_text("")
    with Session(str(lake.path)) as session:
        expected = fetch_state(readonly_session.get_snapshot())
        assert fetch_state(get_indexed_snapshot(session)) == expected


def test_correction_is_visible_during_a_job_and_reaches_the_tables_after_it(lake):
    sql = "SELECT name FROM canonical_entities WHERE canonical_id = 'ORG:brandel'"
    with Session(str(lake.path)) as session, WriterLease(Lake(lake.path).root):
        session.correct("rename Brandel | Grupo Ômega")
        assert search_names(session, "omega") == ["Grupo Ômega"]
        assert session.has_unpublished_corrections()
        assert lake.query(sql) == [("Brandel",)]
    assert session.publisher.error is None
    assert lake.query(sql) == [("Grupo Ômega",)]


def test_refused_correction_changes_nothing_and_hand_edits_are_kept(lake, get_indexed_snapshot):
    file = lake.path / "corrections.txt"
    with Session(str(lake.path)) as session:
        with pytest.raises(NerlibError, match='no entity is named "Ninguém"'):
            session.correct("merge Brandel | Ninguém")
        assert not file.exists()
        file.write_text("# checked\nhide Brandel\n")
        assert search_names(session, "brandel") == []
        session.correct("hide Governo")
        session.correct("hide Brandel", undo=True)
        assert search_names(session, "brandel") == ["Brandel"]
    assert file.read_text() == "# checked\nhide Governo\n"


def test_earlier_index_serves_during_a_job_and_is_replaced_after_it(lake, get_indexed_snapshot):
    with Session(str(lake.path)) as session:
        get_indexed_snapshot(session)
        lake.add("[PER Inês Nova] chegou.").write()
        assert search_names(session, "ana") == ["Ana Tarvel"]
        assert session.indexer.is_outdated and not session.indexer.is_building
        lake.publish()
        get_indexed_snapshot(session)
        assert search_names(session, "ines") == ["Inês Nova"]
    assert len([*(lake.path / "_explorer").iterdir()]) == 1


def test_earlier_index_is_not_used_after_a_deletion(lake, get_indexed_snapshot):
    with Session(str(lake.path)) as session:
        get_indexed_snapshot(session)
        write_deltalake(lake.path / "deleted", pa.Table.from_pylist([{"doc_id": "d0002"}], DELETED))
        for table in ("resolutions", "mentions", "documents"):
            DeltaTable(lake.path / table).delete("doc_id = 'd0002'")
        assert search_names(session, "evora") == []


def test_lake_that_cannot_be_written_gets_a_temporary_index(
    lake, get_indexed_snapshot, monkeypatch
):
    monkeypatch.setattr(os, "access", lambda *_: False)
    with Session(str(lake.path)) as session:
        get_indexed_snapshot(session)
    assert not (lake.path / "_explorer").exists()


def test_pages_work_if_the_index_cannot_be_built(lake, monkeypatch, caplog):
    def fill_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(indexer, "write_index", fill_disk)
    with Session(str(lake.path)) as session:
        with pytest.raises(NerlibError, match="no index"):
            session.correct("hide Brandel")
        assert search_names(session, "brandel") == ["Brandel"]
    assert caplog.text.count("No space left") == 1


def test_lake_with_no_resolution_can_be_searched_but_not_corrected(tmp_path, get_indexed_snapshot):
    builder = LakeBuilder(tmp_path / "lake")
    builder.add("Nos [LOC EUA].", links={"LOC:eua": "Estados Unidos"}).write()
    (builder.path / "corrections.txt").write_text("hide wiki:Estados Unidos")
    with Session(str(builder.path)) as session:
        get_indexed_snapshot(session)
        assert (
            search_names(session, "eua") == search_names(session, "estados") == ["Estados Unidos"]
        )
        with pytest.raises(NerlibError, match="has no resolved entities"):
            session.correct("hide EUA")
        builder.publish()
        assert not session.get_snapshot().is_indexed  # the earlier index has other ids
