"""The HTML file, from file://, in Chromium."""

import base64
import json
import re
import subprocess
from pathlib import Path

import pytest
from browsing import ROOT, SHARED, changed, pixels, run, write_chain, write_graph, write_mlp


def page_of(source, *options):
    run(source, "--render", "page.html", *options)
    return Path("page.html")


def count_matches(source, query):
    rows = run(source, "--focus", query, "--radius=0", "-Tcsv").decode().splitlines()[1:]
    return sum(not row.endswith(",0") for row in rows)  # A junction covers no node.


@pytest.fixture
def mlp():
    return page_of(write_mlp("mlp.json", 40))


@pytest.fixture
def chain():
    return page_of(write_chain("chain.json", ["conv", "relu", "pool", "café"]))


def test_a_box_opens_and_back_closes_it(tab, mlp):
    start = tab.open(mlp)
    assert start["overview"] and start["nodes"] < 20 and start["sourceNodes"] == 282
    before = tab.picture()
    assert changed(before[60:, :780], before[60:61, :1]) > 3000
    tab.page.mouse.dblclick(*tab.centre_of("name:linear"))
    opened = tab.rest()
    assert opened["nodes"] > start["nodes"]
    assert changed(before[60:, :780], tab.picture()[60:, :780]) > 3000
    while tab.rest()["nodes"] != start["nodes"]:
        tab.page.go_back()
    tab.page.go_forward()
    tab.rest(f"state.nodes == {opened['nodes']}")
    assert [url for url in tab.requests if not url.startswith(("data:", "blob:"))] == [
        mlp.absolute().as_uri()
    ]


def test_a_click_selects_a_node_and_fills_the_inspector(tab, chain):
    tab.open(chain)
    place = tab.place_of("op:relu")
    around = {
        "x": place["x"] - 6,
        "y": place["y"] - 6,
        "width": place["width"] + 12,
        "height": place["height"] + 12,
    }
    node, panel = tab.picture(around), tab.picture()[:, 810:]
    tab.page.mouse.click(*tab.centre_of("op:relu"))
    tab.page.mouse.move(5, 400)
    assert tab.rest()["selection"] == "n1"
    assert changed(node, tab.picture(around)) > 100
    assert changed(panel, tab.picture()[:, 810:]) > 500


def test_a_typed_search_finds_and_marks(tab, chain):
    tab.open(chain)
    before = tab.picture()[60:, :780]
    tab.page.keyboard.type("/op:pool")
    assert (tab.rest()["search"], tab.rest()["matches"]) == ("op:pool", 1)
    assert changed(before, tab.picture()[60:, :780]) > 100
    assert tab.press("Enter")["selection"] == "n2"


def test_accents_are_composed(tab, chain):
    tab.open(chain)
    tab.page.keyboard.type("/caf")
    session = tab.page.context.new_cdp_session(tab.page)
    session.send("Input.imeSetComposition", {"text": "´", "selectionStart": 1, "selectionEnd": 1})
    session.send("Input.insertText", {"text": "é"})
    assert (tab.rest()["search"], tab.rest()["matches"]) == ("café", 1)


def test_a_name_is_copied_and_pasted(tab, chain):
    tab.open(chain)
    tab.page.mouse.click(*tab.centre_of("op:pool"))
    tab.rest()
    tab.press("Control+c")
    tab.press("/")
    assert tab.press("Control+v")["search"] == "n2"


def test_the_url_restores_the_view(tab, new_tab, mlp):
    tab.open(mlp)
    tab.page.keyboard.type("/name:act7")
    tab.press("Enter")
    tab.page.mouse.move(300, 300)
    tab.page.mouse.wheel(0, -200)
    left = tab.rest()
    assert left["selection"] == "act7"
    tab.rest("location.hash.includes('at=')")
    again = new_tab().open(tab.page.url)
    assert (again["selection"], again["search"]) == ("act7", "name:act7")
    for key in ("nodes", "zoom", "x", "y"):
        assert again[key] == pytest.approx(left[key], rel=1e-3, abs=1e-3)


@pytest.mark.parametrize(
    "fragment", ["at=1_nan_1", "hide=(", "node=99999&opened=7_7_7&stack=0_-9", "style=/etc/passwd"]
)
def test_a_bad_url_leaves_the_graph_open(tab, chain, fragment):
    assert tab.open(f"{chain.absolute().as_uri()}#{fragment}")["nodes"] == 4


