// What a person would call each part.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "core/buckets.h"
#include "core/hash.h"
#include "core/overview/draft.h"
#include "core/query/op_class.h"
#include "core/query/short_names.h"

namespace opweave::overview {
namespace {

using Nodes = std::span<const NodeId>;
using Naming = std::pair<std::string_view, std::string_view>;

template <std::size_t Count>
std::string_view look_up(const std::array<Naming, Count>& table, std::string_view key) {
  const auto found = std::ranges::find(table, key, &Naming::first);
  return found == table.end() ? "" : found->second;
}

// By look, or by a motif's name or variant.
constexpr std::array<Naming, 27> kNames{{
    {"self_attention", "self-attention"},
    {"cross_attention", "cross-attention"},
    {"mlp", "MLP"},
    {"gated_mlp", "gated MLP"},
    {"moe", "mixture of experts"},
    {"rotary", "rotary positions"},
    {"rms_norm", "RMS norm"},
    {"layer_norm", "layer norm"},
    {"batch_norm", "batch norm"},
    {"group_norm", "group norm"},
    {"instance_norm", "instance norm"},
    {"lstm", "LSTM cell"},
    {"gru", "GRU cell"},
    {"rnn", "RNN cell"},
    {"residual", "add"},
    {"scores", "softmax(Q Kᵀ) V"},
    {"routing", "choose experts"},
    {"gates", "gates"},
    {"combine", "weighted sum"},
    {"product", "matrix product"},
    {"sum", "add"},
    {"concat", "concatenate"},
    {"resample", "resize"},
    {"norm", "norm"},
    {"softmax", "softmax"},
    {"loss", "loss"},
    {"embedding", "embedding"},
}};

constexpr std::array<Naming, 14> kActivations{{{"relu", "ReLU"},
                                               {"max", "ReLU"},
                                               {"maximum", "ReLU"},
                                               {"gelu", "GELU"},
                                               {"erf", "GELU"},
                                               {"silu", "SiLU"},
                                               {"swish", "SiLU"},
                                               {"clamp", "ReLU6"},
                                               {"clip", "ReLU6"},
                                               {"hardtanh", "ReLU6"},
                                               {"leakyrelu", "leaky ReLU"},
                                               {"select", "ReLU"},
                                               {"selectn", "ReLU"},
                                               {"where", "ReLU"}}};

std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = 0;
  for (const char c : text) hash = hash_pair(hash, static_cast<unsigned char>(c));
  return hash;
}

// Compilers number their values, and JAX spells them with a few letters.
bool is_meaningful(const Graph& graph, std::string_view name) {
  if (graph.format == "jaxpr" || name.empty() || name[0] == '%' || name.find("::") != name.npos) return false;
  std::string letters;
  for (const unsigned char c : name)
    if (std::isalpha(c) || c >= 0x80) letters += static_cast<char>(std::tolower(c));
  for (const std::string_view generic :
       {"", "arg", "args", "param", "parameter", "val", "tuple", "w", "p", "inputs", "layer", "layers"})
    if (letters == generic) return false;
  return true;
}

// `q_proj` for `layers.0.q_proj.weight`, and `query` for `params__attn____query____kernel__.1`.
std::string module_of_weight(const Graph& graph, std::string_view name) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t end = std::min({name.find_first_of("./[]'\"", at), name.find("__", at), name.size()});
    if (end > at) words.push_back(name.substr(at, end - at));
    at = end + (name.substr(end).starts_with("__") ? 2 : 1);
  }
  while (!words.empty() && std::isdigit(static_cast<unsigned char>(words.back()[0]))) words.pop_back();
  if (words.size() < 2) return {};
  const bool is_plain = words.back() == "weight" || words.back() == "kernel" || words.back().size() == 1;
  const std::string_view word = words[words.size() - (is_plain ? 2 : 1)];
  return is_meaningful(graph, word) ? std::string(word) : "";
}

class LayerNamer {
 public:
  explicit LayerNamer(Draft& draft)
      : draft_(draft),
        graph_(draft.graph),
        flow_(draft.flow),
        nodes_(static_cast<int>(draft.parts.size()), graph_.node_count(),
               [&](NodeId v) { return draft.part_of_node[v]; }) {}

