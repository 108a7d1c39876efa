// HLO, MLIR and jaxprs as compilers dump them. tests/python/test_dumps.py compares them with what real JAX
// holds.
#include "importers/hlo/hlo_proto.h"
#include "tests/importers/dumps/dumps.h"
#include "tests/importers/proto_writer.h"

namespace opweave::testing {
namespace {

TEST(HloText, AnElementOfATupleIsOneNodeHoweverOftenItIsWritten) {
  const std::string start = "ENTRY e {\n t = ((f32[2]{0}, s32[]), f32[4]) parameter(0)\n";
  const Graph graph = parse(start + "a = f32[4] add(%t#1, f32[4] t#1)\n b = s32[] negate(t#0#1) }");
  EXPECT_THAT(edges_of(graph),
              ElementsAre("t>t#1", "t#1>a", "t#1>a", "t>t#0", "t#0>t#0#1", "t#0#1>b", "b>b"));
  EXPECT_EQ(describe(graph, "t#0#1"), "get-tuple-element s32[]");
  EXPECT_EQ(attr_of(graph, "t#1", "index"), "1");
  EXPECT_THAT(error_of(start + "a = f32[] negate(t#2) }"), StartsWith("in:3:18: 't#2' is no element"));
  EXPECT_THAT(error_of(start + "a = f32[] negate(t#1#0) }"), StartsWith("in:3:18: 't#1#0' is no element"));
}

TEST(HloText, InstructionsAndComputationsMayStandWithinAnInstruction) {
  const Graph graph = parse(R"(HloModule m, entry_computation_layout={
      (f32[4]{0})->f32[4]{0}}
    ENTRY e {
      x = f32[4] parameter(0)
      y = add(x, f32[4] broadcast(f32[] constant(1)))
      ROOT z = f32[4] fusion(y), kind=kLoop, calls={ x = f32[4] parameter(0)  n = f32[4] negate(x) }, control-predecessors={x}
    })");
  EXPECT_THAT(edges_of(graph), ElementsAre("constant.anon>broadcast.anon", "x>y", "broadcast.anon>y", "y>n",
                                           "x>z", "n>z", "z>z"));
  EXPECT_EQ(describe(graph, "y"), "add");
}

TEST(HloText, AHeaderMayBeMissingOrBehindAPrefix) {
  const std::string
      callee = "%twice (p: f32[4]) -> f32[4] {\n  p = f32[4] parameter(0)\n  r = f32[4] add(p, p)\n}\n",
      body = callee + "ENTRY e {\n  a = f32[4] parameter(0)\n  b = f32[4] call(a), to_apply=twice\n}\n";
  EXPECT_THAT(
      stages_of("compiling HloModule m now\n" + body + "INFO:root:HloModule one\n" + body +
                logged("I0101 10:00:00.@ dump.cc:5] ", "HloModule two, is_scheduled=true\n\n" + body)),
      ElementsAre(": 4", "one: 4", "two: 4"));
  EXPECT_THAT(warnings_of(callee + "%other () -> f32[] {\n  c = f32[] constant(1)\n}\n"),
              ElementsAre(HasSubstr("no computation is marked ENTRY")));
}

std::string instruction(int id, const std::string& name, const std::string& opcode, const std::string& rest) {
  const std::string shape =
      number_field(2, 16) + field(3, "\x02\x03") + field(5, field(1, std::string("\1\0", 2)));
  return field(2, field(1, name) + field(2, opcode) + field(3, shape) + number_field(35, id) + rest);
}

std::string module_proto() {
  const std::string dot =
      field(36, "\x01\x01") + field(30, field(1, "\x01") + field(2, std::string(1, '\0')));
  const std::string callee = field(1, "square") + instruction(1, "p", "parameter", "") +
                             instruction(2, "d", "dot", dot) + number_field(5, 1) + number_field(6, 2);
  const std::string entry =
      field(1, "main") + instruction(3, "x", "parameter", "") +
      instruction(4, "f", "fusion", field(11, "kLoop") + field(36, "\x03") + field(38, "\x01")) +
      number_field(5, 2) + number_field(6, 4);
  return field(1, "m") + field(2, "main") + field(3, callee) + field(3, entry);
}

TEST(HloProto, GivesTheGraphOfItsTextWithinAnyWrapper) {
  const std::string text = as_json(parse(R"(HloModule m
    square { p = bf16[2,3]{1,0} parameter(0)
             d = bf16[2,3]{1,0} dot(p, p), lhs_contracting_dims={1}, rhs_contracting_dims={0} }
    ENTRY main { x = bf16[2,3]{1,0} parameter(0)  f = bf16[2,3]{1,0} fusion(x), kind=kLoop, calls=square })"));
  const std::string module = module_proto(), profile = "other data" + field(1, module);
  for (const std::string& bytes : {module, field(1, module), field(1, field(1, module))})
    EXPECT_EQ(as_json(parse(bytes)), text);
  EXPECT_EQ(as_json(hlo::read_proto(std::string_view(profile).substr(10), profile, "in")), text);
}

TEST(HloProto, AFileCutOffOrDamagedIsAnErrorWithAPlace) {
  std::string module = module_proto();
  for (std::size_t size = 0; size < module.size(); ++size)
    ASSERT_THAT(error_of(module.substr(0, size)), ContainsRegex("^in(: byte |:[0-9]+:)[0-9]+: ")) << size;
  module.back() = 9;
  EXPECT_THAT(error_of(module), HasSubstr("no instruction has the id 9"));
}

const std::string kFunction =
    "func.func @f(%a: f32) -> f32 {\n  %0 = math.sin %a : f32\n  return %0 : f32\n}\n";

TEST(MlirLog, EachDumpIsAGraphOfItsOwn) {
  const std::string module = "module @m {\n" + kFunction + "}\n";
  EXPECT_THAT(stages_of("// -----// IR Dump After CSE (cse) //----- //\n" + kFunction +
                        "\nwarning: {\n}\n// *** IR Dump Before Inliner ***\n#map = affine_map<() -> ()>\n" +
                        module + module + "// -----\n// a comment\n" + kFunction + "// -----\n"),
              ElementsAre("After CSE (cse): 3", "Before Inliner: 3", "m: 3", ": 3"));
  EXPECT_THAT(stages_of("module {\n}\n" + module), ElementsAre(": 0", "m: 3"));
  EXPECT_THAT(error_of(kFunction + kFunction), StartsWith("in:5:1: the function 'f' is defined twice"));
}

TEST(MlirLog, EachModuleKeepsItsOwnLocationsAndFunctions) {
  const auto module = [](const std::string& name) {
    return "#loc1 = loc(\"" + name + "\")\nmodule {\n  func.func @f(%a: f32 loc(#loc1)) {\n" +
           "    %0 = math.sin %a : f32 loc(#loc2)\n    return\n  }\n} loc(#loc)\n#loc = loc(unknown)\n#loc2 "
           "= loc(\"" +
           name + ".py\":1:2)\n";
  };
  const std::string log = module("x") + module("y") + "INFO:root:" + module("z");
  Contents contents(log, "in", {});
  ASSERT_EQ(contents.size(), 3);
  for (const std::string name : {"x", "y", "z"}) {
    const Graph graph = contents.take(name[0] - 'x');
    EXPECT_THAT(edges_of(graph), ElementsAre(name + ">%0"));
    EXPECT_EQ(attr_of(graph, "%0", "source"), name + ".py:1:2");
  }
  const Graph nested =
      parse("module {\nmodule @a {\nfunc.func @main(%x: f32) { %r = call @f(%x) : (f32) -> f32 }\n" +
            kFunction + "}\nmodule @b {\nfunc.func @f(%b: f32) { return %b : f32 }\n}\n}");
  EXPECT_THAT(edges_of(nested), ElementsAre("%x>%0", "%0>%r", "%b>%b"));
}

TEST(MlirTypes, StandardOpsThatListOtherTypesGetTheirOwn) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"affine.apply #map(%i)", "index"},
      {"arith.constant true", "i1"},
      {"math.fpowi %x, %x : f32, i32", "f32"},
      {"complex.abs %x : complex<f64>", "f64"},
      {"vector.extract %x[0] : f32 from vector<4xf32>", "f32"},
      {"vector.shuffle %x, %x [0] : vector<2xf32>, vector<2xf32>", ""},
      {"linalg.transpose ins(%x : tensor<3x2xf32>) outs(%t : tensor<2x3xf32>) permutation = [1, 0]",
       "tensor<2x3xf32>"},
      {"bufferization.to_tensor %x : memref<4xf32, 1>", "tensor<4xf32>"},
      {"llvm.getelementptr %x[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32", "!llvm.ptr"},
      {"llvm.extractvalue %x[1, 0] : !llvm.struct<(ptr, array<2 x i64>)>", "i64"},
      {"llvm.extractvalue %x[0] : !llvm.struct<(ptr, i64)>", "!llvm.ptr"},
      {"tt.advance %x, [%i] : <tensor<8xf16>>", "!tt.ptr<tensor<8xf16>>"},
      {"tt.load %x : !tt.ptr<tensor<8xf16>>", "tensor<8xf16>"},
      {"scf.index_switch %i -> i32\n case 2 {\n scf.yield %x : i32\n }", "i32"}};
  for (const auto& [op, type] : cases) {
    const Graph graph =
        parse("llvm.func weak_odr fastcc @f(%x: i32, %i: index, %t: tensor<2x3xf32>) {\n %r = " + op + "\n}");
    EXPECT_EQ(graph.strings[graph.type[node_named(graph, "%r")]], type) << op;
  }
}

