// FLOPs, memory, and the fields that carry them through views.
#include "core/costs/costs.h"

#include <gmock/gmock.h>
#include <rapidjson/document.h>

#include <cmath>
#include <random>

#include "core/costs/memory.h"
#include "engine/cost_table.h"
#include "engine/node_table.h"
#include "tests/engine/documents.h"
#include "tests/engine/networks.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

std::vector<double> numbers_of(const ShownGraph& shown, std::string_view name) {
  NodeFields fields = shown.fields();
  const FieldRef field = fields.find(name);
  std::vector<double> numbers(shown.graph().node_count());
  for (NodeId v = 0; v < std::ssize(numbers); ++v) numbers[v] = fields.number(field, v);
  return numbers;
}

double total_of(const ShownGraph& shown, std::string_view name) {
  double total = 0;
  for (const double number : numbers_of(shown, name)) total += std::isnan(number) ? 0 : number;
  return total;
}

// The FLOPs of one op on inputs of these types.
double flops_of(const std::string& op, const std::vector<std::string>& inputs, const std::string& type,
                const std::string& attrs = "", const std::string& format = "pt2") {
  std::string nodes, operands;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    nodes += R"({"op": "input", "kind": "input", "type": ")" + inputs[i] + "\"},";
    operands += (i == 0 ? "" : ",") + std::to_string(i);
  }
  const Graph graph = parse(R"({"format": "opweave-graph", "version": 1, "source_format": ")" + format +
                            R"(", "nodes": [)" + nodes + R"({"op": ")" + op + R"(", "type": ")" + type +
                            R"(", "operands": [)" + operands + R"(], "attrs": {)" + attrs + "}}]}");
  return Costs(Flow(graph)).flops.back();
}

