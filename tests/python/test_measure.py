"""Times and values from real runs."""

import csv
import gc
import io
import json
import os

import pytest

import opweave

# How much time a run spends outside its ops varies.
pytestmark = pytest.mark.filterwarnings("ignore:.*could not be placed")

FIRST_NAN = {"focus": "first(nan_count > 0)", "radius": 0}


def rows(drawing):
    return list(csv.DictReader(io.StringIO(drawing.to_bytes("csv").decode("utf-8-sig"))))


def slowest(drawing):
    timed = [row for row in rows(drawing) if row["time"]]
    return max(timed, key=lambda row: float(row["time"]))


def placed_share(drawing):
    return drawing.info["profile"]["matched_us"] / drawing.info["profile"]["total_us"]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def jax():
    return pytest.importorskip("jax")


def twelve_layers(torch, floor_of_seventh):
    class Layer(torch.nn.Module):
        def __init__(self, floor):
            super().__init__()
            self.linear, self.norm, self.floor = torch.nn.Linear(8, 8), torch.nn.BatchNorm1d(8), floor

        def forward(self, x):
            return torch.log(self.norm(self.linear(x)).abs() + self.floor)

    return torch.nn.Sequential(*(Layer(floor_of_seventh if at == 7 else 1.0) for at in range(12)))


def test_finds_a_nan_in_the_seventh_layer_of_pytorch(torch):
    model = twelve_layers(torch, -1.0)
    drawing = opweave.record_values(model, torch.randn(16, 8))
    (node,) = opweave.draw(drawing, **FIRST_NAN).nodes
    assert (node.op, node.group[0]) == ("aten.log.default", "7")
    assert model[0].norm.num_batches_tracked == 0


def test_records_the_extremes_and_counts_of_pytorch(torch):
    x = torch.tensor([0.0, -1.0, -2.0, 1.0, torch.e], dtype=torch.float64)
    found = {row["name"]: row for row in rows(opweave.record_values(lambda x: x.log().bfloat16(), x))}
    fields = ("value_min", "value_max", "nan_count", "inf_count")
    assert [float(found["log"][field]) for field in fields] == [0, 1, 2, 1]
    assert [float(found["to"][field]) for field in fields] == [0, 1, 2, 1]


def test_looks_into_a_branch_of_pytorch(torch):
    def model(x):
        return torch.cond(x.abs().sqrt().sum() > 0, lambda x: x.sqrt() + 1, lambda x: x.sqrt() - 1, (x,))

    (node,) = opweave.record_values(model, -torch.ones(3), **FIRST_NAN).nodes
    assert node.op == "aten.sqrt.default" and node.group


@pytest.mark.parametrize("backward", [False, True])
def test_profiles_pytorch(torch, backward):
    linear = torch.nn.Linear
    model = torch.nn.Sequential(
        linear(8, 1024), torch.nn.BatchNorm1d(1024), linear(1024, 1024), linear(1024, 8)
    )
    drawing = opweave.profile(model, torch.randn(256, 8), runs=2, backward=backward)
    assert drawing.info["profile"]["runs"] == 2
    assert all(row["time"] for row in rows(drawing) if row["op"] == "aten.linear.default")
    assert ("backward_us" in rows(drawing)[0]) == backward
    assert model[1].num_batches_tracked == 0 and model[0].weight.grad is None


def test_profiles_what_pytorch_cannot_export(torch):
    class Model(torch.nn.Linear):
        def forward(self, x):
            return super().forward(x).relu() if x.sum() > 0 else x

    with pytest.warns(opweave.OpweaveWarning):
        drawing = opweave.profile(Model(64, 64), torch.ones(64, 64))
    assert all(row["time"] for row in rows(drawing) if "relu" in row["op"] or "addmm" in row["op"])
    assert drawing.info["profile"]["runs"] == 3


