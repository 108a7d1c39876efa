// What labels call ops, weights and loops, and how words find modules.
#include <gmock/gmock.h>

#include <set>

#include "core/query/loop_trips.h"
#include "core/query/query.h"
#include "core/query/short_names.h"
#include "core/style/abbreviations.h"
#include "importers/load.h"
#include "tests/render/drawn.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;

std::string one_op(const std::string& op, const std::string& attrs = "") {
  return R"({"format": "opweave-graph", "version": 1, "nodes": [{"op": ")" + op + R"(", "attrs": {)" + attrs +
         "}}]}";
}

TEST(ShortNames, DropWhatAllOfAFrameworksOpsShare) {
  const auto name = [](const std::string& op) { return short_op_name(parse(one_op(op)), 0); };
  EXPECT_EQ(name("aten.add.Tensor"), "add");
  EXPECT_EQ(name("aten.linear.default"), "linear");
  EXPECT_EQ(name("stablehlo.dot_general"), "dot_general");
  EXPECT_EQ(name("mylib.fused.default"), "mylib.fused");
  EXPECT_EQ(name("scf.for"), "scf.for");
  EXPECT_EQ(name("aten."), "aten.");
  EXPECT_EQ(short_op_name(parse(R"(digraph { "aten.add.Tensor" })"), 0), "aten.add.Tensor");
}

TEST(ShortNames, NameACustomCallByItsTarget) {
  EXPECT_EQ(short_op_name(parse(one_op("custom-call", R"("custom_call_target": "\"TopK\"")")), 0), "TopK");
  EXPECT_EQ(short_op_name(parse(one_op("custom-call")), 0), "custom-call");
  const Graph mlir = parse(R"(module { func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %0 = stablehlo.custom_call @Sharding(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  } })");
  EXPECT_EQ(short_op_name(mlir, 1), "Sharding");
}

TEST(ShortNames, AreTheDefaultLabelsWhileOpStaysAsItIsSpelled) {
  const Graph graph = parse(one_op("aten.add.Tensor"));
  const auto label = [&](std::string_view rules) {
    const Styled styled = styled_with(graph, rules);
    return std::string(styled.strings[styled.labels[styled.bands[0].node_label[0]].runs.at(0).text]);
  };
  EXPECT_EQ(label(""), "add");
  EXPECT_EQ(label("[[rule]]\nlabel = '{op}'"), "aten.add.Tensor");
}

TEST(Abbreviations, KeepWhatTellsPathsApart) {
  std::vector<std::string> names;
  for (int layer = 0; layer < 12; ++layer)
    for (const char* part : {"self_attn.q_proj", "self_attn.k_proj", "mlp.up_proj", "mlp.down_proj"})
      names.push_back("model.model.layers." + std::to_string(layer) + "." + part + ".weight");
  const std::vector<std::string> cut =
      abbreviated(std::vector<std::string_view>(names.begin(), names.end()), 24);
  EXPECT_EQ(cut[12], "…3.self_attn.q_proj…");
  EXPECT_EQ(std::set(cut.begin(), cut.end()).size(), names.size());
}

TEST(Abbreviations, KeepAMiddleInWhichNamesDiffer) {
  const std::vector<std::string_view> names{
      "_scaled_dot_product_flash_attention_backward", "_scaled_dot_product_cudnn_attention_backward", "relu",
      "ααααααααααααααααβαααααααααααααααα", "ααααααααααααααααγαααααααααααααααα"};
  EXPECT_THAT(abbreviated(names, 28),
              ElementsAre("…oduct_flash_atten…", "…oduct_cudnn_atten…", "relu", "…αααβααα…", "…αααγααα…"));
}

constexpr std::string_view kScoped = R"hlo(HloModule m
ENTRY main {
  x = f32[4,4] parameter(0)
  q_proj_kernel = f32[4,4] parameter(1)
  q = f32[4,4] dot(x, q_proj_kernel), metadata={op_name="jit(f)/block/q_proj/dot_general"}
  a = f32[4,4] negate(q), metadata={op_name="jit(f)/block/mask/ge;jit(f)/block/broadcast_in_dim"}
  b = f32[4,4] negate(a), metadata={op_name="jit(f)/block/mask/ge;jit(f)/block/broadcast_in_dim"}
  ROOT c = f32[4,4] negate(b), metadata={op_name="jit(f)/neg"}
})hlo";

std::vector<std::string> ops_found(const Graph& graph, std::string_view word) {
  NodeFields fields(graph);
  std::vector<std::string> ops;
  for (const NodeId v : nodes_of(select_nodes(parse_query(word), fields)))
    ops.push_back(short_op_name(graph, v));
  return ops;
}

TEST(Scopes, AMergedOpLiesInTheScopeThatItsPartsShare) {
  const Graph graph = parse(kScoped);
  EXPECT_EQ(graph.group_count(), 1);
  EXPECT_EQ(groups_of(graph, node_named(graph, "a")), "block");
}

TEST(Scopes, AWordFindsTheOneOpOfAModuleBesideItsWeight) {
  EXPECT_THAT(ops_found(parse(kScoped), "q_proj"), ElementsAre("parameter", "dot"));
  EXPECT_THAT(ops_found(parse(kScoped), "q_proj_kernel"), ElementsAre("parameter"));
}

TEST(Scopes, AWordFindsTheOpsOfRealModules) {
  OPWEAVE_SKIP_WITHOUT_SHARED("models");
  const auto found = [](const std::string& file, std::string_view word) {
    return ops_found(load(shared_path("models/" + file + ".zst")), word);
  };
  EXPECT_THAT(found("llama.pt2", "q_proj"), Contains("linear").Times(16));
  EXPECT_THAT(found("llama.pt2", "layers.3.self_attn.q_proj"), ElementsAre("parameter", "linear"));
  EXPECT_THAT(found("minilm.onnx", "query"), Contains("MatMul").Times(6));
  EXPECT_THAT(found("flax_train.hlo", "query"), Contains("dot"));
  EXPECT_THAT(found("flax_train.mlir", "query"), Contains("dot_general"));
}

TEST(LoopTitles, HaveTheirTrips) {
  const Graph graph = parse(R"({ lambda ; a:f32[4] b:f32[32,4]. let
    c:f32[4] = scan[jaxpr={ lambda ; d:f32[4] e:f32[4]. let f:f32[4] = add d e in (f,) }
      length=32 num_carry=1 num_consts=0] a b
  in (c,) })");
  EXPECT_THAT(trips_of_groups(graph, {}), ElementsAre(32));
  const Styled styled = styled_with(graph, "");
  EXPECT_EQ(styled.strings[styled.labels[styled.group_label[0]].runs.at(0).text], "scan ×32");
}

}  // namespace
}  // namespace opweave::testing