  void name(PartId p) {
    Part& part = draft_.parts[p];
    const std::string_view look = part.look;
    part.name = look_up(kNames, look);
    if (const MotifInstance* motif = instance_at(part)) name_motif(part, *motif, nodes_[p]);
    if (look == "linear") part.name = "linear";
    if (look == "activation")
      part.name = activation_in(nodes_[p]) + (has_sign(nodes_[p], Verb::kGate) ? ", multiply" : "");
    if (look == "pool") part.name = pooling_of(part.anchor);
    if (look == "join")
      part.name =
          flow_.verb[part.anchor] == Verb::kMultiply ? "multiply" : short_op_name(graph_, part.anchor);
    if (look == "ops") part.name = name_by_ops(graph_, nodes_[p]);
    if (look == "input" || look == "output") part.name = look;
    // Names from the file play no part in what is equal.
    part.sizeless_token = hash_text(part.name);
    const NodeId weight = weight_of(part.anchor);
    part.token = hash_pair(hash_pair(part.sizeless_token, has_types_ ? graph_.type[part.anchor] : 0),
                           weight == kNone ? 0 : graph_.type[weight]);
    for (const PartId child : part.children) {
      part.token += hash_pair(draft_.parts[child].token, 1);
      part.sizeless_token += hash_pair(draft_.parts[child].sizeless_token, 1);
    }
    if (look == "cell" && !part.children.empty()) part.token = part.sizeless_token = token_of_cell(part);
    if (look == "gates") part.token = part.sizeless_token;
    if (look == "linear") name_projection(part);
    if (look == "input" || look == "output") name_end(part, nodes_[p]);
  }

 private:
  // The instance that a part is, if it is one.
  [[nodiscard]] const MotifInstance* instance_at(const Part& part) const {
    constexpr std::array<std::string_view, 7> kWithin{"gates",   "linear",  "activation", "scores",
                                                      "routing", "combine", "output"};
    const MotifInstance* found = nullptr;
    if (std::ranges::find(kWithin, part.look) != kWithin.end()) return found;
    for (std::int32_t i = draft_.motifs.instance_of[part.anchor]; i != kNone;
         i = draft_.motifs.instances[i].parent)
      if (draft_.motifs.instances[i].anchor == part.anchor && (found == nullptr || part.parent == kNone))
        found = &draft_.motifs.instances[i];
    return found;
  }

  // Its largest operand that is made of weights.
  [[nodiscard]] NodeId weight_of(NodeId v) const {
    NodeId largest = kNone;
    for (const NodeId operand : flow_.operands(v))
      if (draft_.roles.role[operand] == Role::kWeight &&
          (largest == kNone || flow_.types.rank(operand) > flow_.types.rank(largest)))
        largest = operand;
    return largest;
  }

  // The steps of one recurrent layer share their weights, which tell them from those of the next layer. The
  // first step may lack a state, and so one of its products.
  std::uint64_t token_of_cell(const Part& cell) {
    std::vector<NodeId> weights;
    for (const PartId child : cell.children)
      if (const NodeId weight = weight_of(draft_.parts[child].anchor); weight != kNone)
        draft_.parts[child].token = weights.emplace_back(draft_.roles.weight[weight]);
    NodeId first = weights.empty() ? kNone : weights[0];
    for (const NodeId weight : weights)
      if (const auto known = first_weight_of_.find(weight); known != first_weight_of_.end())
        first = known->second;
    for (const NodeId weight : weights) first_weight_of_[weight] = first;
    return hash_pair(hash_text(cell.name), first);
  }

  [[nodiscard]] bool has_sign(Nodes nodes, Verb sign) const {
    return std::ranges::any_of(nodes, [&](NodeId v) { return draft_.motifs.sign[v] == sign; });
  }

