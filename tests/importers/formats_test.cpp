// One small sample of each compiler's and framework's format.
#include <gmock/gmock.h>
#include <zip.h>

#include "importers/load.h"
#include "tests/importers/proto_writer.h"
#include "tests/support/files.h"
#include "tests/support/graphs.h"

namespace opweave::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string sample(const std::string& name) {
  return read_file(source_path("tests/importers/samples/" + name));
}
std::string_view type_of(const Graph& graph, std::string_view name) {
  return graph.strings[graph.type[node_named(graph, name)]];
}
std::string groups_of_node(const Graph& graph, std::string_view name) {
  return groups_of(graph, node_named(graph, name));
}

std::string zipped(const std::vector<std::pair<std::string, std::string>>& entries) {
  const std::string path = scratch_path("sample.zip");
  zip_t* archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  for (const auto& [entry, content] : entries)
    zip_file_add(archive, entry.c_str(), zip_source_buffer(archive, content.data(), content.size(), 0), 0);
  zip_close(archive);
  return read_file(path);
}

std::string zipped(const std::string& entry, const std::string& content) {
  return zipped({{entry, content}});
}

TEST(Mlir, ReadsRegionsCallsLocationsAndUnknownDialects) {
  const Graph graph = parse(sample("loop.mlir"));
  EXPECT_THAT(edges_of(graph),
              ElementsAre("%zero>%i", "w>%x", "%i>%more", "%n>%more", "%zero>%i", "w>%x", "%x>%t", "%t>%y",
                          "%more>%r", "%i>%r", "%y>%r", "%r.1>%a", "%a>%b", "%b>%c", "%c>%c"));
  EXPECT_EQ(groups_of_node(graph, "%t"), "head/stablehlo.while/do/stép");
  EXPECT_EQ(groups_of_node(graph, "%b"), "head");
  EXPECT_EQ(type_of(graph, "%a"), "!made.thing<[4], f32>");
  EXPECT_EQ(type_of(graph, "%r"), "(tensor<i32>, tensor<4xf32>)");
  EXPECT_EQ(attr_of(graph, "%a", "level"), "3 : i64");
  EXPECT_EQ(attr_of(graph, "%a", "source"), "model.py:7:2");
  EXPECT_EQ(attr_of(graph, "%b", "dims"), "[0] x [1]");
  EXPECT_EQ(attr_of(graph, "%zero", "value"), "0");
  EXPECT_EQ(attr_of(graph, "%more", "arguments"), "LT");
}

TEST(Mlir, BranchesFeedTheArgumentsOfTheirBlocks) {
  const Graph graph = parse(
      "func.func @f(%a: i32) {\n cf.br ^loop(%a : i32)\n^loop(%i: i32):\n %n = arith.addi %i, %a : i32\n "
      "cf.br ^loop(%n : i32)\n}");
  EXPECT_THAT(edges_of(graph), ElementsAre("%a>", ">%i", ">%i", "%i>%n", "%a>%n", "%n>"));
}

TEST(Mlir, AShardedComputationTakesItsOperands) {
  const Graph graph = parse(R"(func.func @f(%a: f32) -> f32 {
    %r = sdy.manual_computation(%a) in_shardings=[<@m, [{"x"}]>] manual_axes={"x"} (%b: f32) {
      %n = stablehlo.negate %b : f32
      sdy.return %n : f32
    } : (f32) -> f32
    return %r : f32
  })");
  EXPECT_THAT(edges_of(graph), ElementsAre("%a>%b", "%b>%n", "%n>%r", "%r>%r"));
}

TEST(Hlo, ReadsFusionsReducersAndSources) {
  const Graph graph = parse(sample("fusion.hlo"));
  EXPECT_THAT(edges_of(graph), ElementsAre("x>total", "zero>total", "x>f", "total>f", "f>f"));
  EXPECT_EQ(graph.attr(graph.edge_attrs[2], "control"), "true");
  EXPECT_EQ(groups_of_node(graph, "total"), "fused");
  EXPECT_EQ(type_of(graph, "x"), "f32[4]");
  EXPECT_EQ(attr_of(graph, "total", "to_apply"), "add");
  EXPECT_EQ(attr_of(graph, "total", "scope"), "jit(f)/grö/sum");
  EXPECT_EQ(attr_of(graph, "total", "source"), "model.py:12");
  EXPECT_EQ(graph.ops_total, 9);
}

