import pytest
from lake_builder import LakeBuilder

from nerlib.explorer.session import Session
from nerlib.explorer.web.app import create_app

DECISIONS = {
    "PER:tarvel": ("PER:ana tarvel", "short_form"),
    "ORG:governo": ("ORG:governo", "generic"),
}
REPRINTED = "[PER Ana Tarvel] preside a [ORG Brandel]. A [ORG Brandel] fica em [LOC São João]."


@pytest.fixture(scope="session")
def original_lake(tmp_path_factory):
    """News with a reprint and HTML in its text, and a wiki page, whose date is that of an edit."""
    builder = LakeBuilder(tmp_path_factory.mktemp("explorer") / "lake")
    builder.add(REPRINTED, published="2023-01-10", title="Posse", url="https://example.org/posse")
    builder.add(REPRINTED, published="2023-03-02", collection="file:///data/Agência.jsonl")
    builder.add(
        "😀 [PER Tarvel] pagou [MEASURE 5 mil euros=5000 EUR] a [PER Rui Valadão]. "
        "O [ORG Governo] deu [MEASURE 9 euros=9 EUR] ao [ORG Banco de Évora].",
        published="2023-03-20",
    )
    builder.add(
        "<script>alert(1)</script> [ORG @1+<b>x</b> | #2] e [PER Rui Valadao] e [PER Rui Valadão].",
        published="2024-02-29",
        title="<img src=x>",
        url="javascript:alert(1)",
    )
    builder.add(
        "[LOC São João] é a terra de [PER Ana Tarvel].",
        published="2023-01-15",
        collection="ptwiki",
        revision=7,
    )
    builder.relate(0, 0, "vinculo_inst", 1, post="presidente", is_former=False)
    return builder.relate(0, 2, "ocorre_em", 3).publish(DECISIONS)


@pytest.fixture
def lake(original_lake, tmp_path):
    return original_lake.copy(tmp_path / "lake")


@pytest.fixture(scope="session")
def get_indexed_snapshot():
    def wait_for_index(session):
        session.get_snapshot()
        session.indexer.wait_for_build()
        snapshot = session.get_snapshot()
        assert snapshot.is_indexed
        assert not session.indexer.is_outdated
        return snapshot

    return wait_for_index


@pytest.fixture(scope="session")
def readonly_session(original_lake, tmp_path_factory, get_indexed_snapshot):
    with Session(str(original_lake.copy(tmp_path_factory.mktemp("copy") / "lake").path)) as session:
        get_indexed_snapshot(session)
        yield session


@pytest.fixture
def client(readonly_session):
    return create_app(readonly_session).test_client()
