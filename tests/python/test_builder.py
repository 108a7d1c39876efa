import pytest
from support import looks, png_size, svg_texts

import opweave


def test_nodes_keep_their_record():
    graph = opweave.GraphBuilder()
    inner = graph.add_group("inner", parent=graph.add_group("outer"))
    split = graph.add_node("split", name="s")
    graph.add_node("add", [(split, 1), split], type="f32[2]", group=inner, attrs={"alpha": 0.5})
    assert opweave.draw(graph).nodes[1] == opweave.Node(
        op="add",
        name="",
        kind="op",
        type="f32[2]",
        operands=(0, 0),
        operand_results=(1, 0),
        attrs={"alpha": "0.5"},
        group=("outer", "inner"),
    )


def test_an_edge_may_close_a_cycle_after_a_drawing_was_made():
    graph = opweave.GraphBuilder()
    first = graph.add_node("a")
    second = graph.add_node("b", [first])
    before = opweave.draw(graph)
    graph.add_edge(second, first, attrs={"label": "again"})
    assert (before.info["edges"], opweave.draw(graph).info["edges"]) == (1, 2)
    assert "again" in svg_texts(opweave.draw(graph).to_svg())


@pytest.mark.parametrize(
    "wrong", [{"operands": [0]}, {"operands": [-1]}, {"operands": [2**40]}, {"group": 0}, {"kind": "blob"}]
)
def test_a_refused_node_is_not_added(wrong):
    graph = opweave.GraphBuilder()
    with pytest.raises(opweave.InputError):
        graph.add_node("a", **wrong)
    assert opweave.draw(graph).nodes == ()


def test_nesting_is_limited():
    graph, group = opweave.GraphBuilder(), None
    with pytest.raises(opweave.InputError, match="1,000"):
        for _ in range(2000):
            group = graph.add_group("g", parent=group)


@pytest.mark.parametrize("text", ["<b>&amp;</b>", r'"\N\l{a|b}', "é漢😀", "{name}"])
def test_text_stays_text(text):
    graph = opweave.GraphBuilder(text)
    graph.add_node(text, group=graph.add_group(text))
    drawing = opweave.draw(graph)
    assert svg_texts(drawing.to_svg()).count(text) == 2
    assert looks(opweave.draw(drawing.to_dot().encode()))[0]["lines"] == [text]


def test_text_that_xml_and_utf8_cannot_hold_is_still_drawn():
    graph = opweave.GraphBuilder()
    graph.add_node("a\0\x1b\ud800")
    assert svg_texts(opweave.draw(graph).to_svg())[0].endswith(r"\ud800")


def test_an_empty_graph_is_drawn():
    drawing = opweave.draw(opweave.GraphBuilder())
    assert drawing.positions.shape == (0, 2)
    assert svg_texts(drawing.to_svg()) == []
    assert png_size(drawing.to_bytes("png", size=(40, 30))) == (40, 30)
