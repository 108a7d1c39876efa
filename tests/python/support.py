"""Reading drawings back, and comparing graphs whose nodes have different names."""

import json
import struct
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
ATTENTION = EXAMPLES / "attention.jaxpr"
# Well past Python's recursion limit.
DEEP = 3000


def edges(drawing):
    return [(tail, head) for head, node in enumerate(drawing.nodes) for tail in node.operands]


def named_edges(drawing):
    return sorted((drawing.nodes[tail].name, drawing.nodes[head].name) for tail, head in edges(drawing))


def labelled(labels, pairs):
    """`labels` maps every node to its label."""
    graph = nx.MultiDiGraph(list(pairs))
    assert set(graph) <= set(labels)
    graph.add_nodes_from((node, {"label": label}) for node, label in labels.items())
    return graph


def assert_same_graph(drawing, label_of, expected):
    """The drawing is isomorphic to the labelled graph `expected`."""
    ours = labelled(dict(enumerate(map(label_of, drawing.nodes))), edges(drawing))

    def census(graph):
        label = graph.nodes(data="label")
        return sorted(dict(label).values()), sorted(
            (label[tail], label[head]) for tail, head in graph.edges()
        )

    assert census(ours) == census(expected)
    assert nx.is_isomorphic(ours, expected, node_match=lambda a, b: a["label"] == b["label"])


def looks(drawing):
    """The Graphviz attributes of each of `drawing.nodes`, with `lines`: the text that is painted."""
    graph = json.loads(drawing.to_bytes("json"))
    nodes = graph["objects"][graph["_subgraph_cnt"] :]
    for node in nodes:
        node["lines"] = [step["text"] for step in node.get("_ldraw_", []) if step["op"] == "T"]
    return nodes


def svg_texts(svg):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def png_size(png):
    assert png.startswith(b"\x89PNG\r\n\x1a\n")
    return struct.unpack(">II", png[16:24])
