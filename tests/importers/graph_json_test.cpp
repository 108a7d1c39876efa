#include <gmock/gmock.h>

#include "importers/load.h"
#include "tests/support/files.h"
#include "tests/support/graphs.h"

namespace opweave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string with_nodes(const std::string& nodes) {
  return "{\"format\": \"opweave-graph\", \"version\": 1, \"nodes\": [\n" + nodes + "]}";
}

TEST(GraphJson, Version1KeepsItsMeaningAndItsBytes) {
  const std::string text = read_file(source_path("tests/importers/fixtures/graph_v1.json"));
  const Graph graph = parse(text);
  EXPECT_THAT(edges_of(graph), ElementsAre("a.1>b", "b>b"));
  EXPECT_EQ(groups_of(graph, 1), "outer/inner");
  EXPECT_TRUE(graph.attrs(graph.node_attrs[0])[0].html);
  EXPECT_EQ(as_json(graph), text);
}

TEST(GraphJson, EveryExampleSurvivesARoundTrip) {
  for (const std::string name : {"attention.jaxpr", "pipeline.dot", "residual.json"}) {
    const std::string text = as_json(load(source_path("examples/" + name)));
    EXPECT_EQ(as_json(parse(text)), text) << name;
  }
}

TEST(GraphJson, OperandsMayBeIdsAndAttributesAnyValue) {
  const Graph graph =
      parse(with_nodes(R"({"op": "neg", "name": "n", "operands": ["x"], "attrs": {"k": [1, true, "s"]}},
                                          {"id": "x", "op": "input", "name": "i", "future": 1})"));
  EXPECT_THAT(edges_of(graph), ElementsAre("i>n"));
  EXPECT_EQ(attr_of(graph, "n", "k"), R"([1, true, "s"])");
}

TEST(GraphJson, ErrorsNameThePlaceAndTheCause) {
  EXPECT_THAT(error_of(with_nodes(R"({"op": "a", "operands": [{"node": 7}]})")),
              StartsWith("in:2:27: there is no node '7'"));
  EXPECT_THAT(error_of(with_nodes(R"({"op": 3})")), StartsWith("in:2:2: 'op' must be a string"));
  EXPECT_THAT(error_of(with_nodes(R"({"op": "a", "group": 0})")), HasSubstr("index of a group"));
  EXPECT_THAT(error_of(with_nodes(R"({"op": "a",})")), StartsWith("in:2:12: invalid JSON"));
  EXPECT_THAT(error_of(R"({"format": "opweave-graph", "version": 2})"), HasSubstr("needs a newer opweave"));
  EXPECT_THAT(error_of(R"({"weights": []})"), HasSubstr("no known graph format"));
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  EXPECT_THAT(error_of(with_nodes(R"({"op": "a", "attrs": {"k": )" + deep + "}}")),
              HasSubstr("1,000 levels"));
}

}  // namespace
}  // namespace opweave::testing
