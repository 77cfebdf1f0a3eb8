import pytest
from deltalake import DeltaTable
from lake_builder import LakeBuilder

from nerlib import NerlibError, correct_lake
from nerlib.lake import Lake
from nerlib.lake.lease import WriterLease
from nerlib.resolution import publishing

DECISIONS = {
    "PER:batista": ("PER:eike batista", "context"),
    "PER:joana prado": ("PER:joana pardo", "spelling"),
    "ORG:porto": ("LOC:porto", "label"),
    "ORG:governo": ("ORG:governo", "generic"),
}


@pytest.fixture(scope="module")
def published_lake(tmp_path_factory):
    lake_builder = LakeBuilder(tmp_path_factory.mktemp("published"))
    lake_builder.add(
        *["[PER Eike Batista] e [PER Batista=Eike Batista]"] * 2,
        "[PER Batista]",
        "[PER Joesley Batista] e [ORG Governo]",
        *["[PER Joana Pardo] no [LOC Porto]"] * 2,
        "[PER Joana Prado] e [PER Joana=Joana Prado] no [ORG Porto]",
        "[ORG Governo Federal] e [PER Zé d'Ávila]",
    )
    return lake_builder.publish(DECISIONS)


@pytest.fixture
def lake(published_lake, tmp_path):
    return published_lake.copy(tmp_path / "lake")


def get_mention_counts(lake):
    return dict(lake.query("SELECT canonical_id, mentions FROM canonical_entities"))


def read_tables(lake):
    return [
        lake.query(f"FROM {name} ORDER BY ALL") for name in ("resolutions", "canonical_entities")
    ]


def test_merge_keeps_the_first_id_and_the_automatic_values(lake):
    correct_lake(lake.path, "merge ze davila | Joana Pardo")
    assert lake.query("SELECT name, mentions FROM linked_entities WHERE name LIKE 'Z%'") == [
        ("Zé d'Ávila", 5)
    ]
    columns = "canonical_id, score, method, overridden_id, overridden_score, overridden_method"
    assert lake.query(f"SELECT {columns} FROM resolutions WHERE text = 'Joana Prado'") == [
        ("PER:zé d'ávila", 1, "correction", "PER:joana pardo", 0.9, "spelling")
    ]


def test_merge_of_a_shared_surname_does_not_merge_namesakes(lake):
    correct_lake(lake.path, "merge Batista | Joesley Batista")
    counts = get_mention_counts(lake)
    assert (counts["PER:eike batista"], counts["PER:joesley batista"]) == (4, 2)


def test_generic_name_joins_the_specific_entity(lake):
    correct_lake(lake.path, "merge Governo | Governo Federal")
    sql = "SELECT name, mentions, is_generic FROM canonical_entities WHERE label = 'ORG'"
    assert lake.query(sql) == [("Governo Federal", 2, False)]


@pytest.mark.parametrize("operands", ["Joana Pardo | Joana Prado", "Joana Prado | PER:joana pardo"])
def test_split_detaches_the_other_name_with_its_aliases(lake, operands):
    correct_lake(lake.path, f"split {operands}")
    sql = "SELECT canonical_id, name, aliases FROM canonical_entities WHERE name LIKE 'Joana%'"
    assert sorted(lake.query(sql)) == [
        ("PER:joana pardo", "Joana Pardo", ["Joana Pardo"]),
        ("PER:joana prado", "Joana Prado", ["Joana", "Joana Prado"]),
    ]


def test_split_detaches_an_in_document_alias(lake):
    correct_lake(lake.path, "split Eike Batista | Batista")
    counts = get_mention_counts(lake)
    assert (counts["PER:eike batista"], counts["PER:batista"]) == (2, 3)


