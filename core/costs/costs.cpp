#include "core/costs/costs.h"

#include <array>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "core/costs/products.h"
#include "core/query/fields.h"

namespace opweave {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

double nothing(const OpView& /*op*/) { return 0; }
double result_elements(const OpView& op) { return op.result().elements(); }
double input_elements(const OpView& op) { return op.operand(0).elements(); }

double pooled_elements(const OpView& op) {
  if (op.is_backward()) return result_elements(op);
  for (const std::string_view key :
       {"window_dimensions", "kernel_size", "kernel_shape", "ksize", "pool_size", "kernel"})
    if (const std::string_view window = op.attr(key); !window.empty())
      return result_elements(op) * product_of(first_list(window));
  const std::string_view window = op.after("{size");
  return window.empty() ? input_elements(op) : result_elements(op) * product_of(first_list(window));
}

// A scatter that combines takes an operation for each update, and one that overwrites takes none.
double scattered_elements(const OpView& op) {
  const bool combines = op.mentions("add") || !op.attr("to_apply").empty() || op.is_set("accumulate");
  return combines ? op.operand(2).elements() : 0;
}

// An op's FLOPs are `each` times what `count` gives.
struct CostRule {
  Verbs verbs;
  double (*count)(const OpView& op);
  double each = 1;
  bool is_matmul = false;
};

using enum Verb;

constexpr Verbs kPointwiseVerbs = kAdd | kSubtract | kMultiply | kDivide | kNegate | kMaximum | kSelect |
                                  kPointwise | kPower | kSquare | kRoot | kExp | kLog | kSigmoid | kTanh |
                                  kActivation | kTrig;

constexpr std::array kRules{
    CostRule{
        kLeaf | kCall | kLoop | kTuple | kMember | kBarrier | kMove | kSlice | kStore | kGather | kResample,
        nothing},
    CostRule{kConcat, scattered_elements},
    CostRule{kProduct, multiply_adds_of_product, 2, true},
    CostRule{kConvolution, multiply_adds_of_convolution, 2, true},
    CostRule{kAttention, multiply_adds_of_attention, 2, true},
    CostRule{kLstm | kGru | kRnn, multiply_adds_of_recurrence, 2, true},
    CostRule{kPointwiseVerbs, result_elements},
    // Two reductions, and three pointwise steps.
    CostRule{kNorm | kSoftmax | kLoss, input_elements, 5},
    CostRule{kReduce | kTopK, input_elements},
    CostRule{kPool, pooled_elements},
};

// Ops without a verb that compute nothing themselves.
constexpr std::string_view kFreeOps =
    "cond conditional if case switch merge br condbr noop afterall adddependency createtoken send senddone "
    "recv recvdone "
    "infeed outfeed assert debugcallback debugprint getdimensionsize dim ";

const CostRule* rule_for(Verb verb, const OpView& op) {
  for (const CostRule& rule : kRules)
    if (rule.verbs.has(verb)) return &rule;
  return op.is(kFreeOps) ? kRules.data() : nullptr;
}

// Whether the op only gives the results of a body, which has been counted already. A reduction's or a
// kernel's body is for single elements or tiles instead.
bool is_counted_by_body(const Flow& flow, NodeId v) {
  const Graph& graph = flow.graph;
  if (!flow.holds_body(v) || graph.first_operand[v] == graph.first_operand[v + 1]) return false;
  const ValueType& given = flow.types.of_edge(graph.first_operand[v + 1] - 1);
  return graph.format == "onnx" || (given == flow.types.of(v, flow.types.result_count(v) - 1) &&
                                    (given.rank() != 0 || flow.verb[v] == kOther));
}

class Words {
 public:
  explicit Words(const Graph& graph) : graph_(graph) {}

  const std::vector<std::string>& of(NodeId v) {
    StringId name = graph_.op[v];
    if (graph_.strings[name].ends_with("call"))
      for (const Attr& attr : graph_.attrs(graph_.node_attrs[v]))
        if (graph_.strings[attr.key].find("call_target") != std::string_view::npos) name = attr.value;
    const auto [known, is_new] = words_.try_emplace(name);
    if (is_new) known->second = words_of_op(graph_.strings[name]);
    return known->second;
  }

 private:
  const Graph& graph_;
  std::unordered_map<StringId, std::vector<std::string>> words_;
};

}  // namespace

Costs::Costs(const Flow& flow) : flops(flow.graph.node_count()), matmul_flops(flow.graph.node_count()) {
  const Graph& graph = flow.graph;
  // A view that was saved as a graph has lost the ops that its nodes stand for.
  const bool may_be_folded = graph.strings.find("covers") != kEmptyString;
  Words words(graph);
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    if (graph.kind[v] != NodeKind::kOp) continue;
    const bool is_typed =
        !std::isnan(flow.types.elements(v)) || (graph.uses_of(v).empty() && flow.verb[v] == kLeaf);
    untyped_ops += !is_typed;
    if (is_counted_by_body(flow, v)) continue;
    const OpView op(flow, v, words.of(v));
    const bool is_folded = may_be_folded && parse_number(op.attr("covers")) > 1;
    // Without types, a name alone may belong to anything.
    const bool is_bare = graph.type[v] == kEmptyString && graph.format == "dot";
    const CostRule* rule = is_folded || is_bare ? nullptr : rule_for(flow.verb[v], op);
    const double count = rule == nullptr ? kUnknown : rule->each * rule->count(op) * flow.runs(v);
    flops[v] = std::isfinite(count) ? count : kUnknown;
    if (rule == nullptr || rule->is_matmul) matmul_flops[v] = flops[v];
    uncounted_ops += is_typed && std::isnan(flops[v]);
  }
}

}  // namespace opweave
