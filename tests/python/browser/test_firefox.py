import shutil
import subprocess
from pathlib import Path

import pytest
from browsing import changed, pixels, run, write_mlp
from marionette_driver.marionette import Marionette


@pytest.fixture
def firefox(monkeypatch):
    if not (shutil.which("firefox-esr") and shutil.which("Xvfb")):
        pytest.skip("needs Firefox and Xvfb")
    # Without a display, Firefox has no WebGL.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            monkeypatch.setenv("DISPLAY", ":" + screen.stdout.readline().strip())
            browser = Marionette(bin=shutil.which("firefox-esr"), prefs={"webgl.force-enabled": True})
            browser.start_session()
            yield browser
            browser.quit(in_app=False)
        finally:
            screen.terminate()


def test_firefox_shows_searches_and_lays_out(firefox):
    def ask(expression):
        script = f"""const done = arguments[0];
          (async () => {{
            await opweave.ready;
            do await new Promise((go) => setTimeout(go, 200)); while (!opweave.state().atRest);
            return {expression};
          }})().then(done, (error) => done(String(error)));"""
        return firefox.execute_async_script(script, sandbox=None, script_timeout=90_000)

    run(write_mlp("mlp.json", 300), "--render", "page.html")
    firefox.navigate(Path("page.html").absolute().as_uri())
    assert ask("opweave.search('op:gelu')") == 300
    overview = pixels(firefox.screenshot(format="binary"))[60:, :600]
    assert changed(overview, overview[:1, :1]) > 3000
    firefox.actions.sequence("key", "keys").send_keys("0").perform()
    assert (
        ask("new TextDecoder().decode(await opweave.write('plain'))") == run("mlp.json", "-Tplain").decode()
    )
    assert changed(overview, pixels(firefox.screenshot(format="binary"))[60:, :600]) > 3000
