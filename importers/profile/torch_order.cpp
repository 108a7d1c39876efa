#include "importers/profile/torch_order.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <unordered_map>

#include "core/analysis/flow.h"
#include "core/costs/costs.h"
#include "core/hash.h"
#include "core/query/fields.h"
#include "importers/profile/alignment.h"

namespace opweave::profile {
namespace {

// Equal for `aten::add_`, `aten.add.Tensor` and fx's `iadd`.
std::string plain_name(std::string_view op) {
  std::vector<std::string> words = words_of_op(op);
  std::erase_if(words, [](const std::string& word) {
    return word.empty() || word == "torch" || word == "ops" || word == "nn" || word == "functional" ||
           word == "c";
  });
  if (words.empty()) return {};
  const std::string& name = words[words.size() > 1 ? 1 : 0];
  const std::string plain = name == "iadd"      ? "add"
                            : name == "imul"    ? "mul"
                            : name == "truediv" ? "div"
                                                : name;
  return op.find("backward") == std::string_view::npos ? plain : plain + " backward";
}

using Shape = std::vector<double>;

// Of the inputs that have dimensions, as the trace lists them: `[[ 1 16][][ 8]]`.
std::vector<Shape> first_shapes(std::string_view text, std::size_t most) {
  std::vector<Shape> shapes;
  for (std::size_t at = 0; shapes.size() < most && (at = text.find("[ ", at)) != std::string_view::npos;) {
    const std::size_t end = std::min(text.find(']', at), text.size());
    shapes.emplace_back();
    for (++at; at < end;) {
      const std::size_t next = std::min(text.find(' ', at + 1), end);
      shapes.back().push_back(parse_number(text.substr(at, next - at)));
      at = next;
    }
  }
  return shapes;
}

std::uint64_t as_count(double number) {
  return static_cast<std::uint64_t>(std::fmin(std::fmax(number, 0), 1e18));
}

std::uint64_t hash_recorded_shapes(std::string_view text, int wanted) {
  std::uint64_t hash = 0;
  for (const Shape& shape : first_shapes(text, wanted))
    for (const double size : shape) hash = hash_pair(hash, as_count(size));
  return hash;
}

std::uint64_t hash_operand_shapes(const Flow& flow, NodeId v, int wanted) {
  std::uint64_t hash = 0;
  for (EdgeId e = flow.graph.first_operand[v]; e < flow.graph.first_operand[v + 1] && wanted > 0; ++e) {
    const ValueType& type = flow.types.of_edge(e);
    if (std::isnan(type.elements()) || !type.members.empty()) return 0;
    for (const Dimension& dimension : type.dimensions) hash = hash_pair(hash, dimension.size.value_or(0));
    wanted -= !type.dimensions.empty();
  }
  return hash;
}

// How many matrix products an op computes by itself, and not through the ops that it calls.
int products_in(std::string_view op) {
  constexpr std::array<std::string_view, 5> kPlain{"aten::mm", "aten::bmm", "aten::addmm", "aten::baddbmm",
                                                   "aten::_addmm_activation"};
  if (std::ranges::count(kPlain, op) > 0) return 1;
  return op.starts_with("aten::_scaled_dot_product") && op.find("math") == op.npos &&
                 op.find("backward") == op.npos
             ? 2
             : 0;
}

// Of each of those products. One without shapes fits no product of a known size.
std::uint64_t multiply_adds(std::string_view op, std::string_view recorded) {
  const std::size_t left = op.find("add") == std::string_view::npos ? 0 : 1;
  const std::vector<Shape> shapes = first_shapes(recorded, left + 2);
  if (shapes.size() < left + 2 || shapes.back().size() < 2) return UINT64_MAX;
  const double across = shapes.back().rbegin()[products_in(op) - 1];
  return as_count(std::accumulate(shapes[left].begin(), shapes[left].end(), across, std::multiplies{}));
}

// A fused layer, or a graph that was decomposed, has the same products under other names and shapes. So with
// `by_work`, all matrix products are one kind of step, and are told apart by their multiply-adds.
class Matcher {
 public:
  Matcher(const TorchOps& ops, const Analyses& graph, bool by_work)
      : ops_(ops), graph_(graph), by_work_(by_work) {
    for (std::int32_t i = 0; i < std::ssize(ops.events); ++i)
      if (const auto [word, is_new] = word_of_.try_emplace(ops.events[i]->name); is_new && ops.is_op(i))
        word->second = static_cast<std::int32_t>(words_.intern(plain_name(ops.name(i))));
    inputs_compared_.resize(words_.size());
    list_steps();
  }

