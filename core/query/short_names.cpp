#include "core/query/short_names.h"

#include <array>

namespace opweave {
namespace {

struct Namespace {
  std::string_view prefix;
  bool has_overloads = false;  // As in `aten.add.Tensor`.
};

// Dialects that are mixed in one file, such as `arith`, `linalg` and `scf`, tell ops apart, so they stay.
constexpr std::array<Namespace, 22> kNamespaces{{
    {"aten.", true},
    {"aten::", true},
    {"prims.", true},
    {"torch.aten.", true},
    {"torch.ops.aten.", true},
    {"prim::"},
    {"onnx::"},
    {"onnx."},
    {"stablehlo."},
    {"mhlo."},
    {"chlo."},
    {"vhlo."},
    {"sdy."},
    {"func."},
    {"tf."},
    {"tfl."},
    {"tosa."},
    {"relax.nn."},
    {"relax."},
    {"R.nn."},
    {"R."},
    {"_operator."},
}};

std::string_view without_namespace(std::string_view op) {
  constexpr std::string_view kUsualOverload = ".default";
  if (op.find_first_of(".:") == std::string_view::npos) return op;
  for (const Namespace& known : kNamespaces) {
    if (!op.starts_with(known.prefix)) continue;
    std::string_view rest = op.substr(known.prefix.size());
    if (known.has_overloads) rest = rest.substr(0, rest.find('.'));
    if (!rest.empty()) return rest;
  }
  if (op.size() > kUsualOverload.size() && op.ends_with(kUsualOverload))
    op.remove_suffix(kUsualOverload.size());
  return op;
}

std::string_view target_of(const Graph& graph, NodeId v) {
  for (const std::string_view key : {"custom_call_target", "call_target_name", "target_name", "symbol"}) {
    std::string_view target = graph.attr(graph.node_attrs[v], key);
    if (target.starts_with('@')) target.remove_prefix(1);
    if (target.size() >= 2 && target.starts_with('"') && target.ends_with('"'))
      target = target.substr(1, target.size() - 2);
    if (!target.empty()) return target;
  }
  return {};
}

}  // namespace

std::string short_op_name(const Graph& graph, NodeId v) {
  const std::string_view op = graph.strings[graph.op[v]];
  if (graph.format == "dot") return std::string(op);
  const std::string_view name = without_namespace(op);
  if (name == "custom-call" || name == "custom_call" || name == "ffi_call")
    if (const std::string_view target = target_of(graph, v); !target.empty()) return std::string(target);
  const bool is_title = name.size() != op.size() && graph.attr(graph.node_attrs[v], "collapsed") == "true";
  return std::string(is_title ? op : name);
}

}  // namespace opweave
