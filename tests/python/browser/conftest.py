import shutil
import subprocess

import pytest

pytest.importorskip("playwright")

from browsing import CHROMIUM_FLAGS, Tab, program  # noqa: E402
from playwright.sync_api import sync_playwright  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def has_page():
    made = subprocess.run([program(), "-Thtml"], capture_output=True)
    if b"no browser viewer" in made.stderr:
        pytest.skip("this build has no browser viewer; run ./dev web first")


@pytest.fixture(scope="module")
def chromium():
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)


@pytest.fixture
def new_tab(chromium):
    contexts = []

    def new(**settings):
        contexts.append(chromium.new_context(**{"viewport": {"width": 1200, "height": 800}, **settings}))
        return Tab(contexts[-1].new_page())

    yield new
    for context in contexts:
        context.close()


@pytest.fixture
def tab(new_tab):
    tab = new_tab()
    yield tab
    assert tab.errors == []
