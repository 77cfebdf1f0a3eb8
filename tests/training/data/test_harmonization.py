import re

import pytest

from nerlib.corpora import Annotation, Example
from nerlib.tagger.heads import Head
from nerlib.text import Spans, tokenize
from nerlib.training.data.harmonization import HarmonizationConfig, harmonize_passage
from nerlib.training.data.passages import build_gold_passages
from nerlib.training.data.tag_costs import ALLOWED, relax_boundaries

HEADS = {"standard": Head(("PER", "ORG", "LOC", "WORK")), "harem": Head(("ORGANIZACAO", "TEMPO"))}
CONFIG = HarmonizationConfig(["prefeitura", "tribunal", "hospital"], ["estado"])


def build_passage(text, head_name, unannotated_labels=(), **names):
    """Return `text` as a passage. Each keyword is a label, and its value matches its mentions."""
    spans = sorted(
        (*match.span(), label) for label in names for match in re.finditer(names[label], text)
    )
    example = Example("1", text, tuple(Annotation(*span) for span in spans))
    head = HEADS[head_name]
    return build_gold_passages([example], head_name, head, unannotated_labels=unannotated_labels)[0]


def get_standard_names(passage):
    spans = Spans.from_tags(passage.gold_costs["standard"].argmin(axis=1))
    texts = tokenize([passage.text]).get_surface_forms(spans.starts, spans.ends).to_pylist()
    labels = [HEADS["standard"].labels[label_id] for label_id in spans.labels]
    return dict(zip(texts, labels, strict=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A Prefeitura de Olinda negou.", {"Prefeitura de Olinda": "ORG"}),
        ("O Tribunal do Estado negou.", {"Tribunal do Estado": "ORG"}),
        ("No Hospital de Olinda.", {"Hospital de Olinda": "LOC"}),
        ("A Prefeitura em Olinda negou.", {"Prefeitura": "ORG", "Olinda": "LOC"}),
        ("A Galp de Olinda negou.", {"Galp": "ORG", "Olinda": "LOC"}),
        ("O Tribunal da Galp negou.", {"Tribunal": "ORG", "Galp": "ORG"}),
    ],
)
def test_institution_is_joined_with_its_complement(text, expected):
    names = {"ORG": "Prefeitura|Tribunal|Estado|Galp", "LOC": "Olinda|Hospital"}
    passage = build_passage(text, "standard", **names)
    harmonize_passage(passage, HEADS, CONFIG)
    assert get_standard_names(passage) == expected


def test_harem_institution_is_copied_to_standard_head():
    text = "A Prefeitura de Olinda e a Galp."
    passage = build_passage(text, "standard", ["PER", "ORG", "LOC"])
    passage.gold_costs |= build_passage(text, "harem", ORGANIZACAO="Pre.*Olinda|Galp").gold_costs
    harmonize_passage(passage, HEADS, CONFIG)
    assert get_standard_names(passage) == {"Prefeitura de Olinda": "ORG"}


def test_unannotated_label_is_allowed_only_near_capitals():
    passage = build_passage("Leu um dois três quatro cinco seis", "standard", ["WORK"])
    harmonize_passage(passage, HEADS, CONFIG)
    assert (passage.gold_costs["standard"][:, -1] == ALLOWED).tolist() == [True] * 5 + [False] * 2


def test_relaxed_span_allows_any_part_of_it():
    costs = build_passage("Saiu em maio, cedo", "harem", TEMPO="em maio").gold_costs["harem"]
    relax_boundaries(costs, ["TEMPO"], HEADS["harem"])
    assert (costs == ALLOWED).sum(axis=1).tolist() == [1, 3, 3, 1, 1]
