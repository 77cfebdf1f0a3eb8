import json
import unicodedata
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum.br import cnpj

from nerlib.errors import NerlibError
from nerlib.lang import PORTUGUESE, Lexicon
from nerlib.mentions.html import get_label_color, highlight
from nerlib.mentions.xml import XML_FORMATS
from nerlib.models.artifact import MANIFEST_FILE, ModelArtifact
from nerlib.pipeline.pipeline import Pipeline
from nerlib.rules.identifiers import IdentifierRecognizer
from nerlib.text import tokenize
from nerlib.utils.storage import Location

RECOGNIZER = IdentifierRecognizer(PORTUGUESE)
VALUE_LABELS = ("NUMBER", "TIME", "MEASURE")

# The text, with the mention between braces, and the expected value.
CASES = {
    "cpf": [
        ("Consta {529.982.247-25} na lista.", "52998224725"),
        ("inscrita no CPF/MF sob o nº {52998224725}, residente", "52998224725"),
        ("CPF: {529 982 247 25}", "52998224725"),
        ("Consta {529.982.247-26} na lista.", None),
        ("Consta {***.982.247-**} na lista.", None),
        ("Consta {529.***.***-25} na lista.", None),
        ("Consta {XXX.982.247-XX} na lista.", None),
        ("CPF {111.111.111-11}", None),
        ("CPF nº {529.982.24-25}", None),
    ],
    "cnpj": [
        ("A empresa ({45.723.174/0001-10}) venceu.", "45723174000110"),
        ("CPF/CNPJ: {45723174000110}", "45723174000110"),
        ("CNPJ nº {45.723.174/0001 – 10}.", "45723174000110"),
        ("A filial {12.ABC.345/01DE-35} abriu.", "12ABC34501DE35"),
        ("CNPJ {12ABC34501DE35}", "12ABC34501DE35"),
        ("A empresa {45.723.174/0001-11} venceu.", None),
    ],
    "nif": [
        ("com o NIF {123 456 789}, residente", "123456789"),
        ("contribuinte n.º {123456789}", "123456789"),
        ("NIPC {PT123456789}", "123456789"),
        ("NIF {123456780}", None),
    ],
    "phone": [
        ("Atende em {(21) 3456-7890} hoje.", "+552134567890"),
        ("Atende em {(0xx21) 9 8765 4321}.", "+5521987654321"),
        ("Atende em {+55 (21) 98765-4321}.", "+5521987654321"),
        ("Atende em {(+351) 213 456 789}.", "+351213456789"),
        ("Atende em {+44 20 7946 0958}.", "+442079460958"),
        ("Atende em {0800-123-4567}.", "08001234567"),
        ("pelo telemóvel {912 345 678}.", "+351912345678"),
        ("Tel.: {21 3456-7890}/7891", "+552134567890"),
        ("Disque {181} para denunciar.", "181"),
        ("pelo telefone {3456-7890}.", None),
        ("no celular {912345678}.", None),
    ],
    "email": [
        ("Escreva ({Sala.12@Example.org}).", "sala.12@example.org"),
        ("E-mail:{geral@example.pt}.Depois saiu.", "geral@example.pt"),
        ("Escreva para {geral@jornal.exam} hoje", None),
    ],
    "url": [
        (
            "Em {https://Example.org/2021/03/04/A_(b)?p=1}.",
            "https://example.org/2021/03/04/A_(b)?p=1",
        ),
        ("(veja {www.example.pt/})", "www.example.pt"),
        ("no site {example.com.br}, hoje", "example.com.br"),
        ("Em {https://example.org/noti}… leia", None),
        ("Em {https://ana:segredo@example.org/a}", None),
    ],
    "court_case": [
        ("Nos autos {0001234-13.2020.8.26.0100}, o juiz", "0001234-13.2020.8.26.0100"),
        ("RR-{1234-13.2020.8.26.0100}", "0001234-13.2020.8.26.0100"),
        ("processo nº {00012341320208260100}", "0001234-13.2020.8.26.0100"),
        ("Nos autos {0001234-72.2020.8.26.0100}", None),
        ("no processo {456/18.2T8PRT-A.P1.S1}, o juiz", "456/18.2T8PRT-A.P1.S1"),
        ("Julgou a {ADPF 54} ontem.", "ADPF 54"),
        ("Julgou o {habeas corpus nº 98.765/RJ}.", "HC 98765"),
        ("Julgou o {HC 98.765}.", "HC 98765"),
    ],
    "legal_reference": [
        ("Pela {Lei nº 9.394/96}, cabe", "Lei 9394/1996"),
        ("Pela {Lei 9.394, de 20 de dezembro de 1996}, cabe", "Lei 9394/1996"),
        ("{LEI FEDERAL N° 9394 DE 20.12.1996}", "Lei 9394/1996"),
        ("Pela {Lei\nn. 9.394, de 1996}", "Lei 9394/1996"),
        ("Pela {lei 12.965}, cabe", "Lei 12965"),
        ("Pela {Lei nº 3.071/16, de 1º de janeiro de 1916}", "Lei 3071/1916"),
        ("Pela {Lei Municipal nº 045/05}", "Lei Municipal 45/2005"),
        ("O {Decreto-Lei n.º 20-B/2021, de 3 de maio}, prevê", "Decreto-Lei 20-B/2021"),
        ("A {medida provisória (MP) 1.045/2021} caiu.", "Medida Provisória 1045/2021"),
        ("A {Resolucao Conama nº 357/2005}", "Resolução CONAMA 357/2005"),
        ("A {Portaria GM/MS nº 188/2020}", "Portaria GM/MS 188/2020"),
        ("O {Regulamento (UE) 2016/679}", "Regulamento (UE) 2016/679"),
        ("A {PEC 32} avançou.", "PEC 32"),
        ("Diz o {art. 37}, § 6º, inciso II, que", "art. 37"),
        ("Diz o n.º 2 do {artigo 18.º-A} que", "art. 18-A"),
        ("Pela {Lei nº 840/211}", None),
    ],
}
EXAMPLES = [(subtype, *case) for subtype, cases in CASES.items() for case in cases]