  // x sigmoid(x) is SiLU, and x tanh(...) is GELU.
  [[nodiscard]] std::string activation_in(Nodes nodes) const {
    const auto is_data = [&](NodeId v) { return draft_.roles.role[v] == Role::kActivation; };
    const bool gates_itself = std::ranges::any_of(nodes, [&](NodeId v) {
      return draft_.motifs.sign[v] == Verb::kScale &&
             (flow_.verb[v] == Verb::kMultiply || flow_.verb[v] == Verb::kDivide) &&
             std::ranges::count_if(flow_.operands(v), is_data) > 1;
    });
    for (const NodeId v : nodes) {
      const Verb sign = draft_.motifs.sign[v];
      if (sign == Verb::kSigmoid) return gates_itself ? "SiLU" : "sigmoid";
      if (sign == Verb::kTanh) return gates_itself ? "GELU" : "tanh";
      const std::int32_t within = draft_.motifs.instance_of[v];
      if (sign != Verb::kActivation ||
          (within != kNone && draft_.motifs.instances[within].motif == Motif::kNorm))
        continue;
      for (const std::string& word : words_of_op(graph_.strings[graph_.op[v]]))
        if (const std::string_view known = look_up(kActivations, word); !known.empty())
          return std::string(known);
      return short_op_name(graph_, v);
    }
    return {};
  }

  [[nodiscard]] std::string pooling_of(NodeId v) const {
    std::string text = fmt::format("{}", fmt::join(words_of_op(graph_.strings[graph_.op[v]]), ""));
    for (const std::string_view key : {"to_apply", "applies"}) text += graph_.attr(graph_.node_attrs[v], key);
    if (graph_.attr(graph_.node_attrs[v], "PoolingType") == "MAX") return "max pool";
    return text.find("max") != std::string::npos ? "max pool" : "average pool";
  }

  // The kernel's window is the two equal dimensions at one end of its weight.
  [[nodiscard]] std::string convolution_of(NodeId v) const {
    const NodeId weight = weight_of(v);
    const std::vector<Dimension> sizes =
        weight == kNone ? std::vector<Dimension>{} : flow_.types.of(weight, 0).dimensions;
    if (sizes.size() != 4 ||
        !std::ranges::all_of(sizes, [](const Dimension& size) { return size.size.has_value(); }))
      return "conv";
    // LiteRT has it in the middle.
    if (graph_.format == "tflite")
      return fmt::format("{}conv {}×{}",
                         graph_.strings[graph_.op[v]].starts_with("DEPTHWISE") ? "depthwise " : "",
                         sizes[1].text(), sizes[2].text());
    const std::size_t at =
        std::max(sizes[0].size, sizes[1].size) < std::max(sizes[2].size, sizes[3].size) ? 0 : 2;
    const bool is_depthwise = sizes[at].size > 1 && sizes[at == 0 ? 2 : 1].size == 1 &&
                              sizes[at == 0 ? 3 : 0].size > 1 && draft_.roles.stage[v] > 1;
    return fmt::format("{}conv {}×{}", is_depthwise ? "depthwise " : "", sizes[at].text(),
                       sizes[at + 1].text());
  }

  void name_motif(Part& part, const MotifInstance& motif, Nodes nodes) const {
    part.name = look_up(kNames, motif.variant.empty() ? motif.name() : motif.variant);
    // Without its axes, a written-out norm of images may be over the batch, a group or a layer.
    if (motif.motif == Motif::kNorm && flow_.verb[motif.anchor] != Verb::kNorm &&
        std::ranges::any_of(
            nodes, [&](NodeId v) { return flow_.types.rank(v) > 3 && motif.variant == "layer_norm"; }))
      part.name = "norm";
    if (motif.motif == Motif::kConvBlock) {
      part.name = convolution_of(motif.anchor);
      if (has_sign(nodes, Verb::kNorm) || has_sign(nodes, Verb::kRoot)) part.name += ", norm";
    }
    if (motif.motif == Motif::kConvBlock || motif.motif == Motif::kResidual)
      if (const std::string activation = activation_in(nodes); !activation.empty())
        part.name += ", " + activation;
    if (motif.motif == Motif::kEmbedding &&
        std::ranges::count_if(nodes, [&](NodeId v) { return draft_.motifs.sign[v] == Verb::kEmbedding; }) > 1)
      part.name = "embeddings, summed";
    for (const PartId child : part.children) {
      const Part& inner = draft_.parts[child];
      if (inner.look == "rotary") part.detail = "rotary";
      if (inner.look == "activation") part.detail = inner.name.substr(0, inner.name.find(','));
    }
  }

