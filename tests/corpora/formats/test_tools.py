import json
import zipfile
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerlib import NerlibError
from nerlib.corpora import Annotation, Example
from nerlib.corpora.formats.tools.label_studio import build_labeling_config
from nerlib.corpora.registry import FORMATS, read_texts, read_with_format

TOOLS = ["label-studio", "doccano", "prodigy"]
TEXT = "Ana Reis vive em Vila Real."
PERSON, PLACE = (0, 8, "PER"), (17, 26, "LOC")
ENTITIES = [("Ana Reis", "PER"), ("Vila Real", "LOC")]


def build_region(start, end, label, text=TEXT):
    return {"start": start, "end": end, "text": text[start:end], "labels": [label]}


def build_annotation(*spans, **fields):
    return {"result": [{"type": "labels", "value": build_region(*s)} for s in spans], **fields}


def build_answer(*spans, text=TEXT, answer="accept", **fields):
    objects = [{"start": start, "end": end, "label": label} for start, end, label in spans]
    return {"text": text, "_input_hash": 1, "spans": objects, "answer": answer, **fields}


def read_entities(path, expected_format):
    format_name, examples = read_with_format(path)
    assert format_name == expected_format
    return [
        [(example.text[start:end], label) for start, end, label, *_ in example.annotations]
        + [(example.text[start:end], None) for start, end in example.omitted]
        for example in examples
    ]


@pytest.fixture
def write_export(tmp_path):
    """Writes records as JSON Lines, or one list of records as an indented array."""

    def write(*records):
        indent = 2 if isinstance(records[0], list) else None
        lines = (json.dumps(record, indent=indent) for record in records)
        (tmp_path / "export").write_text("\n".join(lines))
        return tmp_path / "export"

    return write


def test_label_studio_reads_only_submitted_annotations(write_export, caplog):
    data = {"title": "Ana", "corpo": TEXT}
    annotation = build_annotation(PLACE, PERSON)
    annotation["result"] += [
        {"type": "relation", "from_id": "a", "to_id": "b", "labels": ["vive"]},
        {"type": "choices", "value": {"choices": ["news"]}},
    ]
    path = write_export(
        [
            {"id": 1, "data": data, "annotations": [], "predictions": [build_annotation(PLACE)]},
            {"id": 2, "data": data, "annotations": [build_annotation(was_cancelled=True)]},
            {"id": 3, "data": data, "annotations": [annotation], "predictions": [7]},
            {"id": 4, "data": data, "annotations": [build_annotation()]},
        ]
    )
    assert read_entities(path, "label-studio") == [ENTITIES, []]
    assert "no annotation, left out: 1 (first: 'task 1')" in caplog.text
    assert "rejected tasks, left out: 1 (first: 'task 2')" in caplog.text
    assert read_texts(path) == [TEXT] * 4


@pytest.mark.parametrize(
    ("annotations", "expected"),
    [
        ([build_annotation(PERSON, PLACE)] * 2, ENTITIES),
        ([build_annotation(PERSON), build_annotation(PERSON, PLACE)], None),
        ([build_annotation(PERSON, (17, 21, "ORG")), build_annotation(PERSON, PLACE)], None),
        ([build_annotation((0, 3, "PER")), *[build_annotation(PERSON, PLACE)] * 2], ENTITIES),
        ([build_annotation(PERSON, PLACE, ground_truth=True), build_annotation()], ENTITIES),
    ],
)
def test_annotators_are_merged_by_majority(write_export, annotations, expected):
    path = write_export([{"data": {"text": TEXT}, "annotations": annotations}])
    tied = [("Ana Reis", "PER"), ("Vila Real", None)]
    assert read_entities(path, "label-studio") == [expected or tied]


def test_json_min_rows_are_grouped_by_task(write_export):
    regions = [build_region(*PERSON), build_region(*PLACE)]
    row = {"ner": TEXT, "url": "x", "annotator": 1, "created_at": "2026-01-01"}
    path = write_export(
        [
            row | {"id": 1, "annotator": "", "annotation_id": None},
            row | {"id": 2, "annotation_id": 5, "nomes": regions},
            row | {"id": 2, "annotation_id": 6, "nomes": regions},
            row | {"id": 3, "annotation_id": 7},
        ]
    )
    assert read_entities(path, "label-studio") == [ENTITIES, []]


def test_label_studio_conll_has_one_document_per_task(tmp_path):
    (path := tmp_path / "result.conll").write_text(
        "-DOCSTART- -X- O\nEm -X- _ O\nFaro -X- _ B-NOME DE LUGAR\n\nChove -X- _ O\n\n"
    )
    assert read_entities(path, "conll") == [[("Faro", "NOME DE LUGAR")], []]
    first, second = read_with_format(path)[1]
    assert first.document != second.document
    assert not first.pos


@pytest.mark.parametrize(
    "fields",
    [
        {"label": [PERSON, PLACE], "Comments": []},
        {"labels": [PLACE, PERSON]},
        {
            "entities": [
                {"id": 1, "label": label, "start_offset": start, "end_offset": end}
                for start, end, label in (PERSON, PLACE)
            ],
            "relations": [],
        },
    ],
)
def test_doccano_span_keys(write_export, fields):
    assert read_entities(write_export({"id": 1, "text": TEXT, **fields}), "doccano") == [ENTITIES]