def remove_braces(text):
    return text.replace("{", "").replace("}", "")


def find_identifiers(texts):
    batch = tokenize(texts)
    mentions, _ = RECOGNIZER.find_mentions(batch)
    columns = {name: cells.to_pylist() for name, cells in mentions.columns.to_arrow().items()}
    surfaces = batch.get_surface_forms(mentions.starts, mentions.ends).to_pylist()
    text_indices = batch.get_text_indices(mentions.starts).tolist()
    return [*zip(text_indices, surfaces, columns["subtype"], columns["value"], strict=True)]


@pytest.mark.parametrize(("subtype", "marked_text", "value"), EXAMPLES)
def test_identifier_has_value_and_suppresses_its_numbers(pipeline, subtype, marked_text, value):
    rows = pipeline.tag(remove_braces(marked_text)).to_pylist()
    [row] = [row for row in rows if row["label"] == "IDENTIFIER"]
    expected_text = marked_text[marked_text.index("{") + 1 : marked_text.index("}")]
    assert (row["text"], row["subtype"], row["value"]) == (expected_text, subtype, value)
    assert (row["entity_id"], row["method"]) == (None, "rules")
    assert row["sentence_start"] <= row["start_char"] < row["end_char"] <= row["sentence_end"]
    value_texts = [row["text"] for row in rows if row["label"] in VALUE_LABELS]
    assert not any(map(str.isdigit, "".join(value_texts)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Leis nºs 8.112/90, 9.784/99 e 8.429", ["Lei 8112/1990", "Lei 9784/1999", "Lei 8429"]),
        ("Lei 8.112/90 e 30 decretos", ["Lei 8112/1990"]),
        ("arts. 4º, IV, e 8º da Lei 8.112/90", ["art. 4", "art. 8", "Lei 8112/1990"]),
        ("telefones 213 456 789 ou 912345678", ["+351213456789", "+351912345678"]),
        ("+351 213 456 789 24 horas por dia", ["+351213456789"]),
        (unicodedata.normalize("NFD", "  Resolução\xa0nº\xa012/2020"), ["Resolução 12/2020"]),
    ],
)
def test_recognizer_returns_every_value(text, expected):
    assert [row[3] for row in find_identifiers([text])] == expected


@pytest.mark.parametrize(
    "text",
    [
        "Vendeu 52998224725 unidades e lucrou 213 456 789 euros.",
        "O contribuinte pagou 123 456 789 euros.",
        "Vendeu telefones por 213 456 789 euros.",
        "Sancionou a lei 30 dias depois.",
        "DECRETO DE 10 DE MAIO DE 2020",
        "Votaram a lei 7 de abril de 2020.",
        "Saiu o Regulamento 2024/2025.",
        "O PL 99 deputados elegeu.",
        "Publicou o artigo 2 anos depois.",
        "A portaria 2 do estádio fechou.",
        "Foi presidente (19) 2001-2005.",
        "A Amazon.com cresceu. Tem direito.ao voto, diz @perfil.",
    ],
)
def test_recognizer_ignores_quantities_dates_and_names(text):
    assert find_identifiers([text]) == []