TEST(MlirTypes, AGuessIsSettledByAUseOrElseWarnedOf) {
  const std::string start = "func.func @f(%a: tensor<4xf32>) {\n  %n = some.size %a : tensor<4xf32>\n";
  EXPECT_THAT(warnings_of(start + "}"),
              ElementsAre(StartsWith("in:2:8: the type of this 'some.size' is a guess")));
  for (const char* use :
       {"return %n : index }", "some.use %n : (index) -> () }", "%m = arith.addi %n, %n : index }"}) {
    EXPECT_THAT(warnings_of(start + use), IsEmpty());
    EXPECT_EQ(describe(parse(start + use), "%n"), "some.size index");
  }
}

TEST(Mlir, ConstantsAreNumbersResultsHaveNamesAndALoopsBodyTakesWhatItsTestPasses) {
  const Graph graph = parse(R"(func.func @main(%x: f32) -> (f32, f32 {jax.result_info = "result['a']['b']"}) {
    %tenth = stablehlo.constant dense<1.000000e-01> : tensor<f32>
    %least = "stablehlo.constant"() <{value = dense<0xFF80> : tensor<bf16>}> : () -> tensor<bf16>
    %seven = llvm.mlir.constant(7 : i64) : i64
    %r = scf.while (%a = %x) : (f32) -> f32 {
      %b = math.sin %a : f32
      scf.condition(%seven) %b : f32
    } do {
    ^bb0(%c: f32):
      scf.yield %c : f32
    }
    return %x, %r : f32, f32
  })");
  EXPECT_EQ(attr_of(graph, "%tenth", "value"), "0.1");
  EXPECT_EQ(attr_of(graph, "%least", "value"), "-inf");
  EXPECT_EQ(attr_of(graph, "%seven", "value"), "7");
  EXPECT_THAT(edges_of(graph),
              ElementsAre("%x>%a", "%a>%b", "%b>%c", "%seven>%r", "%b>%r", "%c>%r", "%x>%x", "%r>a.b"));
}

