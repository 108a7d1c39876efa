import os
import subprocess
import sys
import tempfile

import pytest

# LiteLLM, which Trace and TextGrad import, would fetch a price list.
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
os.environ["JAX_PLATFORMS"] = "cpu"
# Importing TextGrad starts a log, by default in the working folder.
LOGS = tempfile.TemporaryDirectory()
os.environ["TEXTGRAD_LOG_DIR"] = LOGS.name


def pytest_unconfigure():
    LOGS.cleanup()


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def our_dot(tmp_path, monkeypatch):
    """Leaves nothing on PATH but opweave's links, so that no other `dot` can answer."""
    links = tmp_path / "links"
    subprocess.run([sys.executable, "-m", "opweave", "link-graphviz", links], check=True)
    monkeypatch.setenv("PATH", str(links))
