import pytest

from nerlib import NerlibError
from nerlib.lang import PORTUGUESE, Lexicon
from nerlib.lang.user_lexicon import extend_lexicon
from nerlib.relations import RelationExtractor

ANA, FIRM = "[PER Ana Tarvel]", "[ORG Brandel]"


@pytest.fixture(scope="module")
def extractor(classifier):
    return RelationExtractor(classifier, min_score=0.25)


def get_posts(extractor, document):
    relations = extractor.extract_relations(*document)
    return [(row.post, row.is_former) for row in relations if row.relation == "vinculo_inst"]


@pytest.mark.parametrize(
    ("markup", "post", "is_former"),
    [
        (f"{ANA}, Presidente da {FIRM}, falou.", "presidente", False),
        (f"{ANA} é a atual diretora financeira da {FIRM}.", "diretora financeira", False),
        (f"{ANA}, diretora de marketing da {FIRM}, falou.", "diretora de marketing", False),
        (f"{ANA}, economista-chefe do banco {FIRM}, falou.", "economista-chefe", False),
        (f"{ANA} foi eleita presidente da {FIRM}.", "presidente", False),
        (f"{ANA}, ex-presidente da {FIRM}, falou.", "presidente", True),
        (f"{ANA}, ex-vice-presidente da {FIRM}, falou.", "vice-presidente", True),
        (f"{ANA}, ex presidente da {FIRM}, falou.", "presidente", True),
        (f"{ANA}, antiga diretora da {FIRM}, falou.", "diretora", True),
        (f"{ANA}, então ministra da {FIRM}, falou.", "ministra", True),
        (f"{ANA} foi presidente da {FIRM}.", "presidente", True),
        (f"{ANA} já foi presidente da {FIRM}.", "presidente", True),
        (f"{ANA}, que era a reitora da {FIRM}, falou.", "reitora", True),
        (f"Falou a ex-diretora-geral da {FIRM}, {ANA}.", "diretora-geral", True),
        (f"Falou a então diretora de [MISC Vendas] da {FIRM}, {ANA}.", "diretora", True),
        (f"Quem falou foi a presidente da {FIRM}, {ANA}.", "presidente", False),
        (f"Falou a presidente do {FIRM}, ministra {ANA}.", "presidente", False),
        (f"A ex-presidente da {FIRM} {ANA} falou.", "presidente", True),
        (f"Falou a professora {ANA}, da {FIRM}.", "professora", False),
        (f"Quem falou foi a professora {ANA}, da {FIRM}.", "professora", False),
        (f"Falou a ex-deputada federal {ANA} ({FIRM}-PE).", "deputada federal", True),
        (f"Falou a governadora {ANA} ({FIRM}).", None, None),
        (f"Falou a presidente {ANA}, do {FIRM}.", None, None),
        (f"Falou {ANA}, da {FIRM}.", None, None),
    ],
)
def test_affiliation_has_post(extractor, parse_markup, markup, post, is_former):
    assert get_posts(extractor, parse_markup(markup)) == [(post, is_former)]


@pytest.mark.parametrize(
    "markup",
    [
        f"{ANA} não é presidente da {FIRM}.",
        f"{ANA} nunca foi presidente da {FIRM}.",
        f"{ANA}, filha do presidente da {FIRM}, falou.",
        f"{ANA}, candidata a presidente da {FIRM}, falou.",
        f"{ANA} e o presidente da {FIRM} falaram.",
        f"{ANA} falou com o ex-presidente da {FIRM}.",
        f"O presidente da {FIRM} demitiu {ANA}.",
        f"Segundo {ANA}, ex-diretores da {FIRM} mentiram.",
        f"{ANA}, ex-rival da {FIRM}, falou.",
    ],
)
def test_post_of_another_person_is_not_kept(classifier, parse_markup, markup):
    relations = RelationExtractor(classifier, min_score=0).extract_relations(*parse_markup(markup))
    assert [relation.post for relation in relations] == [None]


def test_relation_with_post_replaces_one_without(extractor, parse_markup):
    markup = f"A governadora {ANA} ({FIRM}) saiu, e {ANA}, líder da {FIRM}, voltou."
    assert get_posts(extractor, parse_markup(markup)) == [("líder", False)]


def test_user_titles_are_posts_and_change_version(classifier, extractor, parse_markup):
    lexicon = extend_lexicon(PORTUGUESE, "[titles]\nalmoxarife")
    extended = RelationExtractor(classifier, lexicon=lexicon)
    document = parse_markup(f"{ANA}, ex-almoxarife da {FIRM}, falou.")
    assert get_posts(extended, document) == [("almoxarife", True)]
    assert extended.version != extractor.version == RelationExtractor(classifier).version


@pytest.mark.parametrize(
    "files", [{}, {"relations": "vinculo_inst: <PER> ',' ex-presidente da {ORG}"}]
)
def test_lexicon_of_earlier_release_gives_posts(classifier, parse_markup, files):
    extractor = RelationExtractor(classifier, lexicon=Lexicon(files))
    for wording in ("ex-presidente", "antiga presidente"):
        document = parse_markup(f"{ANA}, {wording} da {FIRM}, falou.")
        assert get_posts(extractor, document) == [("presidente", True)]


@pytest.mark.parametrize("source", ["<PER> de", "<PER> @missing {ORG}", "<PER> (de {ORG}"])
def test_invalid_pattern_is_named_in_error(classifier, source):
    with pytest.raises(NerlibError, match=r'"outrarel: <PER> .* relations.txt is invalid'):
        RelationExtractor(classifier, lexicon=Lexicon({"relations": f"outrarel: {source}"}))
