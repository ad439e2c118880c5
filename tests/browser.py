"""A headless Chromium for testing pages. Import the fixture: `from tests.browser import browser`."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest


@dataclass
class Visit:
    page: Any  # a Playwright page
    messages: list[str] = field(default_factory=list)  # console output, uncaught errors and dialogs
    fetched: list[str] = field(default_factory=list)  # every address asked for, the page's own aside


@pytest.fixture(scope="module")
def browser():
    """Open a file with the network off: browser(path, viewport=...) gives a `Visit`."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("there is no chromium on PATH")
    driver = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")

    with driver.sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )

        def visit(path, **context_options):
            address = Path(path).resolve().as_uri()
            page = chromium.new_context(offline=True, **context_options).new_page()
            seen = Visit(page)
            page.on("console", lambda message: seen.messages.append(message.text))
            page.on("pageerror", lambda error: seen.messages.append(str(error)))
            page.on("dialog", lambda dialog: (seen.messages.append(dialog.message), dialog.dismiss()))
            page.on("request", lambda request: request.url == address or seen.fetched.append(request.url))
            page.goto(address)
            return seen

        yield visit
        chromium.close()
