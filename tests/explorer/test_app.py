import csv
import io
import re
import threading
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nerlib.explorer import indexer
from nerlib.explorer.session import Session
from nerlib.explorer.web import pages
from nerlib.explorer.web.app import create_app
from nerlib.explorer.web.panels import PANEL_TYPES
from nerlib.explorer.web.rendering import read_translations

PAGES = ["/", "/search", "/documents", "/corrections", "/health"]
PAGES += ["/entity?id=PER:ana tarvel", "/document?id=d0003"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "example.org:8765"}, 400),
        ({"Host": "localhost.example.org"}, 400),
        ({"Origin": "https://example.org"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_request_from_another_site_is_refused(client, readonly_session, headers, status):
    responses = [
        client.get("/entities.csv", headers=headers),
        client.post("/corrections/hide", data={"id": "ORG:brandel"}, headers=headers),
    ]
    assert [response.status_code for response in responses] == [status, status]
    assert readonly_session.get_snapshot().corrections == []


def test_get_request_cannot_correct(client):
    assert client.get("/corrections/hide?id=ORG:brandel").status_code == 405


@pytest.mark.parametrize(
    ("url", "status", "message"),
    [
        ("/?since=31/02/2023", 400, "is not a date"),
        ("/?collection=other", 400, "no collection is named"),
        ("/search?entities_offset=1;DROP", 400, "entities_offset must be a number"),
        (f"/search?q={'a' * 1001}", 400, "longer than 1000 characters"),
        ("/entity?id=PER:nobody", 404, "Not found"),
        ("/entity", 404, "Not found"),
        ("/document?id=' OR true --", 404, "Not found"),
        ("/tables.csv", 404, "Not found"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_request_gets_a_clear_page(client, url, status, message):
    response = client.get(url)
    assert (response.status_code, message in response.text) == (status, True)


@settings(max_examples=8)
@given(st.text(st.characters(codec="utf-8") | st.sampled_from("'\\$%{}\0"), min_size=1))
def test_request_text_is_never_sql(client, text):
    search = client.get("/search", query_string={"q": text, "label": text})
    contexts = client.get(
        "/contexts.csv", query_string=dict.fromkeys(["id", "alias", "with"], text)
    )
    assert (search.status_code, "None." in search.text) == (200, True)
    assert len(contexts.text.splitlines()) == 1


def test_every_panel_downloads_as_csv(client):
    for name in PANEL_TYPES:
        response = client.get(f"/{name}.csv?id=ORG:brandel")
        assert (response.status_code, response.mimetype) == (200, "text/csv")


def test_csv_has_every_filtered_row_and_no_formula(client):
    content = client.get("/entities.csv?label=ORG&since=2023-03-10&entities_offset=25").data
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert [row["name"] for row in rows] == ["'@1+<b>x</b> | #2", "Banco de Évora"]


@pytest.mark.parametrize(
    ("header", "language"),
    [("pt-BR,en;q=0.8", "pt"), ("fr,en-GB;q=0.5,pt-PT;q=0.7", "pt"), ("en,pt", "en"), ("de", "en")],
)
def test_language_follows_the_browser(client, header, language):
    page = client.get("/documents", headers={"Accept-Language": header}).text
    assert f'<html lang="{language}">' in page
    assert ("Correções" in page) == (language == "pt")


def test_every_text_has_a_portuguese_translation():
    templates = [
        file.read_text()
        for package in ("nerlib.explorer.web", "nerlib.analysis")
        for file in (files(package) / "templates").iterdir()
    ]
    texts = {text for _, text in re.findall(r"""\b_\((["'])(.*?)\1\)""", "".join(templates))}
    assert len(texts) > 80
    assert texts | read_translations("en").keys() <= read_translations("pt").keys()


@pytest.mark.parametrize("url", PAGES)
def test_links_keep_the_filters(client, url):
    page = client.get(f"{url}{'&' if '?' in url else '?'}until=2024-12-31").text
    links = re.findall(r'href="(/[^"]*)"[^>]*>([^<]*)', page)
    assert [text for link, text in links if "until=" not in link] == ["Clear"]


def test_entity_page_waits_for_the_index_and_others_do_not(lake, monkeypatch):
    can_write, write_index = threading.Event(), indexer.write_index
    monkeypatch.setattr(
        indexer, "write_index", lambda *args: can_write.wait() and write_index(*args)
    )
    with Session(str(lake.path)) as session:
        client = create_app(session).test_client()
        with monkeypatch.context() as patch:
            patch.setattr(pages, "_INDEX_TIMEOUT_SECONDS", 0)
            search, waiting = client.get("/search?q=tarv"), client.get("/entity?id=ORG:brandel")
        can_write.set()
        assert "Ana Tarvel" in search.text and "being indexed" in search.text
        assert (waiting.status_code, waiting.headers["Refresh"]) == (503, "1")
        assert "<h1>Brandel" in client.get("/entity?id=ORG:brandel").text