  void name_projection(Part& part) const {
    const NodeId weight = weight_of(part.anchor);
    if (flow_.verb[part.anchor] == Verb::kConvolution) part.name = convolution_of(part.anchor);
    if (weight == kNone) return;
    const NodeId own = draft_.roles.weight[weight];
    part.detail =
        flow_.types.of(flow_.elements(own) == flow_.elements(weight) ? own : weight, 0).shape_text();
    std::string module = module_of_weight(graph_, graph_.strings[graph_.name[own]]);
    if (const GroupId g = graph_.group[part.anchor];
        module.empty() && part.parent != kNone && g != kNone && graph_.format == "onnx" &&
        draft_.parts[part.parent].look != "cell" && g != graph_.group[draft_.parts[part.parent].anchor] &&
        is_meaningful(graph_, graph_.strings[graph_.group_name[g]]))
      module = graph_.strings[graph_.group_name[g]];
    if (part.parent != kNone && !module.empty()) part.name = module;
  }

  void name_end(Part& part, Nodes nodes) const {
    const NodeKind kind = graph_.kind[part.anchor];
    const auto count = std::ranges::count_if(nodes, [&](NodeId v) { return graph_.kind[v] == kind; });
    std::string_view name = graph_.strings[graph_.name[part.anchor]];
    if (const std::size_t dot = name.rfind('.');
        dot != name.npos && name.find_first_not_of("0123456789", dot + 1) == name.npos)
      name = name.substr(0, dot);
    // The integers of a quantised model's input stand for real numbers.
    const bool is_quantised = !graph_.attr(graph_.node_attrs[part.anchor], "scale").empty();
    if (kind == NodeKind::kInput && !may_be_real(flow_, part.anchor) && !is_quantised && count == 1)
      part.name = "indices";
    if (count > 1) {
      part.name = fmt::format("{} {}s", count, part.look);
      return;
    }
    // An output often has just the name of the op before it.
    const Nodes operands = flow_.operands(part.anchor);
    const bool is_own = kind == NodeKind::kInput ||
                        (graph_.format != "hlo" && !operands.empty() &&
                         graph_.name[operands[0]] != graph_.name[part.anchor]) ||
                        graph_.format == "onnx";
    if (is_own && name != "input" &&
        (kind == NodeKind::kInput || classify_op(name.substr(0, name.find('_'))) == OpClass::kOther) &&
        is_meaningful(graph_, name) && name.size() <= 24)
      part.name = name;
    if (flow_.types.of_all(part.anchor).members.empty())
      part.detail = flow_.types.of_all(part.anchor).shape_text();
  }

  Draft& draft_;
  const Graph& graph_;
  const Flow& flow_;
  Buckets nodes_;
  // Some files give types only to their inputs and outputs, which must not set the last block apart.
  bool has_types_ = 4 * std::ranges::count(graph_.type, kEmptyString) < graph_.node_count();
  std::map<NodeId, NodeId> first_weight_of_;
};

// How many layers of each look a part holds, with those of a stack counted once.
std::map<std::string_view, int> census_of(const Draft& draft, PartId top) {
  std::map<std::string_view, int> census;
  for (std::vector<PartId> pending{top}; !pending.empty();) {
    const Part& part = draft.parts[pending.back()];
    pending.pop_back();
    if (part.kind == Part::Kind::kLayer) {
      ++census[part.look];
      if (part.name.starts_with("conv 1×1")) ++census["narrow"];
      if (part.name == "cross-attention" || part.name.starts_with("depthwise"))
        ++census[part.look == "conv" ? "depthwise" : "cross"];
    } else {
      pending.insert(pending.end(), part.children.begin(),
                     part.kind == Part::Kind::kStack ? part.children.begin() + 1 : part.children.end());
    }
  }
  return census;
}