@pytest.mark.parametrize("operands", ["ORG:Porto | LOC:Porto", "Porto | org:Porto"])
def test_split_separates_labels(lake, operands):
    correct_lake(lake.path, f"split {operands}\nrename ORG:Porto | FC Porto")
    sql = "SELECT canonical_id, name, label FROM linked_entities WHERE name LIKE '%Porto'"
    assert sorted(lake.query(sql)) == [
        ("LOC:porto", "Porto", "LOC"),
        ("ORG:porto", "FC Porto", "ORG"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "merge Joesley Batista | Joana Pardo\nsplit Joana Pardo | Joesley Batista",
        "split Joana Pardo | Joana Prado\nmerge Joana Pardo | Joana Prado",
        "split LOC:Porto | ORG:Porto\nmerge LOC:Porto | ORG:Porto",
    ],
)
def test_later_line_wins(lake, text):
    expected = get_mention_counts(lake)
    correct_lake(lake.path, text)
    assert get_mention_counts(lake) == expected


def test_rename_and_relabel_do_not_rewrite_resolutions(lake):
    correct_lake(lake.path, "rename Governo | Governo do Acre\nrelabel Governo do Acre | loc")
    sql = "SELECT name, label FROM linked_entities WHERE canonical_id = 'ORG:governo'"
    assert lake.query(sql) == [("Governo do Acre", "LOC")]
    assert DeltaTable(lake.path / "resolutions").version() == 0


def test_corrections_outlive_a_run_and_undo_restores_the_tables(lake):
    original = read_tables(lake)
    lines = ["split Joana Pardo | Joana Prado", "merge Porto | Governo", "hide Eike Batista"]
    for line in lines:
        correct_lake(lake.path, line)
    corrected = read_tables(lake)
    assert corrected != original
    assert read_tables(lake.publish(DECISIONS)) == corrected
    assert correct_lake(lake.path, lines[0], undo=True).removed == lines[:1]
    assert correct_lake(lake.path, undo=True).removed == lines[2:]
    correct_lake(lake.path, undo=True)
    assert read_tables(lake) == original
    assert lake.query("SELECT job, count(*) FROM runs GROUP BY job") == [("correct", 6)]
    with pytest.raises(NerlibError, match="no correction to undo"):
        correct_lake(lake.path, undo=True)


def test_unmatched_name_is_refused_when_added_but_waits_in_the_file(lake):
    file = lake.path / "corrections.txt"
    with pytest.raises(NerlibError, match='line 2: no entity is named "Olga Teles"'):
        correct_lake(lake.path, "hide Porto\nhide Olga Teles")
    assert not file.exists()
    file.write_text("rename Olga Teles | Olga T. Teles")
    (warning,) = correct_lake(lake.path).warnings
    assert warning.endswith('corrections.txt, line 1: no entity is named "Olga Teles"')
    lake.add("[PER Olga Teles]").publish(DECISIONS)
    assert ("Olga T. Teles",) in lake.query("SELECT name FROM linked_entities")


def test_crash_between_the_tables_is_repaired(lake, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(publishing, "write_canonical_entities", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            correct_lake(lake.path, "merge Porto | Governo")
    with lake.open_engine() as engine:
        assert [publishing.apply_corrections(engine) for _ in range(2)] == [True, False]
    assert get_mention_counts(lake)["LOC:porto"] == 4


def test_another_writer_blocks_a_correction(lake):
    with WriterLease(Lake(lake.path).root), pytest.raises(NerlibError, match="another run"):
        correct_lake(lake.path, "hide Porto")


def test_unresolved_lake_names_the_command_to_run(lake_builder):
    lake_builder.add("[LOC Faro]").write()
    with pytest.raises(NerlibError, match=r"no resolved entities: .*`nerlib run"):
        correct_lake(lake_builder.path, "hide Faro")


def test_file_is_not_written_after_the_lease_is_lost(lake_builder, monkeypatch):
    path = lake_builder.add("[LOC Faro]").publish().path
    monkeypatch.setattr(WriterLease, "_write_file", lambda _: None)
    with pytest.raises(NerlibError, match="another run has taken over"):
        correct_lake(path, "hide Faro")
    assert not (path / "corrections.txt").exists()