TEST(Flops, OfAProductAreTheSameInEveryDialect) {
  const std::string left = "f32[3,5]", turned = "f32[5,3]", right = "f32[5,7]", result = "f32[3,7]";
  for (
      const double flops : {
          flops_of("aten.mm.default", {left, right}, result),
          flops_of("aten.addmm.default", {"f32[7]", left, right}, result),
          flops_of("aten.linear.default", {left, "f32[7,5]", "f32[7]"}, result),
          flops_of("aten.einsum.default", {turned, right}, result, R"("equation": "k...,kn->...n")"),
          flops_of("Gemm", {turned, right}, result, R"("transA": "1")"),
          flops_of("dot", {turned, right}, result, R"("lhs_contracting_dims": "{0}")"),
          flops_of("dot_general", {turned, right}, result,
                   R"-("dimension_numbers": "(([0], [0]), ([], []))")-"),
          flops_of("stablehlo.dot_general", {turned, right}, result, R"("contracting_dims": "[0] x [0]")"),
          flops_of("stablehlo.dot_general", {turned, right}, result,
                   R"("dot_dimension_numbers": "#stablehlo.dot<lhs_contracting_dimensions = [0]>")"),
          flops_of(
              "custom-call", {turned, right}, "(f32[3,7], s8[64])",
              R"("custom_call_target": "__cublas$gemm", "backend_config": "{\"lhs_contracting_dimensions\":[\"0\"]}")",
              "hlo"),
          flops_of("ragged_dot", {left, "f32[4,5,7]", "i32[4]"}, result),
      })
    EXPECT_EQ(flops, 2 * 3 * 5 * 7);
}

TEST(Flops, OfAConvolutionAreTheSameInEveryDialect) {
  // Two groups, from 4 channels to 6, with a stride of 2.
  const std::string input = "f32[1,4,10,10]", kernel = "f32[6,2,3,3]", result = "f32[1,6,5,5]";
  const std::string last = "f32[1,10,10,4]", last_kernel = "f32[3,3,2,6]", last_result = "f32[1,5,5,6]";
  constexpr double kForward = 2 * 6 * 5 * 5 * 2 * 3 * 3;
  for (
      const double flops : {
          flops_of("aten.conv2d.default", {input, kernel}, result),
          flops_of("ConvTranspose", {result, kernel}, input),
          flops_of("Conv2D", {last, last_kernel}, last_result, "", "graphdef"),
          flops_of("convolution", {last, last_kernel}, last_result, R"("dim_labels": "b01f_01io->b01f")"),
          flops_of("convolution", {last_result, "f32[3,3,4,3]"}, last,
                   R"("dim_labels": "b01f_01oi->b01f", "window": "{size=3x3 lhs_dilate=2x2}")"),
          flops_of(
              "conv_general_dilated", {last, last_kernel}, last_result,
              R"-("dimension_numbers": "ConvDimensionNumbers(lhs_spec=(0, 3, 1, 2), rhs_spec=(3, 2, 0, 1))")-"),
          flops_of("stablehlo.convolution", {last, last_kernel}, last_result,
                   R"("dim_numbers": "[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]")"),
          flops_of("aten.convolution_backward.default", {result, input, kernel},
                   "(none, " + kernel + ", none)", R"("output_mask": "[False, True, False]")"),
      })
    EXPECT_EQ(flops, kForward);
}

TEST(Flops, OfFusedLayersAreThoseOfTheirProducts) {
  const std::string query = "f32[2,4,8,16]", key = "f32[2,2,32,16]";
  EXPECT_EQ(flops_of("aten.scaled_dot_product_attention.default", {query, key, key}, query),
            4 * 2 * 4 * 8 * 32 * 16);
  EXPECT_EQ(flops_of("LSTM", {"f32[9,2,5]", "f32[1,12,5]", "f32[1,12,3]"}, "f32[9,1,2,3]", "", "onnx"),
            2 * 9 * 2 * 12 * 8);
  EXPECT_EQ(flops_of("aten.lstm_cell.default", {"f32[2,5]", "f32[2,3]", "f32[2,3]", "f32[12,5]", "f32[12,3]"},
                     "f32[2,3]"),
            2 * 2 * 12 * 8);
}

TEST(Flops, ThatCannotBeCountedAreNotZero) {
  EXPECT_TRUE(std::isnan(flops_of("mystery", {"f32[4]"}, "f32[4]")));
  EXPECT_TRUE(std::isnan(flops_of("aten.mm.default", {"f32[n,5]", "f32[5,7]"}, "f32[n,7]")));
  Made made("{ lambda ; a:f32[4]. let\n b:f32[4] = mystery a\n c:f32[n] = sin b\n in (c,) }");
  for (const char* part : {"\"flops\": null", "\"untyped_ops\": 1", "\"uncounted_ops\": 1"})
    EXPECT_THAT(made.info(), HasSubstr(part));
}

constexpr std::string_view kLoop = R"(HloModule m
fused {
  p = f32[100] parameter(0)
  s = f32[100] sine(p)
  ROOT c = f32[100] cosine(s)
}
body {
  t = (f32[100], f32[300]) parameter(0)
  x = f32[100] get-tuple-element(t), index=0
  kept = f32[300] get-tuple-element(t), index=1
  f = f32[100] fusion(x), kind=kLoop, calls=fused
  ROOT r = (f32[100], f32[300]) tuple(f, kept)
}
test {
  u = (f32[100], f32[300]) parameter(0)
  ROOT go = pred[] constant(true)
}
ENTRY main {
  a = f32[100] parameter(0)
  dead = f32[100] negate(a)
  wide = f32[300] concatenate(dead, a, a), dimensions={0}
  same = f32[300] bitcast(wide)
  in = (f32[100], f32[300]) tuple(a, same)
  w = (f32[100], f32[300]) while(in), condition=test, body=body, backend_config={"known_trip_count":{"n":"7"}}
  out = f32[100] get-tuple-element(w), index=0
  ROOT y = f32[100] exponential(out)
})";

TEST(Flops, CountALoopByItsTripsAndAFusionOnce) {
  const Made made(kLoop);
  EXPECT_EQ(made.field("s", "flops"), "700");
  EXPECT_EQ(made.field("f", "flops"), "0");
  EXPECT_EQ(total_of(*made.document.shown, "flops"), 100 + 7 * 200 + 100);
}

TEST(Memory, FollowsValuesThroughTuplesLoopsAndFusions) {
  const Made made(kLoop);
  EXPECT_EQ(made.field("dead", "live_bytes"), "801");
  EXPECT_EQ(made.field("wide", "live_bytes"), "2001");
  EXPECT_EQ(made.field("same", "live_bytes"), "1601");
  EXPECT_EQ(made.field("s", "live_bytes"), "2001");
  EXPECT_EQ(made.field("y", "live_bytes"), "1201");

  const Graph& graph = made.document.graph();
  const Memory& memory = made.document.whole->analyses->memory();
  EXPECT_EQ(memory.peak_node, node_named(graph, "wide"));
  ASSERT_EQ(memory.at_peak.size(), 4U);
  EXPECT_EQ(memory.at_peak[0].bytes, 1200);
  EXPECT_EQ(memory.at_peak[0].maker, node_named(graph, "wide"));
  EXPECT_EQ(memory.at_peak[0].last_user, node_named(graph, "w"));
}

