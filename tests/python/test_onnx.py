import numpy as np
import pytest
from support import assert_same_graph, labelled

import opweave

onnx = pytest.importorskip("onnx")


@pytest.fixture
def model():
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["" : 20]>
        gate (float[2,64] x) => (float[2,32] y) {
            both = MatMul(x, w)
            a, b = Split<axis = 1, num_outputs = 2>(both)
            open = Sigmoid(a)
            y = Mul(open, b)
        }
    """)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((64, 64), "float32"), "w"))
    return onnx.shape_inference.infer_shapes(model)


def test_the_graph_is_the_protos(model):
    graph = model.graph
    labels = {"x": "input", "w": "parameter", "y": "output"}
    labels |= {index: node.op_type for index, node in enumerate(graph.node)}
    maker = {value: index for index, node in enumerate(graph.node) for value in node.output}
    pairs = [
        (maker.get(value, value), index) for index, node in enumerate(graph.node) for value in node.input
    ]
    expected = labelled(labels, [*pairs, (maker["y"], "y")])
    assert_same_graph(opweave.draw(model), lambda node: node.op if node.kind == "op" else node.kind, expected)


def test_a_model_is_drawn_as_its_file_and_keeps_its_weights(model):
    before = model.SerializeToString()
    assert opweave.onnx.graph(model).nodes == opweave.draw(before).nodes
    assert model.SerializeToString() == before
    with pytest.raises(TypeError, match="ModelProto"):
        opweave.draw(model.graph)