@pytest.mark.parametrize(
    "text",
    [
        "Abriu o pregão eletrônico nº 7/2021.",
        "Abriu o Pregão Presencial 12/2020.",
        "Assinou os contratos n.º 31/2018 e 32/2018.",
        "Consta do processo 25000.054321/2020-42.",
        "Tem o RG 23.456.789-0 e a matrícula nº 801.",
        "Exerce a atividade 4711-3/02.",
    ],
)
def test_document_number_gives_no_value(pipeline, text):
    assert not {*pipeline.tag(text)["label"].to_pylist()} & {*VALUE_LABELS, "IDENTIFIER"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Assinatura do contrato: 11/10/2018.", ("TIME", "2018-10-11")),
        ("O contrato nº 4/2020 custa R$ 1.200.", ("MEASURE", "1200")),
        ("Fica no CEP 01310-100.", ("ADDRESS", "01310-100")),
    ],
)
def test_values_beside_document_cues_remain(pipeline, text, expected):
    assert expected in [(row["label"], row["value"]) for row in pipeline.tag(text).to_pylist()]


def test_named_law_remains_a_name(pipeline):
    rows = pipeline.tag("Ela citou a Lei Maria da Penha (Lei 11.340/06) no debate.").to_pylist()
    assert [(row["text"], row["entity_id"] is None) for row in rows] == [
        ("Lei Maria da Penha", False),
        ("Lei 11.340/06", True),
    ]


def test_lexicon_overrides_longer_identifier(tmp_path):
    lexicon = tmp_path / "lexicon.txt"
    lexicon.write_text("[names WORK]\nLei 9.394\n[patterns CODE]\n529[.]982[.]247\n")
    mentions = Pipeline.load("standard", "cpu", lexicon).tag("A Lei 9.394/96 cita 529.982.247-25.")
    assert mentions["label"].to_pylist() == ["WORK", "CODE"]


def test_stored_model_of_format_3_has_no_identifiers(pipeline, tmp_path):
    manifest = pipeline.model.manifest | {"format": 3}
    del manifest["identifiers"]
    directory = Location.from_path(tmp_path)
    ModelArtifact(pipeline.model.files | {MANIFEST_FILE: json.dumps(manifest).encode()}).save(
        directory
    )
    stored = Pipeline(ModelArtifact.load_stored(directory), "cpu")
    assert "IDENTIFIER" not in stored.labels
    assert "IDENTIFIER" not in stored.tag("O CPF 529.982.247-25.")["label"].to_pylist()


def test_harem_models_have_no_identifiers():
    assert not any(ModelArtifact.load(name).config.identifiers for name in ("harem", "harem2"))


def test_unknown_cue_type_raises():
    with pytest.raises(NerlibError, match='unknown type "passport"'):
        IdentifierRecognizer(Lexicon({"identifier_cues": "passport: passaporte"}))


def test_outputs_render_identifiers(pipeline):
    text = "Veja a Lei 9.394/96 em example.org/?a=1&b=2"
    rows = pipeline.tag(text).to_pylist()
    lxner, harem = (
        fromstring(XML_FORMATS[name].format_document("d", text, rows))
        for name in ("lxner", "harem")
    )
    assert [element.text for element in lxner.iter("VALUE")] == [row["value"] for row in rows]
    categories = [(element.get("CATEG"), element.get("TIPO")) for element in harem]
    assert categories == [("OBRA", "PLANO"), ("LOCAL", "VIRTUAL")]
    assert get_label_color("IDENTIFIER") in highlight(text, rows)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.text("0123456789ABCDEFGH", min_size=11, max_size=11), st.integers(0, 99))
def test_cnpj_has_value_only_with_correct_check_digits(root, offset):
    base = root + "1"
    check_digits = (int(cnpj.calc_check_digits(base)) + offset) % 100
    number = f"{base}{check_digits:02}"
    [(_, _, subtype, value)] = find_identifiers([f"A empresa {cnpj.format(number)} venceu."])
    assert (subtype, value) == ("cnpj", None if offset else number)


FRAGMENTS = [
    *(remove_braces(text) for _, text, _ in EXAMPLES),
    *["Lei", "nº", "CPF", "tel", "§", "art.", "www", "2020", "0800", "21", "²", "٣", "😀"],
    *"+()/-.,@* \n",
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=6).map("".join), max_size=4))
def test_mentions_are_disjoint_and_independent_of_other_texts(texts):
    expected = [
        (index, *row[1:]) for index, text in enumerate(texts) for row in find_identifiers([text])
    ]
    assert find_identifiers(texts) == expected
    mentions, _ = RECOGNIZER.find_mentions(tokenize(texts))
    assert (mentions.starts < mentions.ends).all()
    assert (mentions.ends[:-1] <= mentions.starts[1:]).all()
