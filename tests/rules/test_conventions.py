import numpy as np
import pytest

from nerlib.lang import PORTUGUESE, Lexicon
from nerlib.rules.conventions import Conventions
from nerlib.text import Spans, tokenize

LABELS = ["PER", "LOC", "MISC", "ORG"]


@pytest.mark.parametrize(
    ("text", "label", "expected"),
    [
        ("Dra. Quintanar", "PER", "Quintanar"),
        ("Sr. Deputado Rui Tarvel", "PER", "Rui Tarvel"),
        ("ministra zélia", "PER", "zélia"),
        ("Senhor do Bonfim", "PER", "Senhor do Bonfim"),
        ("Presidente Prudente", "LOC", "Presidente Prudente"),
        ("Sr. Presidente", "PER", None),
        ("D.", "PER", None),
        ("Geografia", "MISC", None),
        ("HIV", "MISC", "HIV"),
        ("Braga", "LOC", "Braga"),
    ],
)
def test_trim_spans_removes_honorifics_and_rejects_non_names(text, label, expected):
    batch = tokenize([text])
    span = Spans(*np.array([[0], [len(batch)], [LABELS.index(label)]]))
    starts, is_name = Conventions(PORTUGUESE, LABELS).trim_spans(batch, span)
    assert (
        batch.get_surface_forms(starts, span.ends)[0].as_py() if is_name[0] else None
    ) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Universidade de Coimbra", ["Universidade de Coimbra"]),
        ("Universidade em Coimbra", ["Universidade", "Coimbra"]),
        ("Universidade de\tCoimbra", ["Universidade", "Coimbra"]),
        ("Governo de Portugal", ["Governo", "Portugal"]),
    ],
)
def test_institution_is_merged_with_its_location(text, expected):
    batch = tokenize([text])
    input_spans = Spans(*np.array([[0, 2], [1, 3], [LABELS.index("ORG"), LABELS.index("LOC")]]))
    conventions = Conventions(Lexicon({"institutions": "universidade", "connectors": "de"}), LABELS)
    is_cell_start = np.array([False, False, "\t" in text])
    spans = conventions.merge_institution_locations(batch, input_spans, is_cell_start)
    assert batch.get_surface_forms(spans.starts, spans.ends).to_pylist() == expected