def test_places_an_eager_trace_of_pytorch(torch, tmp_path):
    model, x = twelve_layers(torch, 1.0), torch.randn(16, 8)
    with torch.profiler.profile(record_shapes=True) as profiler:
        for _ in range(2):
            model(x)
    profiler.export_chrome_trace(str(tmp_path / "trace.json"))
    drawing = opweave.draw(model, x, profile=tmp_path / "trace.json", profile_run=2)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    logs = sorted((event for event in events if event["name"] == "aten::log"), key=lambda event: event["ts"])
    ours = [float(row["time"]) for row in rows(drawing) if row["op"] == "aten.log.default"]
    assert ours == pytest.approx([event["dur"] for event in logs[12:]], abs=0.01)
    with pytest.raises(opweave.InputError, match="another model"):
        opweave.draw(torch.nn.Linear(3, 5), torch.ones(2, 3), profile=tmp_path / "trace.json")


def test_places_a_fused_layer_of_pytorch_by_its_products(torch, tmp_path):
    def encoder(width):
        return torch.nn.TransformerEncoderLayer(32, 4, width, batch_first=True).eval()

    model, x, trace = encoder(64), torch.randn(2, 8, 32), tmp_path / "trace.json"
    with torch.no_grad(), torch.profiler.profile(record_shapes=True) as profiler:
        model(x)
    profiler.export_chrome_trace(str(trace))
    assert "_transformer_encoder_layer_fwd" in trace.read_text()
    times = [row["time"] for row in rows(opweave.draw(model, x, profile=trace)) if row["class"] == "linear"]
    assert len(times) == 5 and all(times)
    with pytest.raises(opweave.InputError, match="another model"):
        opweave.draw(encoder(48), x, profile=trace)


def test_finds_a_nan_in_the_seventh_layer_of_jax(jax):
    layer = jax.jit(lambda x, floor: jax.numpy.log(jax.nn.relu(x) + floor))

    def model(x):
        for at in range(12):
            with jax.named_scope(f"layer{at}"):
                x = 2 * layer(x, -9.0 if at == 7 else 2.0)
        return x

    (node,) = opweave.record_values(model, jax.numpy.ones(4), **FIRST_NAN).nodes
    assert (node.op, node.group[0]) == ("log", "layer7")


def test_names_the_trip_of_a_loop_that_made_a_nan(jax):
    def model(x, floors):
        key = jax.random.key(0)
        x = jax.lax.fori_loop(0, x.argmax(), lambda _, x: x + 1, x + jax.random.uniform(key, x.shape))
        x, sums = jax.lax.scan(lambda x, floor: (jax.numpy.log(x * x + floor), x.sum()), x, floors)
        return jax.lax.cond(sums[0] > 0, jax.numpy.sqrt, jax.numpy.exp, x)

    drawing = opweave.record_values(model, jax.numpy.arange(4.0), jax.numpy.ones(12).at[7].set(-99))
    (node,) = opweave.draw(drawing, **FIRST_NAN).nodes
    assert node.op == "log"
    assert {(row["op"], row["nan_trip"]) for row in rows(drawing) if row["nan_trip"]} == {("scan", "7")}


def test_profiles_jax_and_removes_the_trace(jax):
    if jax.__version_info__ < (0, 7):
        pytest.skip("this JAX times no single ops on a CPU")

    def model(x, scale, power):
        return jax.numpy.sort(x @ x) ** power * scale

    drawing = opweave.profile(model, jax.numpy.ones((256, 256)), 2.0, 3, static_argnums=2)
    assert drawing.info["profile"]["runs"] == 3 and placed_share(drawing) > 0.99
    assert slowest(drawing)["op"] in ("sort", "dot", "fusion")
    assert ">time" in drawing.to_svg()
    path = os.fspath(drawing._options["profile"])
    del drawing
    gc.collect()
    assert not os.path.exists(path)


def test_refuses_what_it_cannot_run():
    with pytest.raises(TypeError, match="PyTorch module or a JAX function"):
        opweave.profile("model.onnx")
    with pytest.raises(opweave.UsageError, match="data is what this call measures"):
        opweave.record_values(abs, 1.0, data={"a": 1})
