"""The command, in a real browser."""

import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect

COMMAND = [Path(sys.executable).with_name("nerlib"), "explore"]


@contextmanager
def serve(lake_path):
    with subprocess.Popen([*COMMAND, lake_path, "--port", "0"], stdout=subprocess.PIPE) as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline().decode())[0]
        finally:
            process.terminate()
    assert process.returncode == 0


def test_user_searches_reads_and_corrects(lake, browser):
    with serve(lake.path) as (process, url), browser.new_context(base_url=url) as context:
        addresses = {item.laddr.ip for item in psutil.Process(process.pid).net_connections()}
        assert addresses == {"127.0.0.1"}
        page, hosts, errors = context.new_page(), set(), []
        page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
        page.on("console", lambda message: errors.append(message.text))
        page.on("dialog", lambda dialog: errors.append(dialog.message))
        for check in (
            search_by_keyboard,
            follow_and_filter,
            check_markup_is_escaped,
            correct_and_undo,
        ):
            check(page)
        check_narrow_window(page)
        assert (hosts, errors) == ({urlsplit(url).netloc}, [])
    sql = "SELECT name, label, mentions FROM canonical_entities WHERE name LIKE 'Rui%'"
    assert lake.query(sql) == [("Rui <i>V.</i>", "PER", 3)]


def search_by_keyboard(page):
    page.goto("/")
    page.keyboard.press("/")
    page.keyboard.type("sao jo")
    expect(page.locator(".suggestions a")).to_have_text([re.compile("São João")])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("São João LOC")


def follow_and_filter(page):
    page.locator(".star").get_by_text("Ana Tarvel").click()
    expect(page.locator("#contexts mark")).to_have_count(4)
    expect(page.locator("#relations")).to_contain_text("is affiliated with Brandel (presidente)")
    expect(page.locator("#amounts mark")).to_have_text("5 mil euros")
    page.get_by_text("All collections").click()
    page.get_by_label("ptwiki").check()
    page.get_by_label("Exclude").check()
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("#contexts mark")).to_have_count(3)
    page.get_by_title("2023-01: 1").click()
    expect(page.locator("#contexts mark")).to_have_count(1)
    with page.expect_download() as download:
        page.locator("#contexts").get_by_text("CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 2
    page.get_by_role("link", name="Posse").click()
    expect(page.locator(":target")).to_contain_text("Ana Tarvel")
    page.locator("article").get_by_text("Brandel").first.click()
    expect(page.locator("h1")).to_have_text("Brandel ORG")


def check_markup_is_escaped(page):
    page.goto("/document?id=d0003")
    expect(page.locator("article")).to_contain_text("<script>alert(1)</script>")
    assert page.locator("main :is(script, img, b, [href^=javascript])").count() == 0
    page.locator("article a").first.click()
    page.get_by_text("Correct this entity").click()
    page.get_by_role("button", name="Hide").click()
    expect(page.get_by_role("status")).to_contain_text(r"hide ORG:@1+<b>x</b> \| \#2")
    page.goto("/document?id=d0003")
    expect(page.locator("article mark")).to_have_count(2)


def correct_and_undo(page):
    page.goto("/corrections")
    page.locator("#duplicates").get_by_role("button", name="Merge").click()
    expect(page.locator("#duplicates")).to_contain_text("None.")
    page.goto("/entity?id=PER:rui valadão")
    page.get_by_text("Correct this entity").click()
    page.get_by_label("New name").fill("Rui <i>V.</i>")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Rui <i>V.</i> PER")
    page.get_by_text("Correct this entity").click()
    page.get_by_label("New label").select_option("WORK")
    page.get_by_role("button", name="Relabel").click()
    expect(page.locator("h1 .badge")).to_have_text("WORK")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#lines code")).to_have_count(3)

    page.goto("/entity?id=PER:ana tarvel")
    page.get_by_role("button", name="Split off").click()
    expect(page.locator("#contexts mark")).to_have_count(3)
    page.get_by_text("Correct this entity").click()
    page.get_by_label("Entity to merge").fill("tarvel")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Merge").click()
    expect(page.locator("#contexts mark")).to_have_count(4)


def check_narrow_window(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ["/", "/entity?id=PER:ana tarvel", "/document?id=d0000", "/corrections", "/health"]:
        page.goto(path)
        page.evaluate("document.querySelectorAll('details').forEach(item => item.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_busy_port_is_a_clear_error(lake):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        result = subprocess.run([*COMMAND, lake.path, f"--port={port}"], capture_output=True)
    assert result.stderr.decode().endswith("choose another --port\n")