TEST(Memory, ATupleNestedInItselfIsCutShort) {
  std::string text = "HloModule m\nENTRY main {\n t0 = f32[1] parameter(0)\n";
  for (int i = 1; i < 200; ++i) {
    const std::string last = "t" + std::to_string(i - 1);
    text.append(" t")
        .append(std::to_string(i))
        .append(" = (f32[1]) tuple(")
        .append(last)
        .append(", ")
        .append(last) += ")\n";
  }
  EXPECT_EQ(Made(text + "}").field("t199", "live_bytes"), "4");
}

TEST(Costs, AgreeWithWhatTheFrameworksCount) {
  OPWEAVE_SKIP_WITHOUT_SHARED("models/truth.json");
  rapidjson::Document truth;
  truth.Parse(read_file(shared_path("models/truth.json")).c_str());
  for (const auto& [file, known] : std::as_const(truth).GetObject()) {
    Recipe recipe;
    recipe.input.path = shared_path(std::string("models/") + file.GetString());
    if (known.HasMember("dims"))
      for (const auto& [name, size] : known["dims"].GetObject())
        set_option(recipe, "dim", std::string(name.GetString()) + "=" + std::to_string(size.GetInt()));
    Context context;
    const Document document = make_document(recipe, context, {.draws = false});
    const auto expect = [&, &known = known](const char* key, double counted, double tolerance) {
      if (!known.HasMember(key)) return;
      EXPECT_NEAR(counted / known[key].GetDouble(), 1, tolerance) << recipe.input.path << key;
    };
    expect("matmul_flops", total_of(*document.whole, "matmul_flops"), 0.01);
    expect("xla_flops", total_of(*document.whole, "flops"), 0.1);
    expect("xla_bytes", std::ranges::max(numbers_of(*document.whole, "live_bytes")), 0.15);
  }
}

TEST(Memory, FreesWhatTheCallerHasDonated) {
  const auto peak = [](const std::string& text) {
    return std::ranges::max(Analyses(parse(text)).memory().live_bytes);
  };
  const std::string hlo =
      "\nENTRY e {\n a = f32[100] parameter(0)\n b = f32[10] slice(a)\n ROOT c = f32[100] pad(b)\n}";
  EXPECT_EQ(peak("HloModule m" + hlo), 840);
  EXPECT_EQ(peak("HloModule m, input_output_alias={ {}: (0, {}, may-alias) }" + hlo), 440);
  const std::string mlir = R"() -> tensor<100xf32> {
    %0 = "x.slice"(%a) : (tensor<100xf32>) -> tensor<10xf32>
    %1 = "x.pad"(%0) : (tensor<10xf32>) -> tensor<100xf32>
    return %1 : tensor<100xf32> })";
  EXPECT_EQ(peak("func.func @main(%a: tensor<100xf32>" + mlir), 840);
  EXPECT_EQ(peak("func.func @main(%a: tensor<100xf32> {tf.aliasing_output = 0 : i32}" + mlir), 440);
}

TEST(Costs, HaveTheSameTotalInEveryView) {
  const std::vector<Setting> views{
      {"overview", ""},        {"tidy", ""},      {"collapse", "repeats"},       {"collapse", "depth=1"},
      {"collapse", "depth=2"}, {"nodes", "both"}, {"per_user", "kind:parameter"}};
  std::mt19937 random(18);
  for (int trial = 0; trial < 12; ++trial) {
    Graph graph = parse(trial % 3 == 0 ? layers() : transformer(2 + trial % 5));
    std::vector<Setting> steps{views[random() % views.size()]};
    if (steps[0].key != "overview") steps.push_back(views[random() % views.size()]);
    std::string times = "name,time\n";
    for (NodeId v = 0; v < graph.node_count(); ++v) {
      const std::string name = std::string("n").append(std::to_string(v));
      graph.name[v] = graph.strings.intern(name);
      times.append(name).append(",").append(std::to_string(random() % 99)) += "\n";
    }
    const Made made(as_json(graph), steps, times);
    SCOPED_TRACE(trial);
    for (const char* field : {"flops", "parameters", "time"})
      EXPECT_EQ(total_of(*made.document.shown, field), total_of(*made.document.whole, field)) << field;
    EXPECT_GT(total_of(*made.document.whole, "flops"), 0);
  }
}

TEST(Costs, AreSumsOrExtremesAndYieldToTheUsersOwn) {
  const std::vector<Setting> boxes{{"collapse", "depth=1"}};
  const Made made(layers(), boxes, "name,value_min,value_max\nl2.add,-3,5\nl2.relu,0,7\n");
  EXPECT_EQ(made.field("layer2", "flops"), "152");
  EXPECT_EQ(made.field("layer2", "bytes"), "384");
  EXPECT_EQ(made.field("layer2", "live_bytes"), "1632");
  EXPECT_EQ(made.field("layer2", "value_min"), "-3");
  EXPECT_EQ(made.field("layer2", "value_max"), "7");
  EXPECT_EQ(Made(layers(), boxes, "name,flops\nl2.add,9\n").field("layer2", "flops"), "9");
}

