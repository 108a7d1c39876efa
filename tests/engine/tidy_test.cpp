#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "tests/engine/documents.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

const Setting kTidy{"tidy", ""}, kRoll{"collapse", "repeats"}, kTop{"collapse", "depth=1"};

std::int32_t covered(const Made& made) {
  std::int32_t sum = 0;
  for (const Totals& totals : made.document.shown->totals) sum += totals.covers;
  return sum;
}

TEST(Tidy, PutsAWeightIntoItsOpWithItsData) {
  const Made made(layers(), {kTidy}, "name,time\nl2.weight,5\nl2.matmul,7\n");
  EXPECT_EQ(made.document.graph().node_count(), 26);
  EXPECT_EQ(made.field("l2.matmul", "inlined"), "W 8×8");
  EXPECT_EQ(made.field("l2.matmul", "parameters"), "64");
  EXPECT_EQ(made.field("l2.matmul", "time"), "12");
}

TEST(Tidy, TellsWeightsFromDataInAJaxpr) {
  const Made made(R"({ lambda ; x:f32[2,8] w:f32[16,8] b:f32[16]. let
    t:f32[8,16] = transpose[permutation=(1, 0)] w
    y:f32[2,16] = dot_general[dimension_numbers=(([1], [0]), ([], []))] x t
    c:f32[2,16] = broadcast_in_dim[shape=(2, 16)] b
    z:f32[2,16] = add y c
    s:f32[2,16] = stop_gradient z
    r:f32[2,16] = tanh s
  in (r,) })",
                  {kTidy});
  EXPECT_THAT(edges_of(made.document.graph()), ElementsAre("x>y", "y>z", "z>r", "r>r"));
  EXPECT_EQ(made.field("y", "inlined"), "W 16×8");
  EXPECT_EQ(made.field("z", "inlined"), "b 16");
}

constexpr std::string_view kLoop = R"(HloModule m
body {
  p = (s32[], f32[2,8], f32[4,8,8], f32[2,8]) parameter(0)
  i = s32[] get-tuple-element(p), index=0
  h = f32[2,8] get-tuple-element(p), index=1
  all = f32[4,8,8] get-tuple-element(p), index=2
  total = f32[2,8] get-tuple-element(p), index=3
  zero = s32[] constant(0)
  slice = f32[1,8,8] dynamic-slice(all, i, zero, zero)
  w = f32[8,8] reshape(slice)
  y = f32[2,8] dot(h, w)
  sum = f32[2,8] add(total, y)
  one = s32[] constant(1)
  next = s32[] add(i, one)
  ROOT t = (s32[], f32[2,8], f32[4,8,8], f32[2,8]) tuple(next, y, all, sum)
}
cond {
  q = (s32[], f32[2,8], f32[4,8,8], f32[2,8]) parameter(0)
  j = s32[] get-tuple-element(q), index=0
  four = s32[] constant(4)
  ROOT less = pred[] compare(j, four), direction=LT
}
ENTRY main {
  x = f32[2,8] parameter(0)
  weights = f32[4,8,8] parameter(1)
  start = s32[] constant(0)
  unit = f32[] constant(1)
  ones = f32[2,8] broadcast(unit), dimensions={}
  packed = (s32[], f32[2,8], f32[4,8,8], f32[2,8]) tuple(start, x, weights, ones)
  loop = (s32[], f32[2,8], f32[4,8,8], f32[2,8]) while(packed), condition=cond, body=body
  last = f32[2,8] get-tuple-element(loop), index=3
  ROOT rest = f32[2,8] subtract(ones, last)
})";

TEST(Tidy, LeadsEdgesPastTuplesAndIntoLoops) {
  Made made(kLoop, {kTidy});
  EXPECT_THAT(edges_of(made.document.graph()), ElementsAre("x>y", "y>sum", "sum>rest", "rest>rest"));
  EXPECT_EQ(made.field("y", "inlined"), "W 8×8");
  // It is 1 only on the first trip.
  EXPECT_EQ(made.field("sum", "inlined"), "state 2×8");
  EXPECT_EQ(made.field("rest", "inlined"), "1 − x");
  EXPECT_THAT(made.as("svg"), ::testing::HasSubstr("while ×4"));
}

std::string graph_of(const std::string& nodes) {
  return R"({"format": "opweave-graph", "version": 1, "nodes": [)" + nodes + "]}";
}

TEST(Tidy, FoldsOnlyOpsThatChangeNothing) {
  const Made made(graph_of(R"(
    {"id": "x", "name": "x", "op": "input", "kind": "input", "type": "f32[4,4]"},
    {"id": "same", "name": "same", "op": "aten.to.dtype", "type": "f32[4,4]", "operands": ["x"]},
    {"name": "check", "op": "aten._assert_tensor_metadata.default", "operands": ["same"]},
    {"id": "turn", "name": "turn", "op": "aten.transpose.int", "type": "f32[4,4]", "operands": ["same"]},
    {"id": "half", "name": "half", "op": "aten.to.dtype", "type": "f16[4,4]", "operands": ["turn"]},
    {"id": "off", "name": "off", "op": "aten.dropout.default", "operands": ["half"], "attrs": {"train": "false"}},
    {"id": "on", "name": "on", "op": "aten.dropout.default", "operands": ["off"], "attrs": {"train": "true"}},
    {"id": "shape", "name": "shape", "op": "Shape", "operands": ["x"]},
    {"id": "dims", "name": "dims", "op": "Concat", "operands": ["shape", "shape"]},
    {"id": "flat", "name": "flat", "op": "Reshape", "operands": ["on", "dims"]},
    {"name": "add", "op": "aten.add.Tensor", "operands": ["same", "flat"]},
    {"name": "a", "op": "parameter", "kind": "parameter"}, {"name": "b", "op": "parameter", "kind": "parameter"})"),
                  {kTidy});
  EXPECT_THAT(edges_of(made.document.graph()),
              ElementsAre("x>turn", "turn>half", "half>on", "on>flat", "x>add", "flat>add"));
  EXPECT_THAT(made.names(), Contains("2 unused"));
  EXPECT_EQ(covered(made), 13);
}

