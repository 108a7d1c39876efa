"""Files as NetworkX, ONNX and PyTorch write them."""

import json
from pathlib import Path

import networkx as nx
import pytest
from support import named_edges

import opweave

WRITERS = {
    "graphml": nx.write_graphml,
    "gml": nx.write_gml,
    "edges": nx.write_edgelist,
    "weighted": nx.write_weighted_edgelist,
    "json": lambda graph, path: Path(path).write_text(json.dumps(nx.node_link_data(graph))),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("prefix", ["", "é&"])
def test_a_file_of_networkx_gives_its_graph(writer, prefix):
    graph = nx.MultiDiGraph()
    for tail, head in [*nx.gnm_random_graph(30, 80, seed=1, directed=True).edges, (0, 1), (0, 1), (2, 2)]:
        graph.add_edge(f"{prefix}{tail}", f"{prefix}{head}", weight=0.5)
    WRITERS[writer](graph, "graph")
    assert named_edges(opweave.draw(Path("graph"))) == sorted(graph.edges())


@pytest.mark.parametrize("form", ["textproto", "onnxtxt"])
def test_onnx_as_text_gives_the_graph_of_the_binary_file(form):
    onnx = pytest.importorskip("onnx")
    sample = Path(__file__).parents[1] / "importers" / "samples" / "gate.onnxtxt"
    model = onnx.parser.parse_model(sample.read_text())
    text = onnx.serialization.registry.get(form).serialize_proto(model)
    assert opweave.draw(text).nodes == opweave.draw(model).nodes == opweave.draw(sample).nodes


@pytest.mark.filterwarnings("ignore")
def test_what_pytorch_saves_without_a_graph_is_refused_by_name():
    torch = pytest.importorskip("torch")
    model = torch.nn.Linear(2, 2)
    torch.jit.trace(model, torch.ones(2)).save("script.pt")
    torch.save(model.state_dict(), "weights.pt")
    for path, name in {"script.pt": "TorchScript", "weights.pt": "weights alone"}.items():
        with pytest.raises(opweave.InputError, match=f"{name}.*torch.export.save"):
            opweave.draw(Path(path))
