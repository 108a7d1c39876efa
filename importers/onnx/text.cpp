#include "importers/onnx/text.h"

#include <array>

#include "importers/onnx/fields.h"
#include "importers/onnx/onnx.h"
#include "importers/proto/wire.h"
#include "importers/text/trailer.h"

namespace opweave {
namespace {

using enum proto::SchemaField::Kind;

constexpr std::string_view kElementNames =
    "UNDEFINED FLOAT UINT8 INT8 UINT16 INT16 INT32 INT64 STRING BOOL FLOAT16 DOUBLE UINT32 UINT64 ";
constexpr std::string_view kAttributeTypes =
    "UNDEFINED FLOAT INT STRING TENSOR GRAPH FLOATS INTS STRINGS TENSORS GRAPHS SPARSE_TENSOR SPARSE_TENSORS "
    "TYPE_PROTO TYPE_PROTOS ";

// clang-format off
constexpr auto kSchema = std::to_array<proto::SchemaField>({
    {"Model", 1, "ir_version", kInteger}, {"Model", 2, "producer_name", kString},
    {"Model", 3, "producer_version", kString}, {"Model", 4, "domain", kString}, {"Model", 5, "model_version", kInteger},
    {"Model", 6, "doc_string", kString}, {"Model", 7, "graph", kMessage, "Graph"},
    {"Model", 8, "opset_import", kMessage}, {"Model", 25, "functions", kMessage, "Function"},
    {"Graph", 1, "node", kMessage, "Node"}, {"Graph", 2, "name", kString}, {"Graph", 5, "initializer", kMessage, "Tensor"},
    {"Graph", 11, "input", kMessage, "Value"}, {"Graph", 12, "output", kMessage, "Value"},
    {"Graph", 13, "value_info", kMessage, "Value"}, {"Graph", 15, "sparse_initializer", kMessage, "Sparse"},
    {"Graph", 10, "doc_string", kString},
    {"Function", 1, "name", kString}, {"Function", 4, "input", kString}, {"Function", 5, "output", kString},
    {"Function", 7, "node", kMessage, "Node"}, {"Function", 10, "domain", kString},
    {"Function", 11, "attribute_proto", kMessage, "Attribute"}, {"Function", 12, "value_info", kMessage, "Value"},
    {"Function", 13, "overload", kString},
    {"Node", 1, "input", kString}, {"Node", 2, "output", kString}, {"Node", 3, "name", kString},
    {"Node", 4, "op_type", kString}, {"Node", 5, "attribute", kMessage, "Attribute"}, {"Node", 7, "domain", kString},
    {"Node", 8, "overload", kString}, {"Node", 9, "metadata_props", kMessage, "Entry"},
    {"Entry", 1, "key", kString}, {"Entry", 2, "value", kString},
    {"Attribute", 1, "name", kString}, {"Attribute", 20, "type", kInteger, kAttributeTypes},
    {"Attribute", 2, "f", kFloat}, {"Attribute", 3, "i", kInteger}, {"Attribute", 4, "s", kString},
    {"Attribute", 5, "t", kMessage, "Tensor"}, {"Attribute", 6, "g", kMessage, "Graph"},
    {"Attribute", 7, "floats", kFloat}, {"Attribute", 8, "ints", kInteger}, {"Attribute", 9, "strings", kString},
    {"Attribute", 10, "tensors", kMessage, "Tensor"}, {"Attribute", 11, "graphs", kMessage, "Graph"},
    {"Attribute", 14, "tp", kMessage, "Type"}, {"Attribute", 21, "ref_attr_name", kString},
    {"Attribute", 22, "sparse_tensor", kMessage, "Sparse"},
    {"Tensor", 1, "dims", kInteger}, {"Tensor", 2, "data_type", kInteger, kElementNames},
    {"Tensor", 4, "float_data", kFloat}, {"Tensor", 5, "int32_data", kInteger}, {"Tensor", 7, "int64_data", kInteger},
    {"Tensor", 8, "name", kString}, {"Tensor", 9, "raw_data", kString}, {"Tensor", 10, "double_data", kDouble},
    {"Tensor", 11, "uint64_data", kUnsigned}, {"Tensor", 14, "data_location", kInteger, "DEFAULT EXTERNAL "},
    {"Sparse", 1, "values", kMessage, "Tensor"}, {"Sparse", 3, "dims", kInteger},
    {"Value", 1, "name", kString}, {"Value", 2, "type", kMessage, "Type"},
    {"Type", 1, "tensor_type", kMessage, "TensorType"}, {"Type", 4, "sequence_type", kMessage, "Holder"},
    {"Type", 5, "map_type", kMessage, "Map"}, {"Type", 8, "sparse_tensor_type", kMessage, "TensorType"},
    {"Type", 9, "optional_type", kMessage, "Holder"},
    {"TensorType", 1, "elem_type", kInteger, kElementNames}, {"TensorType", 2, "shape", kMessage, "Shape"},
    {"Holder", 1, "elem_type", kMessage, "Type"},
    {"Map", 1, "key_type", kInteger, kElementNames}, {"Map", 2, "value_type", kMessage, "Type"},
    {"Shape", 1, "dim", kMessage, "Dim"}, {"Dim", 1, "dim_value", kInteger}, {"Dim", 2, "dim_param", kString},
});
// clang-format on

void transcribe_textproto(Scanner& in, proto::Transcript& out) {
  // A graph may be printed without its model.
  const bool is_graph = in.rest().starts_with("node");
  if (is_graph) out.open(onnx::model_proto::kGraph, in.offset());
  proto::transcribe_text(in, is_graph ? "Graph" : "Model", kSchema, "Tensor", out);
  if (is_graph) out.close();
}

Graph read_transcribed(const Text& text, const LoadOptions& options,
                       void (*transcribe)(Scanner&, proto::Transcript&)) {
  Scanner in(text, {.hash = true});
  proto::Transcript model;
  const auto warn = [&](const char* where, const std::string& problem) {
    if (options.warn) options.warn(in.place(model.place_of(where)) + ": " + problem);
  };
  try {
    return in.with_place([&] {
      transcribe(in, model);
      Graph graph = onnx::read_model(model.bytes(), options, warn);
      skip_trailer(in, options);
      return graph;
    });
  } catch (const proto::Error& error) {
    in.fail_at(
        error.where == std::to_address(model.bytes().end()) ? in.offset() : model.place_of(error.where),
        error.problem);
  }
}

}  // namespace

bool starts_onnx_textproto(std::string_view text) {
  if (text.starts_with("ir_version:") || text.starts_with("producer_name:")) return true;
  if (!proto::starts_text_field(text, "node")) return false;
  // TensorFlow's nodes have an `op`.
  return text.find("op_type:") < text.find("op:");
}

Graph read_onnx_textproto(const Text& text, const LoadOptions& options) {
  return read_transcribed(text, options, transcribe_textproto);
}

Graph read_onnx_syntax(const Text& text, const LoadOptions& options) {
  return read_transcribed(text, options, onnx::transcribe_syntax);
}

}  // namespace opweave
