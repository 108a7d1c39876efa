// Phases, weights, motifs and trips.
#include <gmock/gmock.h>
#include <rapidjson/document.h>

#include <utility>

#include "core/analysis/motifs.h"
#include "core/overview/architecture.h"
#include "importers/load.h"
#include "tests/engine/documents.h"
#include "tests/engine/networks.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

std::map<std::string_view, double> motifs_of(const Analyses& analyses) {
  return analyses.motifs().counts(analyses.flow());
}

double parameters_of(const Analyses& analyses) {
  double sum = 0;
  for (const double elements : analyses.phases().parameters) sum += elements;
  return sum;
}

// Three layers whose weights have one type, with the gradients in another order than the weights.
std::string perceptron_step(bool with_update) {
  const std::string batch = "f32[4,8]", square = "f32[8,8]";
  NetworkText net;
  for (const char* name : {"w1", "w2", "w3", "momentum"}) net.input(name, square);
  net.add("tanh", "h1", batch, {net.add("dot", "y1", batch, {net.input("x", batch), "w1"})});
  net.add("tanh", "h2", batch, {net.add("dot", "y2", batch, {"h1", "w2"})});
  net.add("sub", "error", batch, {net.add("dot", "y3", batch, {"h2", "w3"}), net.input("target", batch)});
  net.output(net.add("reduce_sum", "loss", "f32[]", {net.add("square", "squared", batch, {"error"})}),
             "f32[]");
  net.add("dot", "g3", square, {"h2", net.add("neg", "d3", batch, {"error"})});
  net.add("dot", "g2", square,
          {"h1", net.add("mul", "d2", batch, {net.add("dot", "e2", batch, {"d3", "w3"}), "h2"})});
  net.add("dot", "g1", square,
          {"x", net.add("mul", "d1", batch, {net.add("dot", "e1", batch, {"d2", "w2"}), "h1"})});
  if (with_update) {
    net.output(net.add("add", "velocity", square, {"momentum", "g3"}), square);
    net.output(net.add("sub", "new3", square, {"w3", "velocity"}), square);
    net.output(net.add("sub", "new2", square, {"w2", "g2"}), square);
  } else {
    for (const char* name : {"g3", "g2", "g1"}) net.output(name, square);
  }
  return net.json();
}

TEST(Phases, AreToldFromStructure) {
  const Made step(perceptron_step(true)), gradient(perceptron_step(false));
  for (const auto& [name, phase] : {std::pair{"y1", "forward"},
                                    {"loss", "forward"},
                                    {"d3", "backward"},
                                    {"g2", "backward"},
                                    {"velocity", "update"},
                                    {"new2", "update"},
                                    {"momentum", "update"}})
    EXPECT_EQ(step.field(name, "phase"), phase) << name;
  EXPECT_THAT(gradient.document.whole->analyses->phases().phase,
              ::testing::Each(::testing::Ne(Phase::kUpdate)));
  EXPECT_THAT(Analyses(parse(transformer(2))).phases().phase, ::testing::Each(Phase::kForward));
  // w1 is frozen in the step, and the momentum is no weight.
  EXPECT_EQ(parameters_of(*step.document.whole->analyses), 128);
  EXPECT_EQ(parameters_of(*gradient.document.whole->analyses), 192);
}

TEST(Phases, ALoneBackwardGraphHasNoParameters) {
  const auto graph = [](const std::string& input) {
    return parse("def forward(self, " + input + R"(: "f32[4, 8]", saved: "f32[8, 8]", other: "f32[8, 8]"):
    mm: "f32[4, 8]" = torch.ops.aten.mm.default()" +
                 input + R"(, saved)
    mm_1: "f32[4, 8]" = torch.ops.aten.mm.default(mm, other)
    return (mm_1,)
)");
  };
  EXPECT_EQ(parameters_of(Analyses(graph("primals_1"))), 128);
  EXPECT_EQ(parameters_of(Analyses(graph("tangents_1"))), 0);
}

TEST(Phases, LinkEachWeightToItsOwnGradientAmongOthersOfItsType) {
  for (const bool with_update : {true, false}) {
    const Analyses analyses(parse(perceptron_step(with_update)));
    const auto node = [&](const std::string& name) { return node_named(analyses.graph(), name); };
    for (const std::string layer : {"2", "3"}) {
      const NodeId gradient = node((with_update ? "g" : "out.g") + layer);
      EXPECT_EQ(analyses.phases().partner_of(node("w" + layer)), gradient);
      EXPECT_EQ(analyses.phases().partner_of(gradient), node("w" + layer));
    }
  }
}