def test_the_wheel_and_two_fingers_zoom(new_tab, chain):
    tab = new_tab(has_touch=True)
    zoom = tab.open(chain)["zoom"]
    tab.page.mouse.move(400, 400)
    tab.page.mouse.wheel(0, -100)
    assert tab.rest()["zoom"] == pytest.approx(zoom * 1.25)
    session = tab.page.context.new_cdp_session(tab.page)
    for kind, half in [("touchStart", 50), ("touchMove", 75), ("touchMove", 100)]:
        fingers = [{"id": i, "x": 400 + side * half, "y": 400} for i, side in enumerate((-1, 1))]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert tab.rest()["zoom"] == pytest.approx(zoom * 2.5, rel=0.01)
    tab.press("f")
    tab.page.touchscreen.tap(*tab.centre_of("op:relu"))
    assert tab.rest()["selection"] == "n1"


def test_it_follows_the_screen_and_the_theme(new_tab, chain):
    tab = new_tab(device_scale_factor=2, color_scheme="dark")
    tab.open(chain)
    assert tab.page.evaluate("document.querySelector('canvas').width") == 2400
    assert tab.picture().mean() < 70
    tab.page.mouse.click(*tab.centre_of("op:relu"))
    assert tab.rest()["selection"] == "n1"
    tab.page.emulate_media(color_scheme="light")
    tab.rest("!state.dark")
    assert tab.picture().mean() > 200


@pytest.mark.parametrize(
    "query", ["op:matmul", "gelu or kind:parameter", "upstream(name:act3)", "flops > 1k", "nothing"]
)
def test_search_counts_as_the_command_line_does(tab, mlp, query):
    tab.open(mlp)
    expected = 0 if query == "nothing" else count_matches("mlp.json", query)
    assert tab.page.evaluate("(query) => opweave.search(query)", query) == expected


@pytest.mark.parametrize(
    ("blocks", "key", "layout"),
    [(20, "7", "layered"), (20, "8", "force"), (300, "9", "hybrid"), (300, "7", "layered")],
)
def test_a_dropped_model_has_the_native_layout(tab, blocks, key, layout):
    model = write_mlp("mlp.json", blocks)
    run("--render", "index.html")
    tab.open(Path("index.html"))
    tab.drop(model)
    if tab.rest("state.nodes")["overview"]:
        assert tab.written("plain") == run(model, "--overview", "-Tplain").decode()
        tab.press("0")
    tab.press(key)
    assert tab.written("plain") == run(model, "--layout", layout, "-Tplain").decode()


def test_a_huge_dropped_model_is_laid_out(tab, chain):
    tab.open(chain)
    tab.drop(write_mlp("huge.json", 40_000))
    tab.rest("state.overview")
    assert tab.press("0")["nodes"] == 280_002


def test_every_format_is_read_as_natively(tab):
    run("--render", "index.html")
    samples = sorted((ROOT / "tests/importers/samples").iterdir())
    assert len(samples) > 10
    for sample in samples:
        # Onto an open graph, a table would be dropped as its data.
        if sample == samples[0] or sample.suffix in (".csv", ".tsv"):
            tab.page.goto("about:blank")
            tab.open(Path("index.html"))
        tab.drop(sample)
        tab.rest(f"state.file?.startsWith({json.dumps(sample.name)})")
        assert tab.written("graph-json") == run("-q", sample, "-Tgraph-json").decode(), sample.name


def test_text_is_as_wide_as_natively(tab, chain):
    tab.open(chain)
    Path("text.dot").write_text(
        'digraph { "AV 11 fi To" -> b -> c; b [fontname=monospace]; c [fontname="Helvetica-Bold"] }'
    )
    # Through a pipe, zstd does not state the size.
    Path("text.dot.zst").write_bytes(subprocess.check_output(["zstd"], input=Path("text.dot").read_bytes()))
    tab.drop("text.dot.zst")
    tab.rest("state.nodes == 3")
    assert tab.written("plain") == run("text.dot", "-Tplain").decode()


def test_a_bad_file_is_named_and_the_graph_stays(tab, chain):
    tab.open(chain)
    Path("bad.dot").write_text("digraph { a -> }")
    tab.drop("bad.dot")
    state = tab.rest("state.notices.length")
    assert state["notices"][0].startswith("bad.dot:1:") and state["nodes"] == 4


def test_dropped_files_make_a_timeline_and_data_and_a_style_apply(tab, chain):
    tab.open(chain)
    tab.drop(write_chain("2.json", ["conv", "relu"]), write_chain("10.json", ["conv", "tanh", "relu"]))
    assert tab.rest("state.passes == 2")["nodes"] == 2
    assert tab.press("]")["matches"] >= 1
    Path("loss.csv").write_text("name,loss\nn1,0.5\n")
    tab.drop("loss.csv")
    tab.page.wait_for_timeout(300)
    tab.rest()
    assert tab.page.evaluate("opweave.search('loss > 0.4')") == 1
    before = tab.picture()
    Path("red.toml").write_text('[[rule]]\nmatch = "op:conv"\nfill = "#ff0000"\n')
    tab.drop("red.toml")
    tab.page.wait_for_timeout(300)
    tab.rest()
    reds = [int((picture == (255, 0, 0)).all(axis=2).sum()) for picture in (before, tab.picture())]
    assert reds[0] == 0 and reds[1] > 500


