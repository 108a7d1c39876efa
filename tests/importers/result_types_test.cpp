// Every importer keeps the type of each result, where the edges that carry it look for it.
#include <gtest/gtest.h>

#include <cmath>

#include "core/types/value_types.h"
#include "importers/json/sympy.h"
#include "importers/load.h"
#include "tests/importers/proto_writer.h"
#include "tests/support/files.h"
#include "tests/support/graphs.h"

namespace opweave::testing {
namespace {

std::string type_text(const Graph& graph, std::string_view name) {
  return std::string(graph.strings[graph.type[node_named(graph, name)]]);
}

// Of what the node's first operand carries.
double operand_bytes(const Graph& graph, std::string_view name) {
  return ValueTypes(graph).of_edge(graph.first_operand[node_named(graph, name)]).bytes();
}

TEST(ResultTypes, AnOperandsTypeInMlirNeverPassesForTheResults) {
  const Graph graph = parse(R"(func.func @main(%t: tensor<4x8xf32>, %i: index, %p: tensor<8x!tt.ptr<f16>>) {
    %size = tensor.dim %t, %i : tensor<4x8xf32>
    %item = tensor.extract %t[%i, %i] : tensor<4x8xf32>
    %less = arith.cmpf olt, %t, %t : tensor<4x8xf32>
    %where = tt.addptr %p, %i : tensor<8x!tt.ptr<f16>>, tensor<8xi32>
    %values = tt.load %where : tensor<8x!tt.ptr<f16>>
    %low, %high = arith.mulsi_extended %i, %i : i16
    %one, %other = some.op %i : i16
    %sum = scf.for %k = %i to %i step %i iter_args(%a = %item) -> (f32) : i32 { scf.yield %a : f32 }
    %tied = flow.tensor.tie_shape %t : tensor<?x?xf32>{%i, %size}
    %moved = flow.tensor.transfer %t : tensor<4x8xf32> to #hal.device.promise<@gpu>
    %last = affine.for %count = 0 to 8 iter_args(%carried = %high) -> (i16) { affine.yield %carried : i16 }
    return
  })");
  EXPECT_EQ(type_text(graph, "%moved"), "tensor<4x8xf32>");
  EXPECT_EQ(type_text(graph, "%carried"), "i16");
  EXPECT_EQ(type_text(graph, "%count"), "index");
  EXPECT_EQ(type_text(graph, "%size"), "index");
  EXPECT_EQ(type_text(graph, "%item"), "f32");
  EXPECT_EQ(type_text(graph, "%less"), "tensor<4x8xi1>");
  EXPECT_EQ(type_text(graph, "%where"), "tensor<8x!tt.ptr<f16>>");
  EXPECT_EQ(type_text(graph, "%values"), "tensor<8xf16>");
  EXPECT_EQ(type_text(graph, "%low"), "(i16, i16)");
  EXPECT_EQ(type_text(graph, "%one"), "");
  EXPECT_EQ(type_text(graph, "%sum"), "f32");
  EXPECT_EQ(type_text(graph, "%tied"), "tensor<?x?xf32>");
  const NodeId tied = node_named(graph, "%tied");
  EXPECT_EQ(graph.first_operand[tied + 1] - graph.first_operand[tied], 3);
}

TEST(ResultTypes, AnOutputHasTheTypeOfItsOneResult) {
  const Graph graph = parse(R"(func.func @main() {
    %0:2 = "some.op"() : () -> (tensor<2xf32>, tensor<3xi8>)
    return %0#1
  })");
  EXPECT_EQ(graph.strings[graph.type.back()], "tensor<3xi8>");
}

