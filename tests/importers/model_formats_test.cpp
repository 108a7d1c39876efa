// The formats in which models and plain graphs are saved.
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/error.h"
#include "importers/load.h"
#include "tests/support/files.h"
#include "tests/support/graphs.h"

namespace opweave::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using namespace std::string_literals;

std::string sample(const std::string& name) {
  return read_file(source_path("tests/importers/samples/" + name));
}

struct Loaded {
  explicit Loaded(std::string_view content, LoadOptions options = {}) {
    options.warn = [&](const std::string& message) { warnings += message; };
    graph = load_bytes(content, "in", options);
  }
  [[nodiscard]] std::string_view type(std::string_view node) const {
    return graph.strings[graph.type[node_named(graph, node)]];
  }
  [[nodiscard]] std::string_view op(std::string_view node) const {
    return graph.strings[graph.op[node_named(graph, node)]];
  }
  // The types of all nodes of this name.
  [[nodiscard]] std::vector<std::string_view> types(std::string_view node) const {
    std::vector<std::string_view> all;
    for (NodeId v = 0; v < graph.node_count(); ++v)
      if (graph.strings[graph.name[v]] == node) all.push_back(graph.strings[graph.type[v]]);
    return all;
  }

  Graph graph;
  std::string warnings;
};

TEST(OnnxText, ItsOwnSyntaxGivesTypesScopesAndBodies) {
  const Loaded in(sample("gate.onnxtxt"));
  EXPECT_EQ(in.graph.ops_top_level, 7);
  EXPECT_EQ(in.graph.ops_total, 10);
  EXPECT_EQ(in.type("/block/Reshape"), "f32[batch,16*n]");
  EXPECT_EQ(groups_of(in.graph, node_named(in.graph, "/block/Reshape")), "block");
  EXPECT_EQ(attr_of(in.graph, "w", "external"), "true");
  EXPECT_EQ(attr_of(in.graph, "t", "absent_inputs"), "[1]");
  EXPECT_EQ(in.type("y"), "f32[batch,?,?]");
  EXPECT_EQ(in.warnings, "");
}

TEST(OnnxText, TheTextOfAProtocolBufferKeepsRawBytes) {
  const Loaded in(sample("gate.textproto"));
  EXPECT_THAT(edges_of(in.graph), ElementsAre("x>flat", "target>flat", "flat>y", "y>y"));
  EXPECT_EQ(attr_of(in.graph, "target", "value"), "[-1, 10]");
  EXPECT_EQ(attr_of(in.graph, "y", "alpha"), "0.25");
  EXPECT_EQ(in.type("y"), "f32[2*batch,10]");
  EXPECT_THAT(edges_of(parse("node { input: 'x' output: 'y' op_type: 'Neg' }\ninput { name: 'x' }")),
              ElementsAre("x>y"));
}

TEST(OnnxText, ErrorsHaveALineAndAColumn) {
  EXPECT_THAT(error_of("g (float[2] x) => (y) {\n y = Neg (q)\n}"),
              StartsWith("in:2:2: nothing produces the value 'q'"));
  EXPECT_THAT(error_of("ir_version: 8\ngraph { node { op_type: 3 } }"),
              StartsWith("in:2:25: expected a string"));
}

TEST(OnnxShapes, EachCallOfAFunctionHasItsOwnTypes) {
  EXPECT_THAT(Loaded(sample("gate.onnxtxt")).types("half"),
              ElementsAre("(f32[batch,n,4], f32[batch,n,4])", "(f32[batch,2*n,2], f32[batch,2*n,2])"));
}

TEST(OnnxShapes, ALoopKeepsOnlyTheSizesThatNoTripChanges) {
  const Loaded in(R"(g (float[2,3] x) => (z) <int64 n = {5}> {
    same, grown, each = Loop (n, , x, x) <body = b (i, go, p, q) => (go, p2, q2, p2) {
      p2 = Relu (p)
      q2 = Concat <axis = 0> (q, p)
    }>
    z = Identity (each)
  })");
  EXPECT_EQ(in.type("same"), "(f32[2,3], f32[?,3], f32[5,2,3])");
  EXPECT_THAT(in.types("q2"), ElementsAre("f32[?,3]"));
  EXPECT_EQ(in.graph.ops_total, 4);
}

