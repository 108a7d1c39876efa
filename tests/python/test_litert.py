"""Models that LiteRT's own schema writes, against its interpreter."""

import numpy as np
import pytest

import opweave

schema = pytest.importorskip("ai_edge_litert.schema_py_generated")
interpreter = pytest.importorskip("ai_edge_litert.interpreter")
flatbuffers = pytest.importorskip("flatbuffers")

ELEMENTS = {"float32": "f32", "int32": "i32", "bool": "bool"}


def made(kind, **fields):
    record = getattr(schema, kind + "T")()
    for name, value in fields.items():
        setattr(record, name, value)
    return record


class Writer:
    def __init__(self):
        self.model = made("Model", version=3, operatorCodes=[], subgraphs=[], buffers=[made("Buffer")])

    def begin(self, name):
        self.graph = made("SubGraph", name=name, tensors=[], operators=[], inputs=[], outputs=[])
        self.model.subgraphs.append(self.graph)

    def tensor(self, name, shape, element="float32", data=None):
        tensor = made("Tensor", name=name, shape=shape, type=getattr(schema.TensorType, element.upper()))
        if data is not None:
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(
                made("Buffer", data=np.full(shape, data, element).ravel().view("uint8"))
            )
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def op(self, name, inputs, result, options=None):
        code = getattr(schema.BuiltinOperator, name)
        self.model.operatorCodes.append(
            made("OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127))
        )
        op = made("Operator", opcodeIndex=len(self.model.operatorCodes) - 1, inputs=inputs, outputs=[result])
        kind = type(options).__name__[:-1]
        if hasattr(schema.BuiltinOptions, kind):
            op.builtinOptionsType, op.builtinOptions = getattr(schema.BuiltinOptions, kind), options
        elif options:
            op.builtinOptions2Type, op.builtinOptions2 = getattr(schema.BuiltinOptions2, kind), options
        self.graph.operators.append(op)
        return result

    def content(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def branching():
    """Also the source of tests/importers/fixtures/branch.tflite."""
    out = Writer()
    out.begin("main")
    x, flag = out.graph.inputs = [out.tensor("x", [1, 8, 8, 1]), out.tensor("flag", [1], "bool")]
    weights = [out.tensor("kernel", [2, 3, 3, 1], data=1), out.tensor("bias", [2], data=0)]
    options = made("Conv2DOptions", strideW=2, strideH=2, fusedActivationFunction=3)
    y = out.op("CONV_2D", [x, *weights], out.tensor("net/conv/out", [1, 4, 4, 2]), options)
    y = out.op("RESHAPE", [y, out.tensor("shape", [2], "int32", [1, 32])], out.tensor("net/flat", [1, 32]))
    options = made("IfOptions", thenSubgraphIndex=1, elseSubgraphIndex=2)
    out.graph.outputs = [out.op("IF", [flag, y], out.tensor("y", [1, 32]), options)]
    for name in ("GELU", "TANH"):
        out.begin(name)
        out.graph.inputs = [out.tensor("argument", [1, 32])]
        out.graph.outputs = [out.op(name, [0], out.tensor(name.lower(), [1, 32]))]
    return out.content()


def test_ops_edges_and_types_are_the_interpreters():
    content = branching()
    runner = interpreter.Interpreter(
        model_content=content,
        experimental_op_resolver_type=interpreter.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    )
    runner.allocate_tensors()
    tensors = {tensor["index"]: tensor for tensor in runner.get_tensor_details()}
    drawing = opweave.draw(content)
    nodes = {node.name: node for node in drawing.nodes if node.kind != "output"}
    ops = runner._get_ops_details()
    assert drawing.info["ops_top_level"] == len(ops)
    for op in ops:
        result = tensors[op["outputs"][0]]
        node = nodes[result["name"]]
        shape = ",".join(map(str, result["shape"]))
        assert (node.op, node.type) == (op["op_name"], f"{ELEMENTS[np.dtype(result['dtype']).name]}[{shape}]")
        expected = [tensors[index]["name"] for index in op["inputs"]]
        if node.op == "IF":
            assert [drawing.nodes[nodes[name].operands[0]].name for name in ("gelu", "tanh")] == [
                expected[1]
            ] * 2
            expected[1:] = ["gelu", "tanh"]
        assert [drawing.nodes[index].name for index in node.operands] == expected


def names_in(enumeration):
    return [name for name in vars(enumeration) if not name.startswith("_") and name != "NONE"]


def test_every_op_has_the_schemas_name():
    out = Writer()
    out.begin("main")
    names = names_in(schema.BuiltinOperator)
    for name in names:
        out.op(name, [], out.tensor(name, [1]))
    assert [node.op.upper().replace(".", "_") for node in opweave.draw(out.content()).nodes] == names


def test_every_option_that_is_shown_is_read_from_its_own_field():
    out = Writer()
    out.begin("main")
    written = {}
    for kind in names_in(schema.BuiltinOptions) + names_in(schema.BuiltinOptions2):
        options = made(kind)
        reader = getattr(schema, kind)
        for number, (field, default) in enumerate(vars(options).items(), 2):
            if "subgraph" in field.lower() or field == "calledComputations":
                continue
            if hasattr(reader, field[0].upper() + field[1:] + "Length"):
                setattr(options, field, [1] * number)
            elif default is None:
                setattr(options, field, field)
            else:
                setattr(options, field, not default if isinstance(default, bool) else type(default)(number))
        written[kind] = {field.lower(): value for field, value in vars(options).items()}
        out.op("ADD", [], out.tensor(kind, [1]), options)
    words = {"true": True, "false": False, "RELU_N1_TO_1": 2, "RELU6": 3, "TANH": 4, "SIGN_BIT": 5, "GE": 2}
    checked = 0
    for node in opweave.draw(out.content()).nodes:
        for key, text in node.attrs.items():
            value = written[node.name][key.replace("_", "")]
            assert words.get(text, text) in (value, str(value), str(value).removesuffix(".0")), (
                node.name,
                key,
            )
            checked += 1
    assert checked > 150
