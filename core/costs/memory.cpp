// Each tensor that an op gives is a *buffer*: a new one, or one of its operands'. A buffer lives from the
// step that makes it to the last step that reads it.
#include "core/costs/memory.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "core/costs/op_view.h"
#include "core/query/fields.h"

namespace opweave {
namespace {

// Ops whose result is their first operand's memory: always, where the type stays the same, and in PyTorch.
constexpr std::string_view kViews =
    "bitcast reshape squeeze unsqueeze expanddims flatten identity stopgradient name shardingconstraint "
    "copydone allreducedone allgatherdone collectivepermutedone asyncdone ";
constexpr std::string_view kViewsIfUnchanged =
    "to convert convertelementtype cast typeas contiguous dropout customcall broadcastindim deviceput ";
constexpr std::string_view kTorchViews =
    "view unsafeview viewas reshapealias unflatten t transpose permute expand expandas slice select narrow "
    "split "
    "splitwithsizes chunk unbind alias detach asstrided ";

struct Buffer {
  double bytes;
  NodeId maker, last_user = kNone;
  int born, last;       // Steps.
  bool is_real = true;  // Else it is within a fusion, and never stored.
};

// A stretch of `Tracer::leaves_`: the buffers of a value's tensors, with tuples flattened.
struct Leaves {
  int first = 0, count = 0;
};

// A group whose operands must last until it ends: a loop, which reads them again, or a fusion, which is one
// step.
struct Enclosure {
  int first = INT32_MAX, last = 0;  // Steps.
  int outer = kNone;
  bool is_fused = false;  // It is a fusion, or lies in one.
};

class Tracer {
 public:
  explicit Tracer(const Flow& flow)
      : flow_(flow), graph_(flow.graph), steps_(graph_.node_count()), of_node_(graph_.node_count()) {
    find_enclosures();
    for (; step_ < steps_; ++step_) trace(flow.order[step_]);
  }

  // Whether the node is a part of a fusion, so that its result is never stored.
  [[nodiscard]] bool is_fused(NodeId v) const {
    int around = enclosure_of(v);
    if (flow_.holds_body(v) && is_fusion(v)) around = enclosures_[around].outer;
    return around != kNone && enclosures_[around].is_fused;
  }

  std::vector<Buffer> buffers;

 private:
  // The sizes of a type's tensors, and where each member's start among them.
  struct Flat {
    std::vector<double> bytes;
    std::vector<int> first_of_member;
  };
  enum class Aliasing : std::uint8_t { kNever, kIfUnchanged, kAlways };

  [[nodiscard]] bool is_fusion(NodeId v) const { return graph_.strings[graph_.op[v]].ends_with("fusion"); }
  [[nodiscard]] int enclosure_of(NodeId v) const {
    return graph_.group[v] == kNone ? kNone : enclosure_of_group_[graph_.group[v]];
  }

  void find_enclosures() {
    for (GroupId g = 0; g < graph_.group_count(); ++g) {
      const GroupId parent = graph_.group_parent[g];
      const int outer = parent == kNone ? kNone : enclosure_of_group_[parent];
      const NodeId holder = flow_.holder[g];
      const bool fuses = holder != kNone && is_fusion(holder);
      const bool encloses = fuses || (holder != kNone && flow_.verb[holder] == Verb::kLoop);
      enclosure_of_group_.push_back(encloses ? static_cast<int>(enclosures_.size()) : outer);
      if (encloses)
        enclosures_.push_back(
            {.outer = outer, .is_fused = fuses || (outer != kNone && enclosures_[outer].is_fused)});
      is_uncalled_.push_back(parent == kNone ? holder == kNone &&
                                                   graph_.attr(graph_.group_attrs[g], "body_of") == "function"
                                             : is_uncalled_[parent]);
    }
    const auto extend = [&](int e, int first, int last) {
      if (e == kNone) return;
      enclosures_[e].first = std::min(enclosures_[e].first, first);
      enclosures_[e].last = std::max(enclosures_[e].last, last);
    };
    for (int step = 0; step < steps_; ++step) extend(enclosure_of(flow_.order[step]), step, step);
    for (auto inner = enclosures_.rbegin(); inner != enclosures_.rend(); ++inner)
      extend(inner->outer, inner->first, inner->last);
  }

  const Flat& flat(const ValueType& type) {
    const auto [known, is_new] = flats_.try_emplace(&type);
    Flat& result = known->second;
    if (!is_new) return result;
    if (type.members.empty()) result.bytes = {type.bytes()};
    for (const ValueType& member : type.members) {
      result.first_of_member.push_back(static_cast<int>(result.bytes.size()));
      for (std::vector<const ValueType*> open{&member}; !open.empty();) {
        const ValueType* next = open.back();
        open.pop_back();
        if (next->members.empty()) result.bytes.push_back(next->bytes());
        for (auto inner = next->members.rbegin(); inner != next->members.rend(); ++inner)
          open.push_back(&*inner);
      }
    }
    result.first_of_member.push_back(static_cast<int>(result.bytes.size()));
    return result;
  }

