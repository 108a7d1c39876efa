import pytest
from support import DEEP, looks, named_edges

import opweave

trace = pytest.importorskip("opto.trace")
operators = pytest.importorskip("opto.trace.operators")


@trace.bundle(traceable_code=True)
def affine(x, y):
    """Doubles y and adds x."""
    return x + y * 2


def program():
    """Two of its nodes are equal in value, and two are identities."""
    a, b = trace.node(1, name="a", trainable=True), trace.node(1, name="b")
    return operators.identity((a + b).clone()) * a - b


def contents(drawing):
    """Trace's pictures name nodes without the colon, and may repeat an edge."""
    names = {node.name.replace(":", "") for node in drawing.nodes}
    return names, {(tail.replace(":", ""), head.replace(":", "")) for tail, head in named_edges(drawing)}


@pytest.mark.parametrize("simple", [True, False])
@pytest.mark.parametrize("reverse", [True, False])
def test_the_graph_is_that_of_backward(simple, reverse):
    result = program()
    ours = opweave.trace.visualize(result, simple, reverse)
    # This fails on a graph that has been propagated through.
    theirs = result.backward(visualize=True, simple_visualization=simple, reverse_plot=reverse)
    assert contents(ours) == contents(opweave.draw(theirs))
    assert len(ours.nodes) == (5 if simple else 7)


def test_a_trace_graph_is_drawn_as_it_draws_itself():
    x = trace.node(1, name="x", trainable=True)
    ((x + 2) * (trace.node(3) - 4)).backward("too low")
    [[feedback]] = x.feedback.values()
    assert contents(opweave.draw(feedback)) == contents(opweave.draw(feedback.visualize()))


def test_the_look():
    text = trace.node("<b>" + "x" * 50, name="text", trainable=True, description="A long description.")
    with pytest.raises(trace.ExecutionError) as caught:
        text + 1
    drawing = opweave.trace.visualize(caught.value.exception_node, print_limit=18)
    parameter, other, error = looks(drawing)
    assert parameter["lines"] == [text.name, "[ParameterNode] A ...", "<b>" + "x" * 15 + "..."]
    assert [parameter[key] for key in ("shape", "fillcolor", "color")] == ["box", "#ffe5e5", "#ff7e79"]
    assert [other[key] for key in ("fillcolor", "color")] == ["#deebf6", "#5c9bd5"]
    assert error["fillcolor"] == "#ff3030"
    assert drawing.nodes[0].attrs["data"] == text.data


def test_addresses_are_left_out_of_objects_but_not_of_text():
    for data, shown in ((object(), "<object object>"), ("fault at 0x10", "fault at 0x10")):
        assert opweave.draw(trace.node(data)).nodes[0].attrs["data"] == shown


def test_a_lone_root():
    root = trace.node(1, name="alone")
    assert [node.name for node in opweave.draw(root).nodes] == [root.name]


def test_the_graph_inside_a_message_node_is_a_group():
    x, y = trace.node(1, name="v"), trace.node(5, name="v")
    first = affine(y, x)
    second = affine(first, first)
    assert named_edges(opweave.draw(first)) == sorted([(x.name, first.name), (y.name, first.name)])
    nodes = opweave.trace.visualize(second, expand=True).nodes
    inner = {node.name for node in nodes if node.group == (second.name,)}
    assert inner == {node.name for _, node in trace.propagators.TraceGraph.expand(second)} | {second.name}
    copies = [node for node in nodes if node.kind == "value"]
    fed_by = [(node.attrs["data"], nodes[node.operands[0]].name) for node in copies]
    assert sorted(fed_by) == [("1", x.name), ("5", y.name), ("7", first.name), ("7", first.name)]


def test_a_deep_chain():
    node = trace.node(0)
    for _ in range(DEEP):
        node = -node
    assert opweave.draw(node).info["edges"] == DEEP
