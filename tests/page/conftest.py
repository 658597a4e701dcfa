import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from igda.server.listening import PageServer

from support import lacking

expect.set_options(timeout=30_000)


@pytest.fixture
def host():
    """Serves a study on a free port, and gives its address."""
    running = []

    def start(path, **settings):
        server = PageServer(path, 0, settings)
        thread = threading.Thread(target=server.listen)
        thread.start()
        running.append((server, thread))
        return server.address

    yield start
    for server, thread in running:
        server.should_exit = True
        thread.join()


# Playwright keeps an event loop running in the main thread, so it must end with its module.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        lacking("chromium")
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser):
    """Opens a tab. A script error, a breach of the policy or a request elsewhere fails the test."""
    context = browser.new_context(viewport={"width": 1400, "height": 900})
    faults = []

    def open_tab(address):
        home = address.split("#")[0]
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.on(
            "request",
            lambda sent: sent.url.startswith((home, "blob:")) or faults.append(sent.url),
        )
        page.goto(address)
        expect(page.locator("header")).to_be_visible()
        return page

    yield open_tab
    context.close()
    assert not faults


@pytest.fixture(params=["live", "report"])
def show(request, host, visit, tmp_path):
    """What only reads a study must work alike in the page and in the report."""

    def open_(study, tab=""):
        if request.param == "live":
            return visit(host(study.path) + tab)
        study.export(tmp_path / "report.html")
        return visit((tmp_path / "report.html").as_uri() + tab)

    return open_