TEST(OnnxShapes, SizesWithoutANameCancelAndThoseOfDataStayOpen) {
  const Loaded in(R"(g (float[?,4,6] x) => (y) <int64[2] s = {0, -1}> {
    a = Reshape (x, s)
    y = NonZero (a)
    u = my.Op (x)
    v = Relu (u)
  })");
  EXPECT_EQ(in.type("a"), "f32[?,24]");
  EXPECT_EQ(in.type("y"), "i64[2,?]");
  EXPECT_EQ(in.type("v"), "");
}

TEST(OnnxShapes, AStatedTypeThatCannotBeIsReported) {
  const std::string text = "g (float[n,3] x) => (float[1,3] y) {\n y = Neg (x)\n}";
  EXPECT_EQ(Loaded(text).warnings, "");
  LoadOptions options;
  options.fixed_sizes["n"] = 8;
  const Loaded in(text, options);
  EXPECT_EQ(in.type("y"), "f32[8,3]");
  EXPECT_THAT(in.warnings,
              StartsWith("in:1:22: the type of 'y' is given as f32[1,3], but comes out as f32[8,3]"));
}

TEST(OnnxShapes, FunctionsThatMultiplyAreRefusedAndNotAllTyped) {
  std::string text = "g (float[1] x) => (y) { y = F0 (x) }\n";
  for (int i = 0; i < 40; ++i) {
    const std::string next = "F" + std::to_string(i + 1);
    text += "F" + std::to_string(i) + " (a) => (d) { b = Concat <axis = 0, pad = \"" +
            std::string(4000, ' ') + "\"> (a, a)\n c = " + next +
            " (b)\n e = Concat <axis = 0> (b, a, c)\n d = " + next + " (e) }\n";
  }
  EXPECT_THAT(error_of(text), HasSubstr("limit"));
}

TEST(TensorRt, AllWritersOfATensorFeedItsUsers) {
  const Loaded in(sample("engine.json"));
  const std::string right = "stem.b.weight + /stem/b/Conv + /stem/Relu_1";
  EXPECT_THAT(edges_of(in.graph),
              ElementsAre("x>left", "x>" + right, "left>pool", right + ">pool", "pool>y"));
  EXPECT_EQ(in.type("left"), "f16[?,4,8,8]");
  EXPECT_EQ(in.type("y"), "i8[?,8,1,1]");
  EXPECT_EQ(attr_of(in.graph, "left", "Kernel"), "[3, 3]");
  for (const std::string& layer : {"left"s, right})
    EXPECT_EQ(groups_of(in.graph, node_named(in.graph, layer)), "stem");
  EXPECT_THAT(error_of(R"({"Layers": ["conv", "pool"], "Bindings": []})"),
              HasSubstr("--profilingVerbosity=detailed"));
  EXPECT_THAT(
      Loaded(R"({"Layers": [{"LayerType": "kgen", "Inputs": [{"Name": "t"}]}], "Bindings": ["x"]})").warnings,
      StartsWith("in:1:47: no earlier layer writes the tensor 't'"));
}

TEST(TensorRt, ANameThatIsUsedAgainIsANewTensorUnlessItHasGrown) {
  const auto edges = [](const std::string& last_size) {
    const auto layer = [](const std::string& name, const std::string& role, const std::string& size) {
      return R"({"LayerType": "kgen", "Name": ")" + name + R"(", ")" + role +
             R"(": [{"Name": "t", "Dimensions": [)" + size + "]}]}";
    };
    return edges_of(parse("[" + layer("a", "Outputs", "2") + "," + layer("b", "Inputs", "2") + "," +
                          layer("c", "Outputs", "3") + "," + layer("d", "Inputs", last_size) + "]"));
  };
  EXPECT_THAT(edges("3"), ElementsAre("a>b", "c>d"));
  EXPECT_THAT(edges("5"), ElementsAre("a>b", "a>d", "c>d"));
}

