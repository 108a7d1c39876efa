"""An ONNX model in memory, with inferred types. Writes onnx.png."""

import onnx
import onnx.parser

import opweave

model = onnx.parser.parse_model("""
    <ir_version: 9, opset_import: ["" : 20]>
    attention (float[16,64] x, float[64,192] w) => (float[16,64] y) {
        qkv = MatMul(x, w)
        q, k, v = Split<axis = 1, num_outputs = 3>(qkv)
        keys = Transpose(k)
        scores = MatMul(q, keys)
        weights = Softmax(scores)
        mixed = MatMul(weights, v)
        y = Add(x, mixed)
    }
""")
opweave.draw(onnx.shape_inference.infer_shapes(model)).render("onnx.png")