  std::int32_t place(std::vector<Sample>& samples) {
    enum class Passes : std::uint8_t { kForward, kBackward, kBoth };
    const std::vector<std::int32_t> outermost = find_outermost();
    for (const Passes passes : {Passes::kForward, Passes::kBackward, Passes::kBoth}) {
      std::vector<std::int32_t> chosen = outermost;
      std::erase_if(chosen, [&](std::int32_t i) {
        return passes == (ops_.backward_of[i] == kNone ? Passes::kBackward : Passes::kForward);
      });
      std::vector<Step> ran(chosen.size());
      std::ranges::transform(chosen, ran.begin(), [&](std::int32_t i) { return step_of(i); });
      const Alignment alignment = align(ran, steps_);
      // Sizes alone may agree by chance, so then few products may be left over.
      std::int64_t balance = 0;
      for (std::size_t k = 0; k < ran.size(); ++k)
        if (ran[k].op == kAnyProduct) balance += alignment.of_event[k].step == kNone ? -9 : 1;
      if (!alignment.is_whole || balance < 0) continue;
      for (std::size_t k = 0; k < chosen.size(); ++k)
        if (const auto [run, step] = alignment.of_event[k]; step != kNone)
          samples[chosen[k]] = {.run = run, .node = nodes_[step]};
      return alignment.runs;
    }
    return 0;
  }

 private:
  static constexpr std::int32_t kAnyProduct = -1;

  // The graph's ops that the trace has by name. If it has no products, the first op is the landmark.
  void list_steps() {
    const Graph& graph = graph_.graph();
    const Flow& flow = graph_.flow();
    std::unordered_map<StringId, std::int32_t> word_of;
    for (NodeId v = 0; v < graph.node_count(); ++v) {
      if (graph.kind[v] != NodeKind::kOp || flow.holds_body(v)) continue;
      const auto [word, is_new] = word_of.try_emplace(graph.op[v]);
      if (is_new)
        word->second = static_cast<std::int32_t>(words_.find(plain_name(graph.strings[graph.op[v]])));
      const Verb verb = flow.verb[v];
      if (by_work_ && (verb == Verb::kProduct || verb == Verb::kAttention)) {
        const int products = verb == Verb::kProduct ? 1 : 2;
        steps_.insert(steps_.end(), products,
                      {kAnyProduct, as_count(graph_.costs().matmul_flops[v] / 2 / products), true});
      } else if (word->second != kEmptyString || is_linear(verb)) {
        // An export repeats the heads of attention's keys, where an eager run shares them.
        const int inputs = inputs_compared_[word->second] =
            is_linear(verb) && verb != Verb::kAttention ? 2 : 1;
        steps_.push_back({word->second, hash_operand_shapes(flow, v, inputs), is_linear(verb)});
      }
      nodes_.resize(steps_.size(), v);
    }
    if (!steps_.empty() && std::ranges::none_of(steps_, &Step::is_landmark))
      for (Step& step : steps_) step.is_landmark = step.op == steps_.front().op;
  }

  [[nodiscard]] int products_of(std::int32_t i) const { return by_work_ ? products_in(ops_.name(i)) : 0; }

  // An op that the graph lacks may have been decomposed into the ones within it.
  std::vector<std::int32_t> find_outermost() {
    std::vector<std::int32_t> outermost;
    std::vector<bool> is_taken(ops_.events.size());
    for (std::int32_t i = 0; i < std::ssize(ops_.events); ++i) {
      const std::int32_t word = word_of_[ops_.events[i]->name];
      is_taken[i] = ops_.parent[i] != kNone && is_taken[ops_.parent[i]];
      if (is_taken[i] || (products_of(i) == 0 && (word == kEmptyString || inputs_compared_[word] == 0)))
        continue;
      is_taken[i] = true;
      outermost.insert(outermost.end(), std::max(products_of(i), 1), i);
    }
    return outermost;
  }

  Step step_of(std::int32_t i) {
    const std::string_view recorded = ops_.trace.strings[ops_.events[i]->detail];
    if (products_of(i) > 0) return {kAnyProduct, multiply_adds(ops_.name(i), recorded)};
    const std::int32_t word = word_of_[ops_.events[i]->name];
    return {word, hash_recorded_shapes(recorded, inputs_compared_[word])};
  }

  const TorchOps& ops_;
  const Analyses& graph_;
  bool by_work_;
  StringTable words_;                                   // The plain names of the ops that ran.
  std::unordered_map<StringId, std::int32_t> word_of_;  // By an event's name.
  std::vector<int> inputs_compared_;                    // Per word; 0 if the graph has no such op.
  std::vector<Step> steps_;
  std::vector<NodeId> nodes_;  // Per step.
};

}  // namespace

TorchOps::TorchOps(const Trace& of)
    : trace(of),
      events(events_of(of, Event::Kind::kTorchOp)),
      parent(find_parents(events)),
      backward_of(events.size(), kNone) {
  for (std::int32_t i = 0; i < std::ssize(events); ++i) {
    if (parent[i] != kNone) backward_of[i] = backward_of[parent[i]];
    if (name(i).starts_with("autograd::engine::evaluate_function")) backward_of[i] = i;
  }
}

bool TorchOps::is_op(std::int32_t i) const {
  const std::string_view own = name(i);
  return (own.find("::") != std::string_view::npos && own.find("autograd::") == std::string_view::npos) ||
         own.starts_with("triton_") || own.starts_with("cpp_fused");
}

std::int32_t place_by_order(const TorchOps& ops, const Analyses& graph, std::vector<Sample>& samples) {
  if (const std::int32_t runs = Matcher(ops, graph, false).place(samples); runs > 0) return runs;
  return Matcher(ops, graph, true).place(samples);
}

}  // namespace opweave::profile