  // All of `whole`, if it has no such member.
  Leaves member_of(Leaves whole, const ValueType& type, double index) {
    if (!(index >= 0 && index < static_cast<double>(type.members.size()))) return whole;
    const std::vector<int>& first = flat(type).first_of_member;
    const auto place = static_cast<std::size_t>(index);
    if (first.back() != whole.count) return whole;
    return {whole.first + first[place], first[place + 1] - first[place]};
  }

  Leaves leaves_of(EdgeId e) {
    const NodeId tail = graph_.tail[e];
    const ValueType& all = flow_.types.of_all(tail);
    return &flow_.types.of_edge(e) == &all ? of_node_[tail]
                                           : member_of(of_node_[tail], all, graph_.result[e]);
  }

  // A tuple that is nested in itself many times over is cut short.
  int affordable(int count) {
    count = static_cast<int>(std::clamp<std::int64_t>(spare_, std::min(count, 1), count));
    spare_ -= count;
    return count;
  }

  Leaves joined(EdgeId first, EdgeId end) {
    if (end - first == 1) return leaves_of(first);
    Leaves all{static_cast<int>(leaves_.size())};
    for (EdgeId e = first; e < end; ++e) {
      const Leaves part = leaves_of(e);
      for (int i = 0, count = affordable(part.count); i < count; ++i, ++all.count)
        leaves_.push_back(int{leaves_[part.first + i]});
    }
    return all;
  }

  void read(Leaves value, NodeId user, int until) {
    for (int i = 0, count = affordable(value.count); i < count; ++i) {
      Buffer& buffer = buffers[leaves_[value.first + i]];
      int last = until;
      NodeId reader = user;
      for (int e = enclosure_of(user); e != kNone && buffer.born < enclosures_[e].first;
           e = enclosures_[e].outer) {
        last = std::max(last, enclosures_[e].last);
        reader = flow_.order[enclosures_[e].last];
      }
      if (last >= buffer.last || buffer.last_user == kNone || graph_.kind[buffer.maker] != NodeKind::kOp)
        buffer.last_user = reader;
      buffer.last = std::max(buffer.last, last);
    }
  }

  // A result takes the buffer in its place in `given` if that has its size. Any other gets a new one.
  Leaves make(NodeId v, int born, int last, Leaves given = {}) {
    const std::vector<double>& sizes = flat(flow_.types.of_all(v)).bytes;
    const bool is_real = !is_fused(v);
    const Leaves made{static_cast<int>(leaves_.size()), affordable(static_cast<int>(sizes.size()))};
    for (int i = 0; i < made.count; ++i) {
      const int old = given.count == made.count ? leaves_[given.first + i] : kNone;
      if (old != kNone && !(buffers[old].bytes < sizes[i]) && !(buffers[old].bytes > sizes[i]) &&
          (buffers[old].is_real || !is_real)) {
        leaves_.push_back(old);
        continue;
      }
      leaves_.push_back(static_cast<int>(buffers.size()));
      buffers.push_back({.bytes = sizes[i], .maker = v, .born = born, .last = last, .is_real = is_real});
    }
    return made;
  }

  // A loop changes what it carries in place, so one tensor that starts two carried values must be copied.
  Leaves carried(NodeId v, Leaves given) {
    const Leaves made{static_cast<int>(leaves_.size()), affordable(given.count)};
    std::unordered_set<int> seen;
    for (int i = 0; i < made.count; ++i) {
      const int old = leaves_[given.first + i];
      const bool is_copy = !seen.insert(old).second;
      leaves_.push_back(is_copy ? static_cast<int>(buffers.size()) : old);
      if (is_copy) buffers.push_back({.bytes = buffers[old].bytes, .maker = v, .born = step_, .last = step_});
    }
    return made;
  }

  // An update may overwrite its operand, unless that still belongs to the caller.
  bool updates_in_place(NodeId v) {
    const Leaves old = leaves_of(graph_.first_operand[v]);
    if (flow_.verb[v] != Verb::kStore || old.count != 1) return false;
    const NodeId maker = buffers[leaves_[old.first]].maker;
    return graph_.kind[maker] != NodeKind::kInput || is_donated(maker);
  }

  bool aliases_operand(NodeId v) {
    const auto [known, is_new] = aliasing_.try_emplace(graph_.op[v]);
    if (is_new) {
      const std::vector<std::string> words = words_of_op(graph_.strings[graph_.op[v]]);
      const OpView op(flow_, v, words);
      const bool is_in_place = op.op().find("_.") != std::string_view::npos || op.op().ends_with('_');
      known->second = op.is(kViews) || (op.is("aten ") && (op.is(kTorchViews) || is_in_place))
                          ? Aliasing::kAlways
                      : op.is(kViewsIfUnchanged) ? Aliasing::kIfUnchanged
                                                 : Aliasing::kNever;
    }
    return known->second == Aliasing::kAlways ||
           (known->second == Aliasing::kIfUnchanged && flow_.verb[v] == Verb::kMove &&
            flow_.types.of_all(v) == flow_.types.of_edge(graph_.first_operand[v]));
  }

