"""Real Chromium, for the tests of report.html."""

import shutil

import pytest


# Not for the session: Playwright keeps an event loop running, which other tests would trip over.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        pytest.skip("found no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def visit(browser, tmp_path):
    """`visit(folder)` opens a lone copy of its report.html. Any request, dialog or error fails the test."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 800})
    context.set_default_timeout(15_000)
    problems = []

    def visit(folder, address=""):
        copy = tmp_path / f"copy-{len(context.pages)}.html"
        shutil.copy(folder / "report.html", copy)
        page = context.new_page()
        page.on("request", lambda sent: sent.url.split("#")[0] == copy.as_uri() or problems.append(sent.url))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda message: problems.append(message.text))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.goto(copy.as_uri() + address)
        return page

    yield visit
    context.close()
    assert problems == []