TEST(Motifs, AreCountedAndCanBeQueried) {
  const Made made(transformer(3),
                  {{"focus", "motif:attention and class:linear and name:l1.*"}, {"radius", "0"}});
  EXPECT_THAT(
      motifs_of(*made.document.whole->analyses),
      ElementsAre(Pair("attention", 3), Pair("embedding", 1), Pair("mlp", 3), Pair("norm", 6),
                  Pair("residual", 6), Pair("rms_norm", 6), Pair("self_attention", 3), Pair("softmax", 3)));
  EXPECT_THAT(made.names(), ElementsAre("l1.q", "l1.k", "l1.v", "l1.scores", "l1.mix", "l1.o"));
  EXPECT_EQ(parameters_of(*made.document.whole->analyses), 3 * 784 + 320);
}

TEST(Motifs, IncludeAGatedRecurrentCell) {
  const std::string state = "f32[2,8]";
  NetworkText net;
  std::string h = net.input("h", state);
  for (const char* name : {"wz", "uz", "wr", "ur", "wn", "un"}) net.weight(name, "f32[8,8]");
  for (const std::string t : {"0", "1", "2"}) {
    const std::string x = net.input("x" + t, state);
    const auto op = [&](const char* verb, const std::string& name, const std::vector<std::string>& operands) {
      return net.add(verb, name + t, state, operands);
    };
    const auto gate = [&](const std::string& name) {
      return op("sigmoid", name,
                {op("add", "sum" + name,
                    {op("dot", "x" + name, {x, "w" + name}), op("dot", "h" + name, {h, "u" + name})})});
    };
    const std::string z = gate("z"), reset = op("mul", "reset", {gate("r"), op("dot", "hn", {h, "un"})});
    const std::string n = op("tanh", "n", {op("add", "sumn", {op("dot", "xn", {x, "wn"}), reset})});
    h = op("add", "h", {op("mul", "kept", {z, op("sub", "change", {h, n})}), n});
  }
  EXPECT_EQ(motifs_of(Analyses(parse(net.json())))["gru"], 3);
}

TEST(Motifs, InARolledLoopCountOnceATrip) {
  const Analyses analyses(parse(R"(HloModule m
    cond { c = (s32[], f32[4,8]) parameter(0)
      i = s32[] get-tuple-element(c), index=0
      n = s32[] constant(14)
      ROOT more = pred[] compare(i, n), direction=LT }
    body { b = (s32[], f32[4,8]) parameter(0)
      j = s32[] get-tuple-element(b), index=0
      two = s32[] constant(2)
      next = s32[] add(j, two)
      h = f32[4,8] get-tuple-element(b), index=1
      y = f32[4,8] custom-call(h, h, h), custom_call_target="flash_attention"
      ROOT t = (s32[], f32[4,8]) tuple(next, y) }
    ENTRY main { x = f32[4,8] parameter(0)
      zero = s32[] constant(0)
      start = (s32[], f32[4,8]) tuple(zero, x)
      ROOT loop = (s32[], f32[4,8]) while(start), condition=cond, body=body })"));
  EXPECT_EQ(motifs_of(analyses)["attention"], 7);
}

// Without any name, attribute of scope or group.
Graph stripped(Graph graph) {
  std::ranges::fill(graph.name, kEmptyString);
  std::ranges::fill(graph.group, kNone);
  graph.group_parent.clear();
  graph.group_name.clear();
  graph.group_attrs.clear();
  return graph;
}

TEST(Models, HaveTheirTrueAnswersWithAndWithoutNames) {
  OPWEAVE_SKIP_WITHOUT_SHARED("models/truth.json");
  rapidjson::Document truth;
  truth.Parse(read_file(shared_path("models/truth.json")).c_str());
  for (const auto& [file, known] : std::as_const(truth).GetObject()) {
    SCOPED_TRACE(file.GetString());
    const Graph graph = load(shared_path("models/") + file.GetString());
    for (const Graph& variant : {graph, stripped(graph)}) {
      const Analyses analyses(variant);
      EXPECT_EQ(motifs_of(analyses)["attention"], known["attention_ops"].GetDouble());
      if (known.HasMember("parameters")) {
        EXPECT_EQ(parameters_of(analyses), known["parameters"].GetDouble());
      }
      EXPECT_EQ(std::ranges::max(analyses.phases().phase),
                known.HasMember("training") ? Phase::kUpdate : Phase::kForward);
      std::vector<std::int64_t> counts;
      for (const Part& part : analyses.architecture().parts) counts.push_back(part.count);
      for (const auto& stack : known["stacks"].GetArray())
        EXPECT_THAT(counts, ::testing::Contains(stack.GetInt64()));
    }
  }
}

TEST(Classes, OfFusedKernelsAndEmbeddingsAreLinear) {
  for (const char* op :
       {"aten._grouped_mm.default", "aten._scaled_dot_product_flash_attention_for_cpu.default",
        "aten._scaled_mm.default", "aten.embedding.default"})
    EXPECT_EQ(classify_op(op), OpClass::kLinear) << op;
  EXPECT_EQ(classify_op("aten.dropout.default"), OpClass::kElementwise);
}

}  // namespace
}  // namespace opweave::testing