TEST(Tidy, TakesCyclesAndGraphsWithNothingToDraw) {
  EXPECT_EQ(Made("digraph {}", {kTidy}).document.graph().node_count(), 0);
  EXPECT_EQ(covered(Made(graph_of(R"({"op": "constant", "kind": "constant"})"), {kTidy})), 1);
  const Made made(graph_of(R"(
    {"id": "x", "name": "x", "op": "input", "kind": "input"},
    {"id": "a", "name": "a", "op": "tuple", "operands": ["x", "b"]},
    {"id": "b", "name": "b", "op": "identity", "operands": ["a"]},
    {"id": "c", "name": "c", "op": "identity", "operands": ["c"]},
    {"name": "y", "op": "add", "operands": ["b", "c"]})"),
                  {kTidy});
  EXPECT_THAT(edges_of(made.document.graph()), ElementsAre("x>y"));
  EXPECT_EQ(covered(made), 5);
}

TEST(Tidy, CombinesWithOtherViewsInEitherOrder) {
  for (const Setting& other : {kRoll, kTop, Setting{"hide", "op:relu"}}) {
    const Made before(layers(), {kTidy, other}), after(layers(), {other, kTidy});
    EXPECT_EQ(before.names(), after.names()) << other.value;
    EXPECT_EQ(edges_of(before.document.graph()), edges_of(after.document.graph())) << other.value;
    EXPECT_EQ(covered(before), covered(after)) << other.value;
  }
}

TEST(Tidy, CoversEverySampleWhateverElseIsFolded) {
  for (const auto& file : std::filesystem::directory_iterator(source_path("tests/importers/samples"))) {
    for (const std::vector<Setting>& views : std::vector<std::vector<Setting>>{
             {kTidy}, {kTidy, kTidy}, {kRoll, kTidy}, {kTop, kTidy}, {{"nodes", "both"}, kTidy, kRoll}}) {
      const Made made(read_file(file.path()), views);
      EXPECT_EQ(covered(made), made.document.whole->graph().node_count()) << file.path();
    }
  }
}

TEST(Tidy, FoldsTheMembersOfATupleThatAreRolledUp) {
  std::string text = "HloModule m\nENTRY main {\n", members, uses;
  for (int i = 0; i < 20; ++i) {
    const std::string n = std::to_string(i);
    text.append("x").append(n).append(" = f32[4] parameter(").append(n).append(")\n");
    text.append("a").append(n).append(" = f32[4] sine(x").append(n).append(")\n");
    members.append(i == 0 ? "a" : ", a").append(n);
    uses.append("m").append(n).append(" = f32[4] get-tuple-element(all), index=").append(n).append("\n");
    uses.append("b").append(n).append(" = f32[4] cosine(m").append(n).append(")\n");
  }
  const Made made(text + "other = f32[4] log(x0)\nall = () tuple(" + members + ", other)\n" + uses + "}",
                  {kRoll, kTidy});
  EXPECT_THAT(edges_of(made.document.graph()), ElementsAre("x0>a0", "x0>other", "a0>b0", "b0>b19"));
}

TEST(Tidy, OpsWithoutOperandsLeftStillRollUp) {
  std::string nodes = R"({"op": "input", "kind": "input"})";
  for (int i = 0; i < 20; ++i)
    nodes
        .append(
            R"(, {"op": "parameter", "kind": "parameter", "type": "f32[4]"}, {"op": "sqrt", "operands": [)")
        .append(std::to_string(3 * i + 1))
        .append(R"(]}, {"op": "output", "kind": "output", "operands": [)")
        .append(std::to_string(3 * i + 2) + "]}");
  EXPECT_EQ(Made(graph_of(nodes), {kTidy, kRoll}).document.graph().node_count(), 3);
}

TEST(Tidy, AResidualLeavesTheOpThatMadeTheValue) {
  OPWEAVE_SKIP_WITHOUT_SHARED("models");
  const std::string llama = read_file(shared_path("models/llama.pt2.zst"));
  EXPECT_THAT(edges_of(Made(llama, {kTidy}).document.graph()), Contains("add_14>add_18"));
  for (const std::vector<Setting>& views : {std::vector{kTidy, kRoll}, std::vector{kRoll, kTidy}}) {
    const Made made(llama, views);
    const Graph& graph = made.document.graph();
    std::vector<std::string_view> carried_to;
    for (EdgeId e = 0; e < graph.edge_count(); ++e)
      if (graph.attr(graph.edge_attrs[e], "carried") == "true")
        carried_to.push_back(graph.strings[graph.op[graph.head[e]]]);
    EXPECT_THAT(carried_to,
                UnorderedElementsAre("aten.pow.Tensor_Scalar", "aten.mul.Tensor", "aten.add.Tensor"));
    // One buffer is not used.
    EXPECT_EQ(std::ranges::count(graph.kind, NodeKind::kParameter), 1);
  }
}

}  // namespace
}  // namespace opweave::testing
