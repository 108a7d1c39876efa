#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include "importers/load.h"
#include "tests/importers/proto_writer.h"
#include "tests/support/files.h"
#include "tests/support/graphs.h"

namespace opweave::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Names = std::vector<std::string>;

std::string node_proto(const std::string& op, const Names& inputs, const Names& outputs,
                       const std::string& more = "") {
  std::string bytes;
  for (const std::string& name : inputs) bytes += field(1, name);
  for (const std::string& name : outputs) bytes += field(2, name);
  return bytes + field(4, op) + more;
}
std::string node(const std::string& op, const Names& inputs, const Names& outputs,
                 const std::string& more = "") {
  return field(1, node_proto(op, inputs, outputs, more));
}
std::string input(const std::string& name, const std::string& type = "") {
  return field(11, field(1, name) + field(2, type));
}
std::string output(const std::string& name) { return field(12, field(1, name)); }
std::string model(const std::string& graph) { return number_field(1, 10) + field(7, graph); }

TEST(Onnx, ReadsTypesAttributesAndAbsentInputs) {
  const std::string shape = field(1, field(2, "batch")) + field(1, number_field(1, 3));
  const std::string pads = field(5, field(1, "pads") + number_field(8, 1) + number_field(8, -2));
  const Graph graph =
      parse(model(node("Clip", {"x", "", "w"}, {"", "y"}, pads) +
                  field(5, number_field(1, 2) + number_field(2, 7) + field(7, "\x04\x05") + field(8, "w")) +
                  input("x", field(1, number_field(1, 1) + field(2, shape))) + input("w") + output("y")));
  EXPECT_THAT(edges_of(graph), ElementsAre("x>y", "w>y", "y.1>y"));
  EXPECT_EQ(graph.strings[graph.type[0]], "f32[batch,3]");
  EXPECT_EQ(graph.strings[graph.type[1]], "i64[2]");
  EXPECT_EQ(graph.kind[1], NodeKind::kParameter);
  EXPECT_EQ(attr_of(graph, "w", "value"), "[4, 5]");
  EXPECT_EQ(attr_of(graph, "y", "pads"), "[1, -2]");
  EXPECT_EQ(attr_of(graph, "y", "absent_inputs"), "[1]");
}

TEST(Onnx, SubgraphsCaptureValuesEvenOfLaterNodes) {
  const auto branch = [](const std::string& name, const std::string& result) {
    return field(5, field(1, name) + field(6, node("Neg", {"late"}, {result}) + output(result)));
  };
  const Graph graph =
      parse(model(node("If", {"c"}, {"r"}, branch("then_branch", "t") + branch("else_branch", "e")) +
                  node("Abs", {"c"}, {"late"}) + input("c")));
  EXPECT_THAT(edges_of(graph), ElementsAre("late>t", "late>e", "c>r", "t>r", "e>r", "c>late"));
  EXPECT_EQ(groups_of(graph, node_named(graph, "e")), "If/else_branch");
  EXPECT_EQ(graph.ops_top_level, 2);
  EXPECT_EQ(graph.ops_total, 4);
}

TEST(Onnx, AFunctionThatCallsItselfIsExpandedOnce) {
  const std::string function =
      field(1, "F") + field(4, "p") + field(5, "q") + field(7, node_proto("F", {"p"}, {"q"}));
  EXPECT_THAT(edges_of(parse(model(node("F", {"x"}, {"y"}) + input("x")) + field(25, function))),
              ElementsAre("x>q", "q>y"));
}

TEST(Onnx, WeightsJoinTheScopeOfTheirUsers) {
  const Graph graph =
      parse(model(node("Conv", {"x", "w"}, {"a"}, field(3, "/block/conv/Conv")) +
                  node("Relu", {"a"}, {"b"}, field(3, "/block/Relu")) +
                  node("Add", {"b", "x"}, {"c"}, field(3, "/Add")) + field(5, field(8, "w")) + input("x")));
  EXPECT_EQ(groups_of(graph, node_named(graph, "w")), "block");
  EXPECT_EQ(groups_of(graph, node_named(graph, "/block/conv/Conv")), "block");
  EXPECT_EQ(groups_of(graph, node_named(graph, "x")), "");
}

TEST(Onnx, NeverReadsTheWeights) {
  constexpr std::uint64_t kWeightBytes = 2'100'000'000;
  const std::string tensor =
      number_field(1, kWeightBytes) + number_field(2, 2) + field(8, "w") + field_header(9, kWeightBytes);
  const std::string graph =
      node("Neg", {"w"}, {"y"}) + field_header(5, tensor.size() + kWeightBytes) + tensor;
  const std::string head = number_field(1, 10) + field_header(7, graph.size() + kWeightBytes) + graph;
  const std::string path = write_scratch("sparse.onnx", head);
  ASSERT_EQ(truncate(path.c_str(), head.size() + kWeightBytes), 0);
  rusage before{}, after{};
  getrusage(RUSAGE_SELF, &before);
  EXPECT_THAT(edges_of(load(path)), ElementsAre("w>y"));
  getrusage(RUSAGE_SELF, &after);
  EXPECT_LT(after.ru_maxrss - before.ru_maxrss, 100'000) << "kilobytes";
}

TEST(Onnx, ErrorsGiveAByteOffset) {
  const std::string bytes = model(node("Neg", {"ghost"}, {"y"}));
  EXPECT_THAT(error_of(bytes), HasSubstr("in: byte 8: nothing produces the value 'ghost'"));
  for (std::size_t size = 2; size < bytes.size(); ++size)
    EXPECT_THAT(error_of(bytes.substr(0, size)), ContainsRegex("^in: byte [0-9]+: .*cut off")) << size;
}

}  // namespace
}  // namespace opweave::testing
