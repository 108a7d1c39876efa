#include "core/query/query.h"

#include <gmock/gmock.h>

#include <cmath>

#include "importers/data/data_file.h"
#include "tests/render/drawn.h"

namespace opweave::testing {
namespace {

using ::testing::HasSubstr;

std::string found(std::string_view query, std::string_view csv = "name,time\nrelu,1.5\nup,40\n") {
  const Graph graph = parse(kBlock);
  const DataTable data = parse_data(csv, "data.csv", graph, {});
  NodeFields fields(graph, &data);
  std::string names;
  for (const NodeId v : nodes_of(select_nodes(parse_query(query), fields)))
    names.append(names.empty() ? "" : " ").append(graph.strings[graph.name[v]]);
  return names;
}

TEST(Query, AFieldMatchesWholeUnlessItIsAGlobOrARegex) {
  EXPECT_EQ(found("op:Conv"), "attn_conv");
  EXPECT_EQ(found("op:conv"), "");
  EXPECT_EQ(found("op:Conv*"), "attn_conv up");
  EXPECT_EQ(found("name:*attn*"), "attn_conv");
  EXPECT_EQ(found("name:?"), "x w y");
  EXPECT_EQ(found("op:/Trans/"), "up");
  EXPECT_EQ(found("op:/^relu$/i"), "relu");
  EXPECT_EQ(found("op:\"Conv*\""), "");
  EXPECT_EQ(found("type:f32[8,256]"), "attn_conv relu");
}

TEST(Query, ABareWordIsLookedForInOpsNamesAndTypesInEitherCase) {
  EXPECT_EQ(found("CONV"), "attn_conv up");
  EXPECT_EQ(found("256"), "w attn_conv relu");
}

TEST(Query, KindsClassesAndGroups) {
  EXPECT_EQ(found("kind:parameter"), "w");
  EXPECT_EQ(found("class:linear"), "attn_conv up");
  EXPECT_EQ(found("group:encoder"), "w attn_conv relu");
  EXPECT_EQ(found("group:encoder/attn"), "w attn_conv");
}

TEST(Query, ComparesAttrsDegreesElementsAndData) {
  EXPECT_EQ(found("stride > 1"), "attn_conv");
  EXPECT_EQ(found("stride = 1.0"), "up");
  EXPECT_EQ(found("out_degree >= 2"), "x");
  EXPECT_EQ(found("degree = 3"), "attn_conv sum");
  EXPECT_EQ(found("elements > 16k"), "w");
  EXPECT_EQ(found("time < 2"), "relu");
}

TEST(Query, NotBindsTighterThanAndAndAndThanOr) {
  EXPECT_EQ(found("name:x or group:encoder and not op:Conv"), "x w relu");
  EXPECT_EQ(found("(name:x or group:encoder) kind:op"), "attn_conv relu");
}

TEST(Query, FollowsEdges) {
  EXPECT_EQ(found("upstream(name:relu)"), "x w attn_conv relu");
  EXPECT_EQ(found("downstream(name:relu, 1)"), "relu up");
  EXPECT_EQ(found("between(name:up, name:w)"), "w attn_conv relu up");
}

TEST(Query, ErrorsNameTheColumn) {
  const auto error = [](const std::string& text) {
    return failure_of<QueryError>([&] { parse_query(text); });
  };
  EXPECT_THAT(error("op:a and"), HasSubstr("column 9 of the query: expected a term"));
  EXPECT_THAT(error("degree > many"), HasSubstr("column 10 of the query: expected a number"));
  EXPECT_THAT(error("name:/(/"), HasSubstr("bad regular expression"));
  EXPECT_THAT(error(std::string(100'000, '(')), HasSubstr("nest more than 64"));
}

TEST(Query, ALiteralMatchesAnyTextExactly) {
  const std::string awkward = R"(a "b" \ *)";
  EXPECT_EQ(parse_query("name:" + query_literal(awkward)).steps.at(0).pattern.text(), awkward);
}

TEST(Query, SuggestsTheNearestField) {
  const Graph graph = parse(kBlock);
  EXPECT_THAT(missing_field(parse_query("strid > 1"), NodeFields(graph)),
              HasSubstr("the nearest is 'stride'"));
}

TEST(Query, CountsElementsInEveryNotation) {
  EXPECT_EQ(element_count("f32[]"), 1);
  EXPECT_EQ(element_count("tensor<8x16xf32>"), 128);
  EXPECT_EQ(element_count("(f32[2,3]{1,0}, s32[4])"), 10);
  EXPECT_TRUE(std::isnan(element_count("f32[batch,3]")));
}

TEST(Query, AsksForTheElementTypeRankAndBytesOfAllResults) {
  const auto matches = [](std::string_view attrs, std::string_view query) {
    const Graph graph = parse(R"j({"format": "opweave-graph", "version": 1, "nodes": [
      {"op": "top_k", "type": "(bf16[2,3], s32[6])"}, {"op": "w", "type": "tensor<5xi4>")j" +
                              std::string(attrs) + R"(}, {"op": "x", "type": "f32[n]"}]})");
    NodeFields fields(graph);
    return nodes_of(select_nodes(parse_query(query), fields));
  };
  using Nodes = std::vector<NodeId>;
  EXPECT_EQ(matches("", "dtype:i32 and dtype:bf16 and rank = 2 and bytes = 36"), Nodes{0});
  EXPECT_EQ(matches("", "bytes = 3"), Nodes{1});
  EXPECT_EQ(matches("", "rank = 1 and not bytes >= 0"), Nodes{2});
  const std::string own = R"(, "attrs": {"bytes": "100"})";
  EXPECT_EQ(matches(own, "bytes > 0"), Nodes{1});
  EXPECT_EQ(matches(own, "type.bytes > 10"), Nodes{0});
}

TEST(Query, ClassifiesOpsAcrossFrameworks) {
  for (const char* op :
       {"Conv", "aten::conv2d", "aten.addmm.default", "stablehlo.dot_general", "MmBackward0"})
    EXPECT_EQ(classify_op(op), OpClass::kLinear) << op;
  EXPECT_EQ(classify_op("aten.select.int"), OpClass::kMovement);
  EXPECT_EQ(classify_op("stablehlo.select"), OpClass::kElementwise);
  EXPECT_EQ(classify_op("frobnicate"), OpClass::kOther);
}

TEST(Data, EveryUsualSpellingGivesTheSameValues) {
  for (const char* file :
       {"name,time\nrelu,1.5\nup,1200\n", "\xef\xbb\xbfName,Time\r\nrelu,1.5\r\n\r\nup,1200",
        "node;time\nrelu;1,5\nup;1.200\n", "time\tname\n1.5\trelu\n1.2e3\tup\n",
        "Profile, run 3\n\nlayer,time\ngone,7\nrelu,1.5\nup,1200\n", "sep=;\nname;time\nrelu;1.5\nup;1200\n",
        ",time\n\"relu\", 1.5\nup,\"1,200\"\n", R"({"relu": {"time": 1.5}, "up": {"time": 1200}})",
        R"({"time": {"relu": 1.5, "up": 1200}})",
        R"([{"time": 1.5, "name": "relu"}, {"name": "up", "time": 1200}])"}) {
    EXPECT_EQ(found("time = 1.5", file), "relu") << file;
    EXPECT_EQ(found("time = 1200", file), "up") << file;
  }
  EXPECT_EQ(found("value = 3", R"({"sum": 3})"), "sum");
}

TEST(Data, WhatCannotBeReadForSureIsRefusedByPlace) {
  const auto error = [](const char* file) { return failure_of<InputError>([&] { found("*", file); }); };
  EXPECT_THAT(error("name;time\nrelu;7\nup;1,234\n"),
              HasSubstr("data.csv:3:1: '1,234' could have a decimal mark or a thousands mark"));
  EXPECT_THAT(error("name,time\nrelu,1,5\n"),
              HasSubstr("data.csv:2:1: this row has more cells than the header"));
  EXPECT_THAT(error("relu,1\nup,2\n"), HasSubstr("data.csv:1:1: the first row holds data"));
  EXPECT_THAT(error("name,time\n\"relu,1\n"), HasSubstr("data.csv:2:1: a quote"));
  EXPECT_THAT(error("name,time\nnobody,1\n"), HasSubstr("no row names a node"));
  EXPECT_THAT(error("{\"relu\": 1,\n"), HasSubstr("data.csv:"));
  EXPECT_THAT(error(""), HasSubstr("empty"));
}

TEST(Data, RowsThatAreLeftOutAreReported) {
  std::vector<std::string> warnings;
  parse_data("name,time\nrelu,1\ngone,2\nrelu,3\n", "d.csv", parse(kBlock),
             [&](const std::string& text) { warnings.push_back(text); });
  EXPECT_THAT(warnings, ::testing::ElementsAre(HasSubstr("d.csv:3:1: 'gone' names no node"),
                                               HasSubstr("d.csv:4:1: 'relu' is listed again")));
}

}  // namespace
}  // namespace opweave::testing