TEST(Hlo, ReadsValuesThatHoldSpaces) {
  const Graph graph = parse(
      "ENTRY e {\n a = f32[] custom-call(), literal=s32[] -3\n"
      " b = f32[] all-reduce(a), replica_groups=mesh['x'=4] {'x'}, channel_id=1 }");
  EXPECT_EQ(attr_of(graph, "a", "literal"), "s32[] -3");
  EXPECT_EQ(attr_of(graph, "b", "replica_groups"), "mesh['x'=4] {'x'}");
}

TEST(Relay, ReadsAModelsOwnNamesAndALetWithinALet) {
  const Graph graph = parse(R"(def @main(%net/in-1:0: int32, %onnx::W_1:int32) {
    let %a = let %b = add(%net/in-1:0, %onnx::W_1);
    negative(%b);
    %a.0
  })");
  EXPECT_THAT(edges_of(graph), ElementsAre("%net/in-1:0>%b", "%onnx::W_1>%b", "%b>%a", "%a>", ">"));
  EXPECT_THAT(error_of("def @main(%x) { add(let, %x) }"), StartsWith("in:1:24: expected '%'"));
}

TEST(Relax, SymbolicSizesAreSettings) {
  const Graph graph = parse(R"(@R.function
def main[n, k: T.int64](x: R.Tensor((n, 8), dtype="float32")):
  m = T.int64()
  y = R.call_packed("f", x, n * 2, m)
  s: R.Prim = k + 1
  return y)");
  EXPECT_THAT(edges_of(graph), ElementsAre("x>y", "y>y"));
  EXPECT_EQ(attr_of(graph, "y", "argument2"), "n * 2");
  EXPECT_EQ(attr_of(graph, "k + 1", "value"), "k + 1");
}

TEST(Relay, ReadsProjectionsFunctionsLetAndIf) {
  const Graph graph = parse(sample("branch.relay"));
  std::vector<std::string_view> ops;
  for (const StringId op : graph.op) ops.push_back(graph.strings[op]);
  EXPECT_THAT(ops, ElementsAre("input", "input", "split", "projection", "literal", "multiply", "call", "add",
                               "twice", "parameter", "tuple", "concatenate", "if", "output"));
  EXPECT_EQ(edges_of(graph)[0], "%fc.0.weight>%0");
  EXPECT_EQ(type_of(graph, "%1"), "f32[2]");
  EXPECT_EQ(groups_of_node(graph, "%3"), "if/else");
}

TEST(Relay, ReadsReferences) {
  const Graph graph = parse("def @main(%x) {\n let %r = ref(%x);\n let %w = (%r := %x);\n %0 = %r^;\n %0\n}");
  EXPECT_THAT(edges_of(graph), ElementsAre("%x>%r", "%r>%w", "%x>%w", "%r>%0", "%0>%0"));
}

TEST(Relax, ReadsABareTupleAndACallThroughTheModule) {
  const Graph graph =
      parse("@R.function\ndef main(x):\n  a = Module.f(x)\n  t: R.Tuple = a, x\n  return t\n");
  EXPECT_THAT(edges_of(graph), ElementsAre("x>a", "a>t", "x>t", "t>t"));
}

TEST(Relax, ReadsBindingsKernelCallsAndIf) {
  const Graph graph = parse(sample("dense.relax"));
  EXPECT_THAT(edges_of(graph), ElementsAre("x>lv", "constant[0]>lv", "lv>lv1", "x>lv1", "lv1>gv", "gv>y",
                                           "gv>y", "c>y", "y>y", "y>y", "y>y"));
  EXPECT_EQ(graph.strings[graph.op[node_named(graph, "lv1")]], "kernel");
  EXPECT_EQ(type_of(graph, "x"), "f32[1,n]");
}

TEST(GraphDef, ReadsUnsortedNodesControlEdgesAndFunctions) {
  const Graph graph = parse(sample("call.pbtxt"));
  EXPECT_THAT(edges_of(graph),
              ElementsAre("net/split.1>v", "v>sum", "v>sum", "x>net/out", "sum>net/out", "x>net/split"));
  EXPECT_EQ(graph.attr(graph.edge_attrs[3], "control"), "true");
  EXPECT_EQ(type_of(graph, "x"), "f32[?,4]");
}

