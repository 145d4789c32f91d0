"""Fixtures that drive real Chromium. Import `browser` and `page` into a test module to use them."""

import shutil
import threading
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from relatum.web.guard import LOOPBACK, address, listen, server_for


@pytest.fixture(scope="module")
def browser():
    """The Chromium on PATH, or else the one that `playwright install chromium` fetched."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        if not path and not Path(playwright.chromium.executable_path).exists():
            pytest.skip("No Chromium: install your system's, or run `.venv/bin/playwright install chromium`.")
        with playwright.chromium.launch(executable_path=path) as chromium:
            yield chromium


@contextmanager
def watched_page(browser, **options):
    """A page that fails the test on a script error, a blocked resource or a request beyond this machine."""
    problems = []

    def is_remote(url):
        return urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname != LOOPBACK

    def refuse(route):
        problems.append(f"request to {route.request.url}")
        route.abort()

    with browser.new_context(**{"viewport": {"width": 1280, "height": 800}, "locale": "en-GB", **options}) as context:
        context.route(is_remote, refuse)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error.stack or error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        yield page
    assert not problems


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page


@contextmanager
def running(app):
    """Serve an ASGI application on a free loopback port, and give its address."""
    with listen(LOOPBACK, 0, None) as listener:
        server = server_for(app)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield address(listener)
        finally:
            server.should_exit = True
            thread.join()