def export(tab, name):
    tab.press("Control+e")
    tab.press("Control+a")
    tab.page.keyboard.type(name)
    with tab.page.expect_download() as download:
        tab.press("Enter")
    assert download.value.suggested_filename == name
    download.value.save_as(name)
    return Path(name)


def test_exports_are_downloaded(tab, new_tab, mlp):
    nodes = tab.open(mlp)["nodes"]
    picture = pixels(export(tab, "a.png").read_bytes())
    assert changed(picture, picture[:1, :1]) > 3000
    assert "MLP" in export(tab, "a.svg").read_text()
    assert export(tab, "a.pdf").read_bytes().startswith(b"%PDF")
    assert json.loads(run(export(tab, "a.opw"), "--expand", "--info"))["nodes"] == 282
    assert new_tab().open(export(tab, "a.html"))["nodes"] == nodes


def test_markup_in_a_graph_stays_text(tab):
    evil = "</script><img src=x onerror=window.hacked=1><!--<script>"
    source = write_graph(
        "<img onerror=hacked=1 src=x>.json", [{"op": evil, "name": evil, "attrs": {evil: evil}}]
    )
    tab.open(page_of(source))
    tab.page.mouse.click(*tab.centre_of("degree < 9"))
    assert tab.rest()["selection"] == evil
    assert tab.page.evaluate("[window.hacked, document.images.length]") == [None, 0]
    assert tab.page.title() == f"{source.name} - opweave"


def test_the_policy_stops_scripts_that_are_not_its_own(new_tab, chain):
    tab = new_tab()
    chain.write_text(chain.read_text().rstrip() + "<script>window.hacked = 1</script>")
    tab.open(chain)
    assert tab.page.evaluate("window.hacked") is None
    assert "Content Security Policy" in tab.errors[0]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("HTMLCanvasElement.prototype.getContext = () => null", "no WebGL2"),
        (
            "WebAssembly.instantiate = async () => { throw new RangeError('Out of memory: wasm') }",
            "out of memory",
        ),
    ],
)
def test_a_page_that_cannot_run_says_why(tab, chain, fault, words):
    tab.page.add_init_script(fault)
    tab.page.goto(chain.absolute().as_uri())
    assert tab.page.evaluate("opweave.ready.then(() => 'kept', () => 'broken')") == "broken"
    assert words in tab.page.inner_text("body")


def test_a_graph_that_outgrows_the_memory_says_so(tab, chain):
    tab.open(chain)
    tab.page.evaluate("() => { WebAssembly.Memory.prototype.grow = () => { throw new RangeError() } }")
    tab.drop(write_mlp("large.json", 60_000))
    assert "memory" in tab.rest("state.notices.length")["notices"][0]
    assert tab.rest()["nodes"] == 4


def held_graph(page):
    Path("held.opw").write_bytes(base64.b64decode(re.search(r'id="graph">([^<]*)<', page.read_text())[1]))
    return run("held.opw", "--expand", "-Tgraph-json").decode()


def test_weights_are_left_out_and_shapes_and_scalars_stay():
    Path("model.mlir").write_text("""func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
      %w = stablehlo.constant dense<[0.123456, 0.654321]> : tensor<2xf32>
      %half = stablehlo.constant dense<0.515625> : tensor<2xf32>
      %axes = stablehlo.constant dense<[4711, 7]> : tensor<2xi64>
      %0 = stablehlo.multiply %x, %w : tensor<2xf32>
      %1 = stablehlo.add %0, %half : tensor<2xf32>
      return %1 : tensor<2xf32>
    }""")
    assert "0.123456" in run("model.mlir", "-Tgraph-json").decode()
    held = held_graph(page_of("model.mlir"))
    assert "0.123456" not in held and "0.515625" in held and "4711" in held


def test_drawn_only_leaves_out_what_is_folded(mlp):
    assert "act7" in held_graph(mlp)
    assert "act7" not in held_graph(page_of("mlp.json", "--overview", "--drawn-only"))


@pytest.mark.parametrize(
    ("name", "megabytes"), [("medium/bert_torchscript.onnx", 4), ("large/lstm3000_grad.jaxpr.zst", 12)]
)
def test_real_models_stay_small(tab, name, megabytes):
    source = SHARED / "corpus" / name
    if not source.exists():
        pytest.skip("needs ../shared/corpus")
    page = page_of(source)
    assert page.stat().st_size <= megabytes * 1e6
    assert tab.open(page)["sourceNodes"] == json.loads(run(source, "--info"))["nodes"]
    query = "class:linear or downstream(op:tanh, 1)"
    assert tab.page.evaluate("(query) => opweave.search(query)", query) == count_matches(source, query) > 0