TEST(GraphDef, TheBinaryFormAndASavedModelGiveWhatTheTextDoes) {
  const std::string dtype = field(5, field(1, "dtype") + field(2, number_field(6, 3)));
  const std::string binary = field(1, field(1, "x") + field(2, "Placeholder") + dtype) +
                             field(1, field(1, "y") + field(2, "Neg") + field(3, "x"));
  const std::string expected =
      as_json(parse(R"(node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_INT32 } } }
                                                node { name: "y" op: "Neg" input: "x" })"));
  EXPECT_EQ(as_json(parse(binary)), expected);
  EXPECT_EQ(as_json(parse(number_field(1, 1) + field(2, field(2, binary)))), expected);
  EXPECT_EQ(as_json(parse(field(1, field(4, "serve")) + field(2, binary))), expected);
}

TEST(GraphDef, ReadsTheFirstGraphOfASavedModelInText) {
  const std::string meta_graph =
      "meta_graphs {\n meta_info_def { tags: 'serve' }\n graph_def {\n" + sample("call.pbtxt") + "}}\n";
  EXPECT_EQ(as_json(parse("saved_model_schema_version: 1\n" + meta_graph + meta_graph)),
            as_json(parse(sample("call.pbtxt"))));
}

TEST(GraphDef, ResultsFollowTheSignatureAndNotTheMapOfReturns) {
  const Graph graph = parse(R"(node { name: "call" op: "f" }
    library { function { signature { name: "f" output_arg { name: "first" } output_arg { name: "second" } }
      node_def { name: "a" op: "A" } node_def { name: "b" op: "B" }
      ret { key: "second" value: "b:out:0" } ret { key: "first" value: "a:out:0" } } })");
  EXPECT_THAT(edges_of(graph), ElementsAre("a>call", "b>call"));
}

TEST(GraphDef, ReadsDoublesAndRareTypesInTheBinaryForm) {
  const std::string tensor = number_field(1, 2) + field(6, std::string("\0\0\0\0\0\0\x04\x40", 8));
  const Graph graph = parse(field(1, field(1, "c") + field(2, "Const") +
                                         field(5, field(1, "value") + field(2, field(8, tensor))) +
                                         field(5, field(1, "T") + field(2, number_field(6, 112)))));
  EXPECT_EQ(attr_of(graph, "c", "value"), "2.5");
  EXPECT_EQ(attr_of(graph, "c", "T"), "qu8");
}

TEST(Nnabla, KeepsLoopsRolledInTextAndInAnArchive) {
  const Graph graph = parse(sample("loop.nntxt"));
  EXPECT_THAT(edges_of(graph), ElementsAre("x>start", "fc>start", "start>fc", "w>fc", "fc>end", "end>y"));
  EXPECT_EQ(graph.attr(graph.edge_attrs[1], "carried"), "true");
  EXPECT_EQ(groups_of_node(graph, "fc"), "step ×28");
  EXPECT_EQ(graph.kind[node_named(graph, "w")], NodeKind::kParameter);
  EXPECT_EQ(as_json(parse(zipped("network.nntxt", sample("loop.nntxt")))), as_json(graph));
}

TEST(Nnabla, DrawsEveryNetwork) {
  const std::string second = R"(network { function { name: "f" type: "Tanh" input: "x" output: "y" }
    variable { name: "x" shape { dim: 3 } } variable { name: "y" } name: "runtime" })";
  const Graph graph = parse(sample("loop.nntxt") + second);
  EXPECT_EQ(graph.ops_top_level, 3);
  EXPECT_EQ(graph.ops_total, 4);
  EXPECT_EQ(groups_of_node(graph, "f"), "runtime");
  EXPECT_EQ(graph.strings[graph.type[graph.tail[graph.first_operand[node_named(graph, "f")]]]], "f32[3]");
  EXPECT_EQ(as_json(parse(zipped({{"a.nntxt", sample("loop.nntxt")}, {"w.h5", "?"}, {"b.nntxt", second}}))),
            as_json(graph));
}

TEST(TorchExport, ReadsTheArchiveAndNeverAPickle) {
  const std::string archive = zipped("m/models/model.json", sample("exported.json"));
  const Graph graph = parse(archive);
  EXPECT_THAT(edges_of(graph), ElementsAre("x>l", "fc.weight>l", "l>a", "a.1>b"));
  EXPECT_EQ(graph.kind[0], NodeKind::kParameter);
  EXPECT_EQ(type_of(graph, "x"), "f32[s0,4]");
  EXPECT_EQ(attr_of(graph, "l", "bias"), "None");
  EXPECT_THAT(error_of(archive.substr(0, archive.size() - 30)), HasSubstr("cut off"));
  EXPECT_THAT(error_of(zipped("m/data.pkl", "x")), HasSubstr("pickled"));
}