def test_doccano_archive_merges_members_and_drops_unopened_texts(tmp_path):
    spans_by_member = {"admin": {}, "ana": {0: [PERSON, PLACE]}, "rui": {2: [PLACE]}}
    with zipfile.ZipFile(path := tmp_path / "export.ZIP", "w") as archive:
        archive.writestr("__MACOSX/._ana.jsonl", b"\0\5")
        archive.writestr("empty.jsonl", "\n")
        for member, spans in spans_by_member.items():
            records = ({"id": i, "text": TEXT, "label": spans.get(i, [])} for i in range(20))
            archive.writestr(f"{member}.jsonl", "\n".join(map(json.dumps, records)))
    assert read_entities(path, "doccano") == [ENTITIES, [], ENTITIES[1:]]


def test_prodigy_reads_last_accepted_answer_of_each_session(write_export):
    path = write_export(
        {"text": "Chove.", "answer": "accept"},
        build_answer(PLACE, _session_id="a"),
        build_answer(answer="ignore", _session_id="b"),
        build_answer(PERSON, PLACE, _session_id="c"),
        build_answer(PERSON, PLACE, _session_id="a"),
        build_answer(PERSON, text="Ana Reis saiu.", answer="reject"),
        build_answer(PERSON, text="Ana Reis e Rui.", _view_id="ner"),
    )
    assert read_entities(path, "prodigy") == [[], ENTITIES]


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(0, 9, "PER"), (16, 26, "LOC"), (13, 14, "LOC")], ENTITIES),  # whitespace
        ([(1, 7, "PER"), PLACE, PLACE], ENTITIES),
        ([PERSON, (4, 8, "SURNAME"), PLACE], ENTITIES),
        ([PERSON, (4, 13, "PER")], [("Ana Reis vive", None)]),
        ([PERSON, (0, 8, "ORG")], [("Ana Reis", None)]),
    ],
)
def test_irregular_spans_are_normalized(write_export, spans, expected):
    assert read_entities(write_export(build_answer(*spans)), "prodigy") == [expected]


@pytest.mark.parametrize("start", [11, 14, 8], ids=["code points", "UTF-16", "graphemes"])
@pytest.mark.parametrize("tool", TOOLS)
def test_offset_unit_is_inferred(write_export, tool, start):
    text, end = "👩🏽‍🚒 Foi a Aveiro ontem.", start + 6
    region = {"start": start, "end": end, "text": "Aveiro", "labels": ["LOC"]}
    record = {
        "label-studio": [{"text": text, "label": [region]}],
        "doccano": {"text": text, "label": [[start, end, "LOC"]]},
        "prodigy": build_answer((start, end, "LOC"), text=text),
    }[tool]
    assert read_entities(write_export(record), tool) == [[("Aveiro", "LOC")]]


def test_doccano_offsets_are_written_in_utf16():
    example = Example("a", "😀 Faro", (Annotation(2, 6, "LOC"),))
    (line,) = FORMATS["doccano"].write([example], None)
    assert json.loads(line)["label"] == [[3, 7, "LOC"]]


def test_span_records_with_extra_keys_are_not_a_tool_export(write_export):
    path = write_export(
        {"text": "Chove.", "spans": [], "labels": ["tempo"]},
        {"text": TEXT, "spans": [PERSON, PLACE], "answer": "reject"},
    )
    assert read_entities(path, "jsonl") == [[], ENTITIES]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ([{"id": 9, "text": "Outro", "label": [build_region(*PLACE)]}], "task 9: span 17:26 is"),
        ([{"data": {"a": "x", "b": "y"}, "annotations": []}], r"which data field .*\(a, b\)"),
        ([{"data": {"text": TEXT}, "annotations": [3]}], "wrong type"),
        ([{"data": {"text": TEXT}, "predictions": []}], "no labeled text"),
        ([{"text": TEXT, "l": [{"labels": [], "startOffset": 0}]}], "only the regions of"),
        ({"text": TEXT, "label": ["news"]}, '"news" is not .start, end, label'),
        ({"text": TEXT, "label": [[0, "3", "PER"]]}, "two integer offsets"),
        ({"text": None, "label": []}, "not a string"),
        (build_answer((20, 99, "LOC")), "span 20:99 is not within the text"),
        (build_answer(answer="yes"), "answer must be one of"),
    ],
)
def test_invalid_export_error_names_cause(write_export, record, message):
    with pytest.raises(NerlibError, match=message):
        read_with_format(write_export(record))


@pytest.mark.parametrize("tool", TOOLS)
@given(
    parts=st.lists(
        st.tuples(
            st.text('aÉ😀"\\1', min_size=1, max_size=4),
            st.sampled_from([None, "PER", "Nome de lugar"]),
            st.sampled_from([" ", "\r\n", ", "]),
        ),
        max_size=6,
    )
)
def test_written_corpus_is_read_back(tool, parts):
    text, annotations = "", []
    for word, label, separator in parts:
        annotations += [Annotation(len(text), len(text + word), label)] if label else []
        text += word + separator
    examples = [Example("a", text, tuple(annotations))] * 2
    assert [*FORMATS[tool].read("".join(FORMATS[tool].write(examples, None)))] == examples


def test_labeling_config_escapes_labels():
    view = ElementTree.fromstring(build_labeling_config(['<A & "B">']))
    assert [label.get("value") for label in view.iter("Label")] == ['<A & "B">']