std::string kind_of_block(std::map<std::string_view, int> has) {
  const bool feeds_forward = has["mlp"] + has["moe"] > 0;
  if (has["attention"] > 0 && feeds_forward)
    return has["cross"] > 0 ? "decoder block"
           : has["moe"] > 0 ? "MoE transformer block"
                            : "transformer block";
  if (has["cell"] > 0) return "recurrent step";
  if (has["conv"] > 0 && has["resample"] > 0) return "upsampling block";
  if (has["conv"] > 0 && has["concat"] > 0)
    return has["conv"] > 2 || has["pool"] > 0 ? "branching conv block" : "densely connected layer";
  if (has["conv"] > 0 && has["pool"] > 0) return "downsampling block";
  if (has["conv"] > 0 && has["add"] > 0) {
    if (has["depthwise"] > 0) return "inverted residual block";
    return has["narrow"] >= 2 && has["add"] == 1 ? "bottleneck block" : "residual block";
  }
  if (has["conv"] > 0) return "convolution block";
  if (has["attention"] > 0) return "attention block";
  return has["moe"] > 0 ? "MoE block" : has["mlp"] > 0 ? "MLP block" : "";
}

// The different names of its largest children, in their order.
std::string list_of_children(const Draft& draft, const Part& part) {
  constexpr std::size_t kMostNames = 3, kLongest = 44;
  std::vector<std::string> names;
  for (const bool minor : {false, true}) {
    for (const PartId child : part.children) {
      const Part& inner = draft.parts[child];
      const bool is_minor = inner.look == "add" || inner.look == "norm" || inner.look == "sum" ||
                            inner.look == "input" || inner.look == "output";
      const std::string name = inner.title().substr(0, inner.title().find(','));
      if (is_minor == minor && names.size() < kMostNames && std::ranges::find(names, name) == names.end() &&
          (names.empty() || fmt::format("{}, {}", fmt::join(names, ", "), name).size() <= kLongest))
        names.push_back(name);
    }
    if (!names.empty()) break;
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

void name_layers(Draft& draft) {
  LayerNamer namer(draft);
  // A part comes before those within it.
  for (auto p = static_cast<PartId>(draft.parts.size()); p-- > 0;) namer.name(p);
}

void name_by_content(Draft& draft, PartId p) {
  Part& part = draft.parts[p];
  const Part& first = draft.parts[part.children.front()];
  part.anchor = first.anchor;
  part.look = "block";
  part.token = part.sizeless_token = hash_pair(static_cast<int>(part.kind), part.count);
  for (const PartId child : part.children) {
    part.token = hash_pair(part.token, draft.parts[child].token);
    part.sizeless_token = hash_pair(part.sizeless_token, draft.parts[child].sizeless_token);
  }
  if (part.kind == Part::Kind::kStack) {
    part.name = first.title();
    part.look = first.look;
    return;
  }
  if (part.kind != Part::Kind::kStretch) part.name = kind_of_block(census_of(draft, p));
  const auto holds_blocks = [&](PartId child) {
    return draft.parts[child].count > 0 && draft.parts[child].name.find(" block") != std::string::npos;
  };
  if (part.name.ends_with(" block") && std::ranges::any_of(part.children, holds_blocks)) part.name += "s";
  if (part.name.empty()) part.name = list_of_children(draft, part);
}

std::string name_by_ops(const Graph& graph, std::span<const NodeId> nodes) {
  constexpr std::size_t kMostNames = 3;
  std::map<StringId, std::pair<int, NodeId>> tally;
  for (const NodeId v : nodes)
    if (graph.kind[v] == NodeKind::kOp) --tally.try_emplace(graph.op[v], 0, v).first->second.first;
  std::vector<std::tuple<bool, int, NodeId>> ranked;
  for (const auto& [op, count] : tally)
    ranked.emplace_back(classify_op(graph.strings[op]) == OpClass::kMovement, count.first, count.second);
  std::ranges::sort(ranked);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(ranked.size(), kMostNames); ++i)
    names.push_back(short_op_name(graph, std::get<2>(ranked[i])));
  return names.empty() ? "unused values" : fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace opweave::overview