TEST(ModelExplorer, OrdersOperandsByTheirInput) {
  const Graph graph = parse(sample("explorer.json"));
  EXPECT_THAT(edges_of(graph), ElementsAre("x>s", "x>d", "s.1>d"));
  EXPECT_EQ(groups_of_node(graph, "d"), "block");
  EXPECT_EQ(type_of(graph, "x"), "f32[2]");
}

TEST(ModelExplorer, ReadsNamedPortsMetadataAndGroupAttributes) {
  const Graph graph = parse(R"({"graphCollections": [{"label": "", "graphs": [{"id": "g",
    "groupNodeAttributes": {"cell": {"device": "npu"}}, "nodes": [
    {"id": "in", "label": "GraphInputs", "outputsMetadata": [{"id": "h"},
      {"id": "c", "attrs": [{"key": "tensor_name", "value": "state"}]}]},
    {"id": "a", "label": "Sub", "namespace": "cell", "inputsMetadata": [{"id": "lhs"}, {"id": "rhs"}], "incomingEdges": [
      {"sourceNodeId": "in", "sourceNodeOutputId": "h", "targetNodeInputId": "rhs"},
      {"sourceNodeId": "in", "sourceNodeOutputId": "c", "targetNodeInputId": "lhs"}]},
    {"id": "b", "label": "Neg", "namespace": "cell"}, {"id": "z", "label": "Abs"}]}]}]})");
  EXPECT_THAT(edges_of(graph), ElementsAre("in.1>a", "in>a"));
  EXPECT_EQ(graph.kind[0], NodeKind::kInput);
  EXPECT_EQ(attr_of(graph, "in", "tensor_name[c]"), "state");
  EXPECT_EQ(graph.attr(graph.group_attrs[0], "device"), "npu");
}

TEST(Matrix, ReadsEntriesAndEdgeLists) {
  const std::string header = "%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 3\n";
  EXPECT_THAT(edges_of(parse(header + "1 1 2.0\n2 1 -1e3\n3 2 1\n")), ElementsAre("2>1", "3>2"));
  EXPECT_THAT(error_of(header + "1 1 2.0\n"), HasSubstr("cut off"));
  EXPECT_THAT(error_of(header + "4 1 2.0\n"), StartsWith("in:4:1: this entry lies outside"));
  EXPECT_THAT(edges_of(parse("# pairs\n10 7\n7\t3 0.5\n")), ElementsAre("10>7", "7>3"));
}

TEST(Formats, ADanglingOperandIsNamedWithItsPlace) {
  const auto without = [](const std::string& name, const std::string& from, const std::string& to) {
    std::string text = sample(name);
    return error_of(text.replace(text.find(from), from.size(), to));
  };
  EXPECT_THAT(without("loop.mlir", "negate %b", "negate %q"), StartsWith("in:15:27: the value '%q'"));
  EXPECT_THAT(without("fusion.hlo", "reduce(p0", "reduce(q"), StartsWith("in:21:29: the operand 'q'"));
  EXPECT_THAT(without("branch.relay", "(%3)", "(%9)"), StartsWith("in:13:17: the variable '%9'"));
  EXPECT_THAT(without("dense.relax", "exp(gv)", "exp(q)"), StartsWith("in:20:23: the variable 'q'"));
}

TEST(Formats, AFileCutOffWithinABracketIsAnError) {
  for (const std::string name :
       {"loop.mlir", "fusion.hlo", "branch.relay", "dense.relax", "call.pbtxt", "loop.nntxt", "explorer.json",
        "gate.onnxtxt", "gate.textproto", "engine.json", "links.json"}) {
    const std::string text = sample(name);
    int open = 0;
    for (std::size_t size = 1; size <= text.size(); ++size) {
      if (text[size - 1] == '{' || text[size - 1] == '(') ++open;
      if (text[size - 1] == '}' || text[size - 1] == ')') --open;
      if (open == 0) continue;
      ASSERT_THAT(error_of(text.substr(0, size)), ContainsRegex("^in:[0-9]+:[0-9]+: "))
          << name << " cut at " << size;
    }
  }
}

}  // namespace
}  // namespace opweave::testing
