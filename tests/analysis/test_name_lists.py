import pytest
from openpyxl import Workbook

from nerlib.analysis.name_lists import read_name_list
from nerlib.errors import NerlibError

NAMES = ["João Tarvel", "Acme, S.A."]


@pytest.mark.parametrize(
    ("file_name", "content", "column"),
    [
        ("a.txt", "João Tarvel\nAcme, S.A.".encode(), None),
        ("a.txt", " João Tarvel \r\n\r\n---\r\nAcme, S.A.\r\n".encode("utf-16"), None),
        ("a.txt", '"João Tarvel\rAcme, S.A.\r'.encode("utf-8-sig"), None),
        ("a.csv", 'João Tarvel\n"Acme, S.A."\n'.encode(), None),
        ("a.csv", "Lista\n\nNOME\nJoão Tarvel\nAcme, S.A.\n".encode("cp1252"), None),
        ("a.csv", "Nomes;\n;\nid;Nome\n1;João Tarvel\n;\n2;Acme, S.A.\n".encode(), None),
        ("a.csv", 'nota,name\n"a\nb",João Tarvel\nc, "Acme, S.A."\n'.encode(), None),
        ("a.csv", "nome;\nJoão Tarvel;nota\nAcme, S.A.;\n".encode(), None),
        ("a.csv", ";João Tarvel;\n;Acme, S.A.;\n".encode(), None),
        ("a.tsv", "Político\tnome\nJoão Tarvel\ta\nAcme, S.A.\tb\n".encode(), "politico"),
        ("a.csv", "a;João Tarvel\nb;Acme, S.A.\n".encode(), "2"),
    ],
)
def test_layouts_give_same_names(tmp_path, file_name, content, column):
    (tmp_path / file_name).write_bytes(content)
    assert read_name_list(str(tmp_path / file_name), column) == NAMES


def test_workbook_gives_names_of_every_sheet_with_header(tmp_path):
    workbook = Workbook()
    workbook.active.append(["Notas"])
    for name in NAMES:
        sheet = workbook.create_sheet()
        for row in [["Lista"], [], [None, "id", "Nome"], [None, 1, name]]:
            sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert read_name_list(str(tmp_path / "a.xlsx")) == NAMES


@pytest.mark.parametrize(
    ("file_name", "column", "message"),
    [
        ("a.csv", None, "has 2 columns.*--column"),
        ("a.csv", "cargo", 'no column named "cargo"'),
        ("a.csv", "3", "has no names"),
        ("a.xlsx", None, "damaged"),
    ],
)
def test_unusable_file_reports_cause(tmp_path, file_name, column, message):
    (tmp_path / file_name).write_text("Ana,Faro\nRui,Beja\n")
    with pytest.raises(NerlibError, match=message):
        read_name_list(str(tmp_path / file_name), column)