TEST(Costs, OutliveTheOpsThatAStoredDrawingLeavesOut) {
  for (const std::vector<Setting>& options :
       {std::vector<Setting>{{"collapse", "repeats"}, {"drawn_only", ""}},
        {{"hide", "kind:parameter"}, {"collapse", "depth=1"}}}) {
    Made opened(Made(layers(), options).as("opw"));
    EXPECT_EQ(total_of(*opened.document.shown, "flops"), 6 * 152 + 8);
    EXPECT_THAT(opened.info(), HasSubstr("\"flops\": 920"));
  }
}

TEST(Costs, OutliveTheOpsThatAViewsGraphJsonLeavesOut) {
  for (const Setting& view : {Setting{"hide", "kind:parameter"}, Setting{"collapse", "repeats"}}) {
    const Made made(layers(), {view});
    std::string json;
    write_graph_json(*made.document.shown, [&](std::string_view more) { json += more; });
    Made opened(json), collapsed(json, {{"collapse", "depth=1"}});
    EXPECT_THAT(opened.info(), HasSubstr("\"flops\": 920")) << view.key;
    EXPECT_THAT(opened.info(), HasSubstr("\"peak_bytes\": 1632")) << view.key;
    EXPECT_EQ(total_of(*collapsed.document.shown, "flops"), 920) << view.key;
  }
}

TEST(CostTable, GathersByOpClassAndBoxWithEachInstanceBesideTheOthers) {
  const Made made(transformer(4), {}, "name,time\nl2.q,7\nl0.q,1\nl0.norm1,2\n");
  const auto rows = [&](CostRows by) {
    const CostTable table(*made.document.whole, "time", by);
    EXPECT_EQ(table.total, 10);
    std::vector<std::string> lines;
    for (const CostRow& row : table.rows)
      if (row.value > 0) lines.push_back(row.name + " " + std::to_string(std::lround(row.value)));
    return lines;
  };
  EXPECT_THAT(rows(CostRows::kEachOp),
              UnorderedElementsAre("matmul  l2.q 7", "matmul  l0.q 1", "mul  l0.norm1 2"));
  EXPECT_THAT(rows(CostRows::kOps), UnorderedElementsAre("matmul 8", "mul 2"));
  EXPECT_THAT(rows(CostRows::kClasses), UnorderedElementsAre("linear 8", "elementwise 2"));
  EXPECT_THAT(rows(CostRows::kParts),
              IsSupersetOf({"transformer block ×4 10", "transformer block 1 3", "transformer block 3 7"}));
}

TEST(Query, FirstIsWhereAFaultBegins) {
  const Made made(layers(), {{"focus", "first(nan_count > 0)"}, {"radius", "0"}},
                  "name,nan_count\nsum,1\nl4.add,8\nl3.mul,8\nl3.relu,2\nl3.add,0\n");
  EXPECT_EQ(made.names(), std::vector<std::string>{"l3.relu"});
}

TEST(ColorBy, WritesEachBoxsNumberAndShare) {
  Made made(layers(), {{"collapse", "depth=1"}, {"color_by", "flops"}});
  EXPECT_THAT(made.as("svg"), HasSubstr("152 FLOP · 17%"));
  EXPECT_EQ(made.warnings, "");
  const std::string again = Made(made.as("opw"), {{"color_by", "bytes"}}).as("svg");
  EXPECT_THAT(again, HasSubstr("384 B"));
  EXPECT_THAT(again, Not(HasSubstr("FLOP")));
  EXPECT_THROW(Made(layers(), {{"color_by", "time"}}), InputError);
  EXPECT_NO_THROW(Made(layers(), {{"color_by", "a \"b\\"}}, "name,\"a \"\"b\\\"\nsum,1\n"));
}

TEST(Csv, KeepsTextAsText) {
  Made made(R"(digraph { "=1+1" -> "a,\"b\"" -> " @x" })", {}, "name,gain,note\n=1+1,-2.5,-x\n");
  const std::string text = made.as("csv");
  EXPECT_THAT(text, HasSubstr(",gain,note,covers\n\"'=1+1\","));
  EXPECT_THAT(text, HasSubstr(",-2.5,\"'-x\",1\n\"a,\"\"b\"\"\","));
  EXPECT_THAT(text, HasSubstr("\n\"' @x\","));
}

}  // namespace
}  // namespace opweave::testing
