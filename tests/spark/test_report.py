from nerlib.analysis import report
from nerlib.lake import Lake


def test_report_renders_offline_and_escapes_document_text(
    linked_lake, browser, tmp_path, monkeypatch
):
    page = browser.new_page(offline=True)
    monkeypatch.setattr(report, "SAMPLE_SIZE", None)
    (file := tmp_path / "report.html").write_text(report.render_report(Lake(linked_lake)))
    requests, messages = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))
    page.goto(file.as_uri())
    assert (requests, messages) == ([file.as_uri()], [])
    assert page.locator("script, img, td b").count() == 0
    assert page.locator(".cloud").get_by_text("Estados Unidos").is_visible()
    assert page.locator(".bars > *").count() == 5  # January to May
    assert "Otávio Brandel" in page.locator("svg").text_content()
    assert page.get_by_text("not a JSON object: '<b>broken'").is_visible()

    document = page.locator("details", has_text="<img src=x>")
    document.evaluate("element => element.open = true")
    assert "<script>alert()</script>" in document.inner_text()
    assert document.locator("mark", has_text="Lisboa").is_visible()
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
