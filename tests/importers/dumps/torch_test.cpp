// PyTorch's dumps. tests/python/test_dumps.py compares them with what real PyTorch holds.
#include <filesystem>

#include "core/analysis/analyses.h"
#include "core/analysis/phases.h"
#include "importers/log/folder.h"
#include "importers/torch/spelling.h"
#include "tests/importers/dumps/dumps.h"

namespace opweave::testing {
namespace {

TEST(Fx, CodeGivesEachNodeWithItsOperandsAndType) {
  const Graph graph = parse(sample("readable.fx.txt"));
  EXPECT_THAT(edges_of(graph),
              ElementsAre("l_x_>linear", "fc.weight>linear", "linear>y", "y>y_1", "l_x_>y_1", "y_1>setitem",
                          "s0>setitem", "y_1>max_1", "max_1.1>where", "where>gt", "y_1>gelu", "y_1>neg",
                          "gt>cond", "gelu>cond", "neg>cond", "cond>out", "out>out"));
  EXPECT_EQ(describe(graph, "fc.weight"), "parameter f32[8,8]");
  EXPECT_EQ(describe(graph, "y_1"), "iadd f32[s0,8]");
  EXPECT_EQ(describe(graph, "max_1"), "aten.max.dim (?, i64[s0])");
  EXPECT_EQ(describe(graph, "gt"), "gt bool[s0]");
  EXPECT_EQ(attr_of(graph, "max_1", "dim"), "1");
  EXPECT_EQ(attr_of(graph, "gelu", "approximate"), "tanh");
  EXPECT_EQ(attr_of(graph, "y_1", "source"), "model.py:8");
  EXPECT_EQ(attr_of(graph, "y_1", "code"), "y += x  # a residual");
  EXPECT_EQ(groups_of(graph, node_named(graph, "linear")), "fc");
  EXPECT_EQ(groups_of(graph, node_named(graph, "neg")), "cond/false_graph_0");
  EXPECT_EQ(graph.ops_top_level, 9);
  EXPECT_EQ(graph.ops_total, 11);
}

TEST(Fx, TheListingAndTheTableGiveTheirNodes) {
  const Graph listing = parse(sample("listing.fx.txt"));
  EXPECT_THAT(edges_of(listing),
              ElementsAre("x>seq_0", "x>size", "seq_0>getitem", "size>getitem", "getitem>einsum",
                          "head.scale>einsum", "einsum>cat", "einsum>cat", "cat>cat"));
  EXPECT_EQ(attr_of(listing, "einsum", "equation"), "ij,j->i");
  EXPECT_EQ(attr_of(listing, "cat", "dim"), "-1");
  const Graph table = parse(sample("table.fx.txt"));
  EXPECT_THAT(edges_of(table), ElementsAre("x>relu", "relu>add", "x>add", "add>to", "to>to"));
  EXPECT_EQ(describe(table, "relu"), "relu");
  EXPECT_EQ(attr_of(table, "to", "device"), "cpu");
}

TEST(Fx, ReadsWhatAFormatterHasWrappedAndTheInputsOfARepro) {
  const Graph graph = parse(R"(class Repro(torch.nn.Module):
    def __init__(self):
        super().__init__()

    def forward(
        self,
        a,  # the first
        b,
    ):
        mm = (
            torch.ops.aten.mm.default(
                a, b
            )
        )
        a = b = None
        return (mm,)

def load_args(reader):
    buf0 = reader.storage(None, 64, dtype_hint=torch.bfloat16)
    reader.tensor(buf0, (4, 8), dtype=torch.bfloat16, is_leaf=True)  # a
    reader.tensor(buf0, (8,), is_leaf=True)  # b
)");
  EXPECT_THAT(edges_of(graph), ElementsAre("a>mm", "b>mm", "mm>mm"));
  EXPECT_EQ(describe(graph, "a"), "input bf16[4,8]");
  EXPECT_EQ(describe(graph, "b"), "input f32[8]");
}

std::string module_with(const std::string& body) {
  return "class M(torch.nn.Module):\n  def forward(self, x, p_w):\n    " + body + "\n";
}

TEST(Fx, ModuleStacksAreGroupsAndAnOlderSignatureNamesWeights) {
  const Graph graph = parse(module_with(
      R"(# nn_module_stack: {'k': ('', 'M'), 'l': ('net', 'N'), 'm': ('net.0', 'L')} # File: m.py:1 in f, code: y
    a = x * p_w
    b = a.relu()
    # Annotation: {'module_fqn': 'net.1'} File: m.py:2 in f, code: z
    c = b.sin()
    d = c.cos()
    # File: m.py:3 in f, code: return -z
    e = -d
    return e
Graph signature: ExportGraphSignature(input_specs=[InputSpec(kind=<InputKind.USER_INPUT: 1>, arg=TensorArgument(name='x'), target=None), InputSpec(kind=<InputKind.BUFFER: 3>, arg=TensorArgument(name='p_w'), target='net.0.w')])
Range constraints: {})"));
  EXPECT_EQ(groups_of(graph, node_named(graph, "b")), "net/0");
  EXPECT_EQ(groups_of(graph, node_named(graph, "d")), "net/1");
  EXPECT_EQ(attr_of(graph, "net.0.w", "buffer"), "true");
}

TEST(Fx, CodeThatFxDoesNotPrintIsRefusedAndAMissingLineIsNoticed) {
  for (const char* line :
       {"y = F.relu(self.fc(x))", "y = torch.relu(x + p_w)", "y = x.view(2).t()", "y = x + x * x",
        "y = x.view(x.size(0))", "if x:", "y = torch.relu(torch.sin(x))", "import os"})
    EXPECT_THAT(error_of(module_with(line + std::string("\n    return x"))), StartsWith("in:3:")) << line;
  EXPECT_THAT(error_of(module_with("y = x\n    a, = fx_pytree.tree_flatten_spec(y)\n    return x")),
              StartsWith("in:5:12: the node 'x' is not defined"));
  EXPECT_THAT(error_of(module_with("x = x.relu()\n    return x")), HasSubstr("defined twice"));
  EXPECT_THAT(error_of(module_with("y = torch.sin(gone);  gone = None\n    return y")),
              StartsWith("in:3:27: the node 'gone' is not defined"));
  EXPECT_THAT(warnings_of(module_with("y = torch.sin(gone)\n    return y")),
              ElementsAre(StartsWith("in:3:19: 'gone' is not defined")));
}

TEST(Inductor, NodesTakeTheBuffersTheyReadAndAFusedKernelIsAGroup) {
  const Graph graph = parse(sample("fusion.inductor.txt"));
  EXPECT_THAT(edges_of(graph), ElementsAre("arg0_1>op0", "arg1_1>op0", "op0>op1", "op1>op2", "arg2_1>op2",
                                           "op0>op2", "op2>buf2"));
  EXPECT_EQ(graph.attr(graph.edge_attrs[5], "control"), "true");
  EXPECT_EQ(describe(graph, "op0"), "mm bf16[4,8]");
  EXPECT_EQ(describe(graph, "op1"), "sum (mul) f32[4]");
  EXPECT_EQ(describe(graph, "op2"), "rsqrt (mul) f32[4]");
  EXPECT_EQ(describe(graph, "arg2_1"), "input f32[4]");
  EXPECT_EQ(groups_of(graph, node_named(graph, "op2")), "op1_op2");
  EXPECT_EQ(graph.group_count(), 1);
}

std::string without_line(const std::string& name, std::string_view start) {
  std::string text = sample(name);
  const std::size_t line = text.find(start);
  return text.erase(line, text.find('\n', line) - line);
}

TEST(TorchDumps, AMissingLineCostsNoEdgeInSilence) {
  EXPECT_THAT(error_of(without_line("fusion.inductor.txt", "op1: ")),
              StartsWith("in:19:1: expected a member of the fused kernel"));
  EXPECT_THAT(error_of(without_line("fusion.inductor.txt", "op2.unmet_dependencies = [MemoryDep('buf1'")),
              StartsWith("in:36:1: 'op2' lacks its unmet_dependencies"));
  EXPECT_THAT(warnings_of(without_line("listing.fx.txt", "%size :")),
              ElementsAre(HasSubstr("'size' is not defined")));
}

TEST(Inductor, AnOldKernelThatOnlyNamesItsMembersIsOneOp) {
  const Graph graph = parse(R"(buf0: NopKernelSchedulerNode(ConcatKernel)
buf0.writes = [StarDep(name='buf0')]
buf0.unmet_dependencies = []
buf0.met_dependencies = []
buf0.users = [NodeUser(node=SchedulerNode(name='buf1'), can_inplace=False)]
buf1_buf2: FusedSchedulerNode(NoneType)
buf1_buf2.writes = [MemoryDep('buf1', c0, {c0: 4}), MemoryDep('buf2', c0, {c0: 4})]
buf1_buf2.unmet_dependencies = [MemoryDep('buf0', c0, {c0: 4})]
buf1_buf2.met_dependencies = []
buf1_buf2.users = None
buf1_buf2.snodes = ['buf1', 'buf2'])");
  EXPECT_THAT(edges_of(graph), ElementsAre("buf0>buf1_buf2"));
  EXPECT_EQ(describe(graph, "buf1_buf2"), "fusion");
}

TEST(TorchDumps, AFileCutOffAnywhereIsAnErrorWithAPlace) {
  for (const std::string name :
       {"readable.fx.txt", "listing.fx.txt", "table.fx.txt", "fusion.inductor.txt"}) {
    const std::string text = sample(name), whole = as_json(parse(text));
    for (std::size_t size = 0; size < text.size(); ++size) {
      const std::string_view part = std::string_view(text).substr(0, size);
      if (const std::string error = error_of(part); error != "loaded") {
        ASSERT_THAT(error, ContainsRegex("^in:[0-9]+:[0-9]+: ")) << name << size;
      } else {
        ASSERT_EQ(as_json(parse(part)), whole) << name << size;
      }
    }
  }
}

TEST(TorchDumps, ALogHoldsItsGraphsBehindAnyPrefix) {
  const std::string code = "TRACED GRAPH\n ===== Forward graph 0 =====\n" + sample("readable.fx.txt");
  const std::string log =
      "Traceback:\n  def forward(self, x):\n    return self.f(x)\n" +
      logged("[rank0]:V0101 09:00:00.1 7 torch/x.py:12] [0/0] [__aot_graphs] ", code) + "a warning\n" +
      logged("[2024-01-01 10:00:00,@] torch._dynamo: [DEBUG] ",
             "AFTER FUSION\n" + sample("fusion.inductor.txt")) +
      sample("fusion.inductor.txt") + sample("fusion.inductor.txt") +
      "INFO:root:" + sample("listing.fx.txt") + logged("(worker pid=7) ", sample("table.fx.txt")) +
      sample("readable.fx.txt") + sample("readable.fx.txt");
  EXPECT_THAT(stages_of(log), ElementsAre("Forward graph 0: 15", "AFTER FUSION: 7", ": 7", ": 7", ": 8",
                                          ": 5", ": 15", ": 15"));
  EXPECT_THAT(warnings_of(log), ElementsAre("in: holds 8 graphs; only the first is used"));
  EXPECT_THAT(error_of(logged("I0101 x.py:1] ", module_with("return gone"))), StartsWith("in:3:26: "));
}

TEST(TorchDumps, TheSourceIsTheInnermostFrameOfTheModel) {
  EXPECT_EQ(torch::source_of_traceback(R"(File "/m/train.py", line 3, in main
  File "/m/torch/net.py", line 21, in forward
  File "/env/site-packages/torch/nn/modules/linear.py", line 134, in forward)"),
            "/m/torch/net.py:21");
  EXPECT_EQ(torch::source_of_traceback(R"(File "torch/a.py", line 1, in f; File "torch/b.py", line 2, in g)"),
            "torch/b.py:2");
}

// The dumps that a folder with these files holds.
std::vector<std::string> dumps_among(const std::string& folder, const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    const std::filesystem::path path = std::filesystem::path(folder) / file;
    std::filesystem::create_directories(scratch_path(path.parent_path().string()));
    write_scratch(path.string(), "");
  }
  std::vector<std::string> dumps = dumps_in_folder(scratch_path(folder));
  for (std::string& dump : dumps) dump.erase(0, scratch_path(folder).size() + 1);
  return dumps;
}

TEST(Folders, ACompilersGraphsComeInItsOrderAndItsOtherFilesAreLeftOut) {
  const std::vector<std::string> torch =
      dumps_among("debug", {"run/dynamo/debug.log", "run/m_backward_3.1/fx_graph_runnable.py",
                            "run/m_forward_1.0/fx_graph_readable.py.zst",
                            "run/m_forward_1.0/fx_graph_runnable.py", "run/m_forward_1.0/ir_post_fusion.txt",
                            "run/m_forward_1.0/ir_pre_fusion.txt", "run/m_forward_1.0/output_code.py"});
  ASSERT_THAT(torch,
              ElementsAre("run/m_forward_1.0/fx_graph_readable.py.zst", "run/m_forward_1.0/ir_pre_fusion.txt",
                          "run/m_forward_1.0/ir_post_fusion.txt", "run/m_backward_3.1/fx_graph_runnable.py"));
  EXPECT_FALSE(is_next_pass(torch[0], torch[1]));
  EXPECT_TRUE(is_next_pass(torch[1], torch[2]));
  EXPECT_THAT(
      dumps_among("xla",
                  {"module_0010.g.before_optimizations.hlo.pb", "module_0002.f.cpu_after_optimizations.txt",
                   "module_0002.f.cpu_after_optimizations-buffer-assignment.txt",
                   "module_0002.f.before_optimizations.txt", "module_0002.f.before_optimizations.hlo.pb",
                   "module_0002.f.0003.simplify.after_cse.before_dce.txt", "module_0002.f.ir-no-opt.ll"}),
      ElementsAre("module_0002.f.before_optimizations.txt",
                  "module_0002.f.0003.simplify.after_cse.before_dce.txt",
                  "module_0002.f.cpu_after_optimizations.txt", "module_0010.g.before_optimizations.hlo.pb"));
  EXPECT_THAT(dumps_among("own", {"10.dot", "2.dot", ".hidden", "old/1.dot"}),
              ElementsAre("2.dot", "10.dot"));
}

TEST(TorchDumps, AllFormsOfALlamasForwardGraphAgree) {
  OPWEAVE_SKIP_WITHOUT_SHARED("models/llama2_compile");
  const std::string folder = shared_path("models/llama2_compile/");
  const std::vector<Graph> log = load_all(folder + "torch_logs.txt.zst");
  ASSERT_EQ(log.size(), 6);
  for (const char* name : {"fx_graph_readable.py.zst", "fx_graph_runnable.py.zst"})
    EXPECT_EQ(edges_of(load(folder + "model__0_forward_1.0/" + name)), edges_of(log[2]));
  const Graph before = load(folder + "model__0_forward_1.0/ir_pre_fusion.txt.zst"),
              after = load(folder + "model__0_forward_1.0/ir_post_fusion.txt.zst");
  EXPECT_THAT(edges_of(after), ::testing::UnorderedElementsAreArray(edges_of(before)));
  EXPECT_GT(after.group_count(), before.group_count());
}

TEST(TorchDumps, AJointGraphsBackwardPassBeginsAtItsTangents) {
  OPWEAVE_SKIP_WITHOUT_SHARED("models/llama2_compile");
  const Analyses joint(std::move(load_all(shared_path("models/llama2_compile/torch_logs.txt.zst")).at(1)));
  const auto phase_of = [&](std::string_view name) {
    return joint.phases().phase[node_named(joint.graph(), name)];
  };
  EXPECT_EQ(phase_of("mm_14"), Phase::kForward);
  EXPECT_EQ(phase_of("mm_16"), Phase::kBackward);
}

}  // namespace
}  // namespace opweave::testing