TEST(ResultTypes, AnOnnxOutputThatIsLeftOutKeepsItsPlace) {
  const std::string tensor =
      number_field(1, 1) + field(2, field(1, number_field(1, 5)) + field(1, number_field(1, 2)));
  const std::string info = field(1, "h") + field(2, field(1, tensor));
  const std::string lstm = field(2, "") + field(2, "h") + field(4, "LSTM");
  const std::string user = field(1, "h") + field(2, "y") + field(4, "Relu");
  const Graph graph = parse(number_field(1, 8) + field(7, field(1, lstm) + field(1, user) + field(13, info)) +
                            field(8, number_field(2, 17)));
  EXPECT_EQ(type_text(graph, "h"), "(none, f32[5,2])");
  EXPECT_EQ(operand_bytes(graph, "y"), 40);
}

TEST(ResultTypes, TensorFlowsResultsHaveTheirOwnElementTypes) {
  const std::string shapes = R"(attr { key: "_output_shapes" value { list {
      shape { dim { size: 2 } } shape { dim { size: 3 } } } } })";
  const Graph graph = parse(R"(node { name: "v" op: "VarHandleOp"
      attr { key: "_output_shapes" value { list { shape { } } } }
      attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "shape" value { shape { dim { size: 7 } } } } }
    node { name: "call" op: "PartitionedCall" attr { key: "Tout" value { list { type: DT_HALF type: DT_INT64 } } })" +
                            shapes + R"(}
    node { name: "array" op: "TensorArrayV3" attr { key: "dtype" value { type: DT_INT8 } })" +
                            shapes + R"(}
    library { function { signature { name: "f" }
      node_def { name: "top" op: "TopKV2" }
      node_def { name: "user" op: "Neg" input: "top:indices:0" } } })");
  EXPECT_EQ(type_text(graph, "v"), "f32[7]");
  EXPECT_EQ(type_text(graph, "call"), "(f16[2], i64[3])");
  EXPECT_EQ(type_text(graph, "array"), "([2], [3])");
  EXPECT_EQ(edges_of(graph), std::vector<std::string>{"top.1>user"});
}

TEST(ResultTypes, ModelExplorersOutputsMayComeInAnyOrder) {
  const Graph graph = parse(R"({"id": "g", "nodes": [
    {"id": "a", "label": "split", "outputsMetadata": [
      {"id": "2", "attrs": [{"key": "tensor_shape", "value": "int8[3]"}]},
      {"id": "0", "attrs": [{"key": "tensor_shape", "value": "float32[2]"}]}]},
    {"id": "b", "label": "neg", "incomingEdges": [{"sourceNodeId": "a", "sourceNodeOutputId": "2"}]}]})");
  EXPECT_EQ(type_text(graph, "a"), "(float32[2], ?, int8[3])");
  EXPECT_EQ(operand_bytes(graph, "b"), 3);
}

TEST(ResultTypes, TorchExportsSymbolicSizesKeepTheirExpressions) {
  EXPECT_EQ(json::short_expression("Symbol('s0', positive=True, integer=True)"), "s0");
  EXPECT_EQ(json::short_expression("Mul(Integer(2), Add(Symbol('s0', integer=True), Integer(-1)))"),
            "2*(s0-1)");
  EXPECT_EQ(json::short_expression("FloorDiv(Symbol('n'), Integer(4))"), "FloorDiv(n,4)");
  EXPECT_EQ(json::short_expression("Mul(Symbol('n')"), "?");
}

// XLA and JAX type every value in full, so any unknown here is a misreading.
TEST(ResultTypes, EveryEdgeOfRealDumpsHasItsBytes) {
  OPWEAVE_SKIP_WITHOUT_SHARED("models");
  for (const std::string name :
       {"flax_train.compiled.hlo", "flax_train.hlo", "flax_train.mlir", "flax_train.jaxpr"}) {
    const Graph graph = load(shared_path("models/" + name + ".zst"));
    const ValueTypes types(graph);
    ASSERT_GT(graph.edge_count(), 1000) << name;
    for (EdgeId e = 0; e < graph.edge_count(); ++e)
      ASSERT_FALSE(std::isnan(types.of_edge(e).bytes()))
          << name << ": " << graph.strings[graph.type[graph.tail[e]]];
  }
}

}  // namespace
}  // namespace opweave::testing
