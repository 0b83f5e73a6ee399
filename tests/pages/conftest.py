"""Fixtures that show a page in Chromium.

Make a module's exports first: Prefect cannot start a flow while Playwright's event loop is running.
"""

import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser):
    """Opens a file offline, and afterwards checks that it asked for nothing else and raised no error."""
    page = browser.new_context(offline=True).new_page()
    trouble = []
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error.message))

    def opened(path):
        page.goto(path.as_uri())
        return page

    yield opened
    page.context.close()
    assert trouble == []