TEST(JaxprForms, ReferencesMessagesAndUnusualNames) {
  const Graph graph = parse(R"(let my f] = { lambda ; p:f32[]. let q:f32[] = sin p in (q,) : { <Effect> } } in
{ lambda ; r:Ref{f32[4]} s:Ref{f32[4]} i:i32[]. let
    a:f32[], r{bitcast(int32)}[i:i+2] <- r{bitcast(int32)}[i:i+2], 2e-05:f32[]
    dma_start(p0) r[:2] -> s[...]
    semaphore_wait[dec] s[...] 1:i32[]
    debug_print[
      fmt=loss = {}
] x:f32[] = y
      ordered=False
    ] a
    b:f32[] = jit[name=my f] jaxpr=my f]] a
  in (b,) })");
  EXPECT_THAT(edges_of(graph),
              ElementsAre("r>a", "2e-05>a", "i>a", "r>", "s>", "s>", "1>", "a>", "a>q", "q>b", "b>b"));
  EXPECT_EQ(groups_of(graph, node_named(graph, "q")), "my f]");
  EXPECT_THAT(error_of("{ lambda ; r:Ref{f32[]}. let\n  r[...] <- gone\n in () }"),
              HasSubstr("'gone' is not defined"));
}

TEST(JaxprForms, ALogHoldsSeveral) {
  const std::string jaxpr =
      "let f = { lambda ; p:f32[]. let  in (p,) } in\n{ lambda ; a:f32[]. let\n    b:f32[] = jit[jaxpr=f] "
      "a\n  in (b,) }\n";
  EXPECT_THAT(stages_of(jaxpr + "again: " + jaxpr + logged("[@] ", jaxpr)), ElementsAre(": 3", ": 3", ": 3"));
}

}  // namespace
}  // namespace opweave::testing