  void trace(NodeId v) {
    const EdgeId first = graph_.first_operand[v], end = graph_.first_operand[v + 1];
    const NodeKind kind = graph_.kind[v];
    const Verb verb = flow_.verb[v];
    const bool is_main = graph_.group[v] == kNone || !is_uncalled_[graph_.group[v]];
    Leaves& own = of_node_[v];
    if (kind == NodeKind::kOutput) return read(joined(first, end), v, is_main ? steps_ - 1 : step_);
    if (kind != NodeKind::kOp && first == end) {
      // An argument of a reduction's body stands for memory that is counted outside it.
      const bool stays = is_main && kind != NodeKind::kValue;
      own = make(v, stays ? 0 : step_, stays && !is_donated(v) ? steps_ - 1 : step_);
    } else if (first == end) {
      own = make(v, step_, step_);
    } else if (verb == Verb::kMember) {
      own = member_of(leaves_of(first), flow_.types.of_edge(first),
                      parse_number(graph_.attr(graph_.node_attrs[v], "index")));
    } else if (verb == Verb::kTuple ||
               (verb == Verb::kBarrier && graph_.strings[graph_.op[v]].ends_with("arrier"))) {
      own = joined(first, end);
    } else if (kind == NodeKind::kValue) {
      own = leaves_of(first);
      if (own.count > 1 && flow_.loop_of(v) != kNone && !is_fused(v)) own = carried(v, own);
    } else {
      for (EdgeId e = first; e < end && verb != Verb::kLeaf; ++e) read(leaves_of(e), v, step_);
      if (flow_.holds_body(v) && flow_.is_plumbing[v] != 0) {
        // What a loop stacks up, or a fusion writes, takes its room from their start.
        const bool encloses = verb == Verb::kLoop || is_fusion(v);
        const EdgeId from = flow_.first_body_result(v);
        own = make(v, encloses ? enclosures_[enclosure_of(v)].first : step_, step_,
                   joined(from, std::min(from + flow_.types.result_count(v), end)));
      } else {
        own = aliases_operand(v) || updates_in_place(v) ? leaves_of(first) : make(v, step_, step_);
      }
    }
  }

  // The caller has given it up, so that a result can take its place.
  [[nodiscard]] bool is_donated(NodeId v) const {
    return graph_.attr(graph_.node_attrs[v], "donated") == "true";
  }

  const Flow& flow_;
  const Graph& graph_;
  int steps_, step_ = 0;
  std::vector<Leaves> of_node_;
  std::vector<int> leaves_;
  std::vector<Enclosure> enclosures_;
  std::vector<int> enclosure_of_group_;
  std::vector<bool> is_uncalled_;  // Per group: it is in a function that the main one never calls.
  std::unordered_map<const ValueType*, Flat> flats_;
  std::unordered_map<StringId, Aliasing> aliasing_;
  std::int64_t spare_ = 8 * (std::int64_t{graph_.edge_count()} + graph_.node_count()) + (1 << 22);
};

}  // namespace

Memory::Memory(const Flow& flow) : live_bytes(flow.graph.node_count(), std::nan("")) {
  Tracer tracer(flow);
  std::vector<Buffer>& buffers = tracer.buffers;
  std::erase_if(buffers, [](const Buffer& buffer) { return !buffer.is_real; });
  std::int64_t known = 0;
  std::vector<double> change(flow.order.size() + 1);
  for (const Buffer& buffer : buffers) {
    const bool is_known = std::isfinite(buffer.bytes);
    if (flow.graph.kind[buffer.maker] == NodeKind::kOp) known += is_known ? 1 : -1;
    if (is_known) change[buffer.born] += buffer.bytes, change[buffer.last + 1] -= buffer.bytes;
  }
  if (known < 0 || buffers.empty()) return;
  std::partial_sum(change.begin(), change.end(), change.begin());
  for (std::size_t step = 0; step < flow.order.size(); ++step) live_bytes[flow.order[step]] = change[step];

  auto peak = static_cast<int>(std::max_element(change.begin(), change.end() - 1) - change.begin());
  for (const Buffer& buffer : buffers)
    if (buffer.born <= peak && peak <= buffer.last && buffer.bytes > 0)
      at_peak.push_back({buffer.bytes, buffer.maker, buffer.last_user});
  std::ranges::stable_sort(at_peak, std::greater{}, &Value::bytes);
  // An op says more than a constant before it, and a fusion more than its parts.
  while (peak + 1 < std::ssize(flow.order) && change[peak + 1] == change[peak] &&
         (flow.graph.kind[flow.order[peak]] != NodeKind::kOp || tracer.is_fused(flow.order[peak])))
    ++peak;
  peak_node = flow.order[peak];
}

}  // namespace opweave