std::string small_tflite() { return read_file(source_path("tests/importers/fixtures/branch.tflite")); }

TEST(LiteRt, ReadsOptionsConstantsAndBranches) {
  const Loaded in(small_tflite());
  EXPECT_EQ(in.op("net/conv/out"), "CONV_2D");
  EXPECT_EQ(in.type("net/conv/out"), "f32[1,4,4,2]");
  EXPECT_EQ(attr_of(in.graph, "net/conv/out", "fused_activation_function"), "RELU6");
  EXPECT_EQ(attr_of(in.graph, "shape", "value"), "[1, 32]");
  EXPECT_EQ(groups_of(in.graph, node_named(in.graph, "tanh")), "IF/else");
  EXPECT_EQ(in.warnings, "");
}

TEST(LiteRt, AFileCutOffIsAnErrorWithAByte) {
  const std::string bytes = small_tflite();
  // Up to three bytes at the end are padding.
  for (std::size_t size = 8; size + 4 < bytes.size(); ++size)
    ASSERT_THAT(error_of(bytes.substr(0, size)), ContainsRegex("^in: byte [0-9]+: .*cut off")) << size;
}

TEST(LiteRt, NeverReadsWhatLiesBehindTheTables) {
  const std::string path = write_scratch("large.tflite", small_tflite());
  ASSERT_EQ(truncate(path.c_str(), 3'000'000'000), 0);
  rusage before{}, after{};
  getrusage(RUSAGE_SELF, &before);
  EXPECT_EQ(as_json(load(path)), as_json(parse(small_tflite())));
  getrusage(RUSAGE_SELF, &after);
  EXPECT_LT(after.ru_maxrss - before.ru_maxrss, 100'000) << "kilobytes";
}

TEST(GraphMl, ReadsKeysDefaultsAndNestedGraphs) {
  const Loaded in(sample("nested.graphml"));
  EXPECT_THAT(edges_of(in.graph), ElementsAre("a>b", "b>c"));
  EXPECT_EQ(in.graph.node_count(), 3);
  EXPECT_EQ(attr_of(in.graph, "a", "colour"), "red & <blue>");
  EXPECT_EQ(attr_of(in.graph, "b", "colour"), "grey");
  EXPECT_EQ(in.graph.attr(in.graph.edge_attrs[0], "weight"), "2.5");
  EXPECT_EQ(groups_of(in.graph, node_named(in.graph, "c")), "Block");
}

TEST(GraphMl, DropsNothingInSilence) {
  const auto graph = [](const std::string& content) {
    return "<graphml><graph>\n" + content + "</graph></graphml>";
  };
  EXPECT_THAT(Loaded(graph("<edge source='a' target='b'/>")).warnings,
              StartsWith("in:2:1: no node has the id 'a'"));
  EXPECT_THAT(Loaded(graph("</graph><graph>")).warnings, StartsWith("in:2:9: of several graphs"));
  EXPECT_THAT(error_of(graph("<hyperedge/>")), StartsWith("in:2:1: hyperedges"));
  EXPECT_THAT(error_of(graph("<node id='a'/><node id='a'/>")),
              StartsWith("in:2:15: another node has the id 'a'"));
  EXPECT_THAT(error_of("<!DOCTYPE graphml [<!ENTITY e SYSTEM 'other.xml'>]>" + graph("&e;")),
              HasSubstr("entities"));
}

TEST(Gml, ReadsEntitiesAndNestedValues) {
  const Graph graph = parse(sample("pair.gml"));
  EXPECT_TRUE(graph.directed);
  EXPECT_THAT(edges_of(graph), ElementsAre("café \"A\">3"));
  EXPECT_EQ(attr_of(graph, "café \"A\"", "graphics.fill"), "#ff0000");
  EXPECT_EQ(graph.attr(graph.edge_attrs[0], "tag"), "p, q");
  EXPECT_FALSE(parse("graph [ node [ id 1 ] ]").directed);
}

TEST(PlainGraphs, AFileCutOffAnywhereIsAnErrorWithAPlace) {
  for (const std::string name : {"nested.graphml", "pair.gml", "links.json"})
    for (std::size_t size = 1; size + 1 < sample(name).size(); ++size)
      ASSERT_THAT(error_of(sample(name).substr(0, size)), ContainsRegex("^in:[0-9]+:[0-9]+: "))
          << name << size;
}

TEST(NodeLink, EndsAreIdsOrPlaces) {
  const Loaded in(sample("links.json"));
  EXPECT_THAT(edges_of(in.graph), ElementsAre("a>[0, 1]"));
  EXPECT_FALSE(in.graph.directed);
  EXPECT_EQ(in.op("a"), "conv");
  EXPECT_EQ(in.type("[0, 1]"), "f32[2]");
  EXPECT_THAT(
      edges_of(parse(R"({"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0}]})")),
      ElementsAre("b>a"));
  EXPECT_THAT(edges_of(parse(R"({"nodes": [{"id": 1}, {"id": 0}], "edges": [{"from": 1, "to": 0}]})")),
              ElementsAre("1>0"));
  EXPECT_THAT(
      edges_of(parse(
          R"({"elements": {"nodes": [{"data": {"id": "a"}}], "edges": [{"data": {"source": "a", "target": "a"}}]}})")),
      ElementsAre("a>a"));
}

TEST(EdgeList, ReadsNamesDataAndTables) {
  EXPECT_THAT(edges_of(parse(sample("edges.csv"))), ElementsAre("conv>relu; first", "relu; first>sum"));
  EXPECT_THAT(edges_of(parse("Ann Lee,E1,{}\nAnn Lee,E2,{}\n")), ElementsAre("Ann Lee>E1", "Ann Lee>E2"));
  const Loaded in("conv relu {'weight': 2, 'via': 'a, b'}\nrelu sum {}\n");
  EXPECT_THAT(edges_of(in.graph), ElementsAre("conv>relu", "relu>sum"));
  EXPECT_EQ(in.graph.attr(in.graph.edge_attrs[0], "via"), "a, b");
  for (const char* text :
       {"a b\nb c\n", "a,b\nb,c", "a b 0.5\nb c 1\n", "From To\na b\nb c\n", "a\tb\nb\tc\n"}) {
    EXPECT_THAT(edges_of(Loaded(text).graph), ElementsAre("a>b", "b>c")) << text;
    EXPECT_EQ(Loaded(text).warnings, "") << text;
  }
}

TEST(EdgeList, ALongOneIsReadWholeButHidesNoGraphBelowIt) {
  std::string text;
  for (int i = 0; i < 30000; ++i) text += std::to_string(40 * i) + " 0" + std::to_string(40 * i + 40) + "\n";
  EXPECT_EQ(parse(text).node_count(), 30001);
  EXPECT_THAT(error_of(text + "7 x\n"), StartsWith("in:30001:1: "));
  EXPECT_THAT(edges_of(parse(text + "digraph {\na -> b\n}\n")), ElementsAre("a>b"));
}

TEST(EdgeList, AGuessIsReported) {
  const Loaded lists("0 1 2 3\n1 2 3\n2 3\n3 0\n4\n");
  EXPECT_EQ(lists.graph.node_count(), 5);
  EXPECT_EQ(lists.graph.edge_count(), 7);
  EXPECT_THAT(lists.warnings, AllOf(StartsWith("in:1:1: "), HasSubstr("neighbours")));
  EXPECT_THAT(Loaded("0 1 2\n1 2 0\n2 0 1\n").warnings, HasSubstr("could be an adjacency list"));
  EXPECT_THAT(Loaded("0 1 1\n1 0 0\n1 0 0\n").warnings, HasSubstr("could be a matrix"));
  EXPECT_THAT(Loaded("0 1\n0 2 3\n").warnings, StartsWith("in:2:1: this row has another number"));
  EXPECT_THAT(Loaded("x,y\n1,2\n2,3\n").warnings, HasSubstr("taken for a heading"));
  EXPECT_THAT(Loaded("x,y\na,b\nb,c\n").warnings, HasSubstr("taken for an edge"));
}

TEST(EdgeList, OtherTextAndDamageAreErrors) {
  for (const char* text :
       {"hello world\n", "Epoch 1\nEpoch 2\n", "node,ms\nconv,1.5\nrelu,0.25\n", "a: b\nb: c\n",
        "(0, 0) (0, 1)\n(0, 0) (1, 0)\n(0, 1) 2\n", "a 1\nb {}\nb 1\na {}\n"})
    EXPECT_THAT(error_of(text), HasSubstr("not a graph in a known format")) << text;
  EXPECT_THAT(error_of("1 2\n2 x\n"), StartsWith("in:2:1: expected a node's number"));
  EXPECT_THAT(error_of("1 2\n2 3\n3"), AllOf(StartsWith("in:3:1: "), HasSubstr("cut off")));
  EXPECT_THAT(error_of("0 1 {}\n1 2 {'w"), StartsWith("in:2:5: "));
  EXPECT_THAT(error_of("source,target\na,b\n,c\n"), StartsWith("in:3:1: expected two nodes"));
}

TEST(Matrix, TheBannerMayBeInAnyCaseOrLackAPercentSign) {
  for (const std::string banner : {"%%MatrixMarket MATRIX Coordinate Pattern Symmetric",
                                   "%MatrixMarket matrix coordinate pattern symmetric"}) {
    const Graph graph = parse(banner + "\n3 3 2\n2 1\n3 2\n");
    EXPECT_THAT(edges_of(graph), ElementsAre("2>1", "3>2"));
    EXPECT_FALSE(graph.directed);
  }
}

TEST(GraphDef, AnInputWithoutANodeGetsOneAndAWarning) {
  const Loaded in("node { name: 'x' op: 'A' }\nnode < name: 'y' op: 'B' input: 'x' input: 'w' >\n");
  EXPECT_THAT(edges_of(in.graph), ElementsAre("x>y", "w>y"));
  EXPECT_EQ(in.graph.ops_total, 2);
  EXPECT_THAT(in.warnings, StartsWith("in:2:37: no node is named 'w'"));
}

TEST(Dot, ANameThatSplitsIsReported) {
  const Loaded in("digraph { a -> 0x7f; 2b [k=1]; 3 -> 4.5 }");
  EXPECT_THAT(in.warnings, AllOf(StartsWith("in:1:16: '0x7f' begins as a number"), HasSubstr("2 names")));
}

TEST(Refusals, NameTheFormatAndTheRemedy) {
  for (const auto& [content, name] : std::vector<std::pair<std::string, std::string>>{
           {"\x18\0\0\0ORTM\0\0"s, ".ort format.*open the .onnx"},
           {"ML\xefR\x0d", "MLIR bytecode.*mlir-opt"},
           {"\x08\x01\0\0\0\0\0\0{\"w\": {}}"s, "safetensors.*export"},
           {"\x80\x02\x8a\x0a", "pickle.*torch.export.save"},
           {"graph(%x : Tensor):\n  return (%x)\n", "TorchScript.*torch.export.save"},
           {"<?xml version='1.0'?>\n<gexf>", "GEXF.*GraphML"},
           {R"({"ir_version": "8", "graph": {}})", "ONNX model as JSON.*onnx.save"}})
    EXPECT_THAT(error_of(content), ContainsRegex("^in:.*" + name));
}

}  // namespace
}  // namespace opweave::testing
