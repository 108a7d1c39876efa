import json

import pytest
from support import DEEP, assert_same_graph, edges, labelled, looks

import opweave

tg = pytest.importorskip("textgrad")


def variable(value, role="part", **options):
    return tg.Variable(value, role_description=role, **options)


def test_the_graph_is_that_of_generate_graph():
    shared = variable("shared")
    parts = [tg.sum([shared, variable("left")]), shared + variable("right", requires_grad=False)]
    result = tg.sum(parts)
    theirs = opweave.draw(result.generate_graph())
    value_at, waiting = {}, [result]
    for found in waiting:
        value_at[str(id(found))] = found.value
        waiting += found.predecessors
    expected = labelled({i: value_at[node.name] for i, node in enumerate(theirs.nodes)}, edges(theirs))
    assert_same_graph(opweave.draw(result), lambda node: node.attrs["value"], expected)


def test_the_look():
    result = tg.sum([variable("1 < 2 &amp; <b>", "fact")])
    result.set_role_description("all")
    result.gradients.add(variable("word " * 20))
    drawing = opweave.textgrad.generate_graph(result, print_gradients=True)
    leaf, root = looks(drawing)
    assert leaf["lines"] == ["Role:", "fact", "Value:", "1 < 2 &amp; <b>"]
    assert root["lines"][4:7] == ["Grad Fn:", "Sum.backward", "Gradients:"]
    assert [len(line.split()) for line in root["lines"][7:]] == [8, 8, 4]
    heading = leaf["_ldraw_"][: [step["op"] for step in leaf["_ldraw_"]].index("T")]
    assert {"op": "t", "fontchar": 1} in heading and heading[-1]["color"] == "#00008b"
    assert json.loads(drawing.to_bytes("json"))["bgcolor"] == "#d3d3d3"
    assert drawing.positions[0, 1] > drawing.positions[1, 1]
    assert "Gradients:" not in looks(opweave.draw(result))[1]["lines"]


def test_a_page_of_text_is_cut_in_the_label_and_whole_in_the_node():
    page = "x" * 500 + " a < b & c\n" * 1000
    drawing = opweave.draw(variable(page))
    lines = looks(drawing)[0]["lines"]
    assert max(map(len, lines)) <= 40 and len(lines) < 40
    assert drawing.nodes[0].attrs["value"] == page


def test_an_image_is_described():
    image = variable(b"\x89PNG", requires_grad=False)
    assert "image of 4 bytes" in opweave.draw(image).nodes[0].attrs["value"]


def test_the_order_does_not_follow_addresses():
    def build():
        twins = [variable("same", predecessors=[variable(str(index))]) for index in range(6)]
        return variable("all", predecessors=twins)

    roots = [build() for _ in range(8)]
    assert len({opweave.draw(root).to_bytes("graph-json") for root in roots}) == 1


def test_a_deep_chain():
    last = variable("start")
    for _ in range(DEEP):
        last = variable("step", predecessors=[last])
    assert opweave.draw(last).info["edges"] == DEEP
