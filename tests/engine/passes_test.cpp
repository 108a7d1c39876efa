// A diff across fusion and rescheduling.
#include <gmock/gmock.h>

#include <cmath>
#include <regex>

#include "importers/load.h"
#include "tests/engine/documents.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::HasSubstr;

bool has_cycle(const Graph& graph) {
  std::vector<EdgeId> waiting(graph.node_count());
  std::vector<NodeId> ready;
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if ((waiting[v] = graph.first_operand[v + 1] - graph.first_operand[v]) == 0) ready.push_back(v);
  for (std::size_t i = 0; i < ready.size(); ++i)
    for (const EdgeId e : graph.uses_of(ready[i]))
      if (--waiting[graph.head[e]] == 0) ready.push_back(graph.head[e]);
  return std::ssize(ready) < graph.node_count();
}

std::string_view module_of(const Graph& graph, NodeId v) {
  const std::string_view scope = graph.attr(graph.node_attrs[v], "scope");
  return scope.substr(0, scope.rfind('/'));
}

// Layers of two equal products. The compiled form flattens their operands, fuses each product, and swaps
// them.
std::string layered_module(bool is_compiled) {
  std::string fused, entry = "ENTRY main {\n x0 = f32[2,4,8] parameter(0)\n";
  for (int layer = 0; layer < 5; ++layer) {
    std::string text = " a# = f32[8,8] parameter(1#)\n b# = f32[8,8] parameter(2#)\n";
    text += is_compiled ? R"( flat# = f32[8,8] bitcast(x#)
 fq# = f32[8,8] fusion(flat#, b#), kind=kOutput, calls=cq#
 fp# = f32[8,8] fusion(flat#, a#), kind=kOutput, calls=cp#
 d# = f32[8,8] subtract(fp#, fq#)
 x@ = f32[2,4,8] bitcast(d#)
)"
                        : R"( p# = f32[2,4,8] dot(x#, a#), lhs_contracting_dims={2}, rhs_contracting_dims={0}
 q# = f32[2,4,8] dot(x#, b#), lhs_contracting_dims={2}, rhs_contracting_dims={0}
 x@ = f32[2,4,8] subtract(p#, q#)
)";
    const auto numbered = [&](const std::string& lines) {
      return std::regex_replace(std::regex_replace(lines, std::regex("#"), std::to_string(layer)),
                                std::regex("@"), std::to_string(layer + 1));
    };
    entry += numbered(text);
    for (const std::string name : {"p#", "q#"})
      if (is_compiled)
        fused += numbered(
            std::string("c")
                .append(name)
                .append(" {\n l = f32[8,8] parameter(0)\n r = f32[8,8] parameter(1)\n ROOT ")
                .append(name)
                .append(" = f32[8,8] dot(l, r), lhs_contracting_dims={1}, rhs_contracting_dims={0}\n}\n"));
  }
  return "HloModule m\n" + fused + entry + "}\n";
}

TEST(DiffOfPasses, FollowsEachProductIntoItsFusion) {
  const Graph before = parse(layered_module(false)), after = parse(layered_module(true));
  const Diff diff = diff_graphs(before, after);
  for (const char* name : {"p0", "q0", "p2", "q2", "p4", "q4"})
    EXPECT_EQ(diff.new_of_old[node_named(before, name)], node_named(after, name)) << name;
  EXPECT_FALSE(has_cycle(merge_graphs(before, after, diff).graph));
}

TEST(DiffOfPasses, KeepsATrainingStepsProductsInTheirBlocks) {
  OPWEAVE_SKIP_WITHOUT_SHARED("models/flax_train.hlo.zst");
  const Graph before = load(shared_path("models/flax_train.hlo.zst")),
              after = load(shared_path("models/flax_train.compiled.hlo.zst"));
  const Diff diff = diff_graphs(before, after);
  int products = 0, matched = 0;
  for (NodeId v = 0; v < before.node_count(); ++v) {
    if (before.strings[before.op[v]] != "dot") continue;
    ++products;
    if (diff.new_of_old[v] == kNone) continue;
    ++matched;
    EXPECT_EQ(module_of(before, v), module_of(after, diff.new_of_old[v]));
  }
  EXPECT_GT(matched, products * 9 / 10);
  EXPECT_FALSE(has_cycle(merge_graphs(before, after, diff).graph));
}

TEST(DiffOfPasses, SumsUpTheCostsByBox) {
  Context context;
  Recipe recipe;
  const std::string wider = std::regex_replace(layers(), std::regex(R"("name": "l3.relu", "op": "relu")"),
                                               R"("name": "l3.relu", "op": "softmax")");
  recipe.baseline.source = source_of(parse(layers()));
  recipe.input.source = source_of(parse(wider));
  std::string info;
  write_info(make_document(recipe, context, {.draws = false}), context,
             [&](std::string_view more) { info += more; });
  EXPECT_THAT(info, HasSubstr(R"("flops": [920, 952])"));
  EXPECT_THAT(info, HasSubstr(R"([
    {"box": "layer3", "ops": [4, 4], "flops": [152, 184], "peak_bytes": [1632, 1632]}
  ])"));
}

TEST(DiffOfPasses, AValueBesideItsOpAddsNothingToTheChange) {
  Context context;
  Recipe recipe;
  recipe.baseline.source = source_of(parse(layers()));
  recipe.input.source = source_of(parse(std::regex_replace(
      layers(), std::regex(R"("name": "l3.relu", "op": "relu")"), R"("name": "l3.relu", "op": "softmax")")));
  set_option(recipe, "nodes", "both");
  const Document document = make_document(recipe, context, {.draws = false});
  NodeFields fields = document.shown->fields();
  for (const auto& [name, expected] : {std::pair{"flops_change", 32}, {"old_ops", 25}, {"new_ops", 25}}) {
    double total = 0;
    for (NodeId v = 0; v < document.graph().node_count(); ++v)
      if (const double number = fields.number(fields.find(name), v); !std::isnan(number)) total += number;
    EXPECT_EQ(total, expected) << name;
  }
}

}  // namespace
}  // namespace opweave::testing
