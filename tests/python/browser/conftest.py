import shutil
import subprocess

import pytest


def pytest_pycollect_makemodule():
    """A skip while this file is imported would be an error where its folder is named on the command line."""
    pytest.importorskip("playwright")


@pytest.fixture(scope="session", autouse=True)
def has_page():
    from browsing import program

    made = subprocess.run([program(), "-Thtml"], capture_output=True)
    if b"no browser viewer" in made.stderr:
        pytest.skip("this build has no browser viewer; run ./dev web first")


@pytest.fixture(scope="module")
def chromium():
    from browsing import CHROMIUM_FLAGS
    from playwright.sync_api import sync_playwright

    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)


@pytest.fixture
def new_tab(chromium):
    from browsing import Tab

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
