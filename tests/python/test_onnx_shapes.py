"""Inferred types, against what ONNX Runtime computes."""

import io
import os
import re
import warnings

import numpy as np
import pytest

import opweave

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
onnx = pytest.importorskip("onnx")
runtime = pytest.importorskip("onnxruntime")
torch = pytest.importorskip("torch")

ELEMENTS = {"float32": "f32", "float64": "f64", "int64": "i64", "int32": "i32", "bool": "bool"}


class Segmenter(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.down = torch.nn.Conv2d(3, 8, 7, stride=2, padding=3)
        self.up = torch.nn.ConvTranspose2d(8, 8, 2, stride=2)
        self.lstm = torch.nn.LSTM(8, 5, batch_first=True, bidirectional=True)

    def forward(self, x):
        functions = torch.nn.functional
        y = functions.max_pool2d(self.down(functions.pad(x, (1, 2, 0, 1))), 3, 2, 1, ceil_mode=True)
        y = functions.interpolate(self.up(y), scale_factor=1.5)
        y = functions.interpolate(y, size=x.shape[2:], mode="bilinear")
        y = torch.cat(y.chunk(2, 1)[::-1], 1)
        y = functions.pixel_shuffle(y, 2)[:, :, 1:-1, ::2].repeat(1, 4, 1, 1)
        return self.lstm(y.flatten(2).transpose(1, 2))[0][:, -1]


class Decoder(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.places = torch.nn.Parameter(torch.zeros(1, 64, 12))
        self.qkv = torch.nn.Linear(12, 36)

    def forward(self, x):
        batch, length, _ = x.shape
        x = x + self.places[:, :length].expand(batch, -1, -1)
        q, k, v = (part.view(batch, length, 3, -1).transpose(1, 2) for part in self.qkv(x).split(12, -1))
        steps = torch.arange(length)
        scores = torch.einsum("bhqd,bhkd->bhqk", q, k).masked_fill(steps[None] > steps[:, None], -1e9)
        return (scores.softmax(-1) @ v).transpose(1, 2).reshape(-1, 12).topk(2).values


def exported(module, shape, axes):
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            (torch.ones(shape),),
            file,
            input_names=["x"],
            dynamic_axes={"x": axes},
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def types_at_run_time(model, shape):
    """Of each node's first result, by the node's name."""
    probed = onnx.load_from_string(model.SerializeToString())
    del probed.graph.output[:]
    probed.graph.output.extend(onnx.ValueInfoProto(name=node.output[0]) for node in model.graph.node)
    options = runtime.SessionOptions()
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = runtime.InferenceSession(probed.SerializeToString(), options, ["CPUExecutionProvider"])
    values = session.run(None, {"x": np.ones(shape, "float32")})
    return {
        node.name: (ELEMENTS[value.dtype.name], list(value.shape))
        for node, value in zip(model.graph.node, values, strict=True)
    }


def types_drawn(drawing, sizes):
    types = {}
    for node in drawing.nodes:
        if node.kind in ("op", "constant"):
            element, shape = re.match(r"\(?(\w+)(\[.*?\])", node.type).groups()
            types[node.name] = (element, eval(shape, dict(sizes)))
    return types


@pytest.mark.parametrize(
    ("module", "traced", "run", "axes"),
    [
        (Segmenter, (1, 3, 16, 16), (2, 3, 21, 30), {0: "batch", 2: "height", 3: "width"}),
        (Decoder, (2, 5, 12), (3, 7, 12), {0: "batch", 1: "length"}),
    ],
)
def test_every_op_has_the_type_that_the_runtime_gives_it(module, traced, run, axes):
    model = exported(module(), traced, axes)
    sizes = {name: run[axis] for axis, name in axes.items()}
    expected = types_at_run_time(model, run)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert types_drawn(opweave.draw(model, dim=sizes), {}) == expected
        assert types_drawn(opweave.draw(model), sizes) == expected
