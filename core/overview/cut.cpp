#include "core/overview/cut.h"

#include <algorithm>
#include <queue>
#include <set>

#include "core/views/roll.h"

namespace opweave {
namespace {

using Kind = Part::Kind;

// In inches, as styles/overview.toml and the layered layout draw them.
constexpr double kLayerHeight = 0.80, kBoxHeight = 0.42, kNodeWidth = 2.5, kColumnGap = 1.5;
// Its smallest text, of 12 points, is then 11 pixels high.
constexpr double kPixelsPerInch = 68;
constexpr int kFewestNodes = 8;

struct Extent {
  int nodes = 0;
  double height = 0, width = 0;
};

// The parts are in the order of the computation, so one pass finds the longest path.
Extent extent_of(const Architecture& architecture, const Cut& cut) {
  const std::vector<Part>& parts = architecture.parts;
  const std::vector<PartId> stand_in = stand_ins(architecture, cut);
  std::set<std::pair<PartId, PartId>> edges;  // By head.
  std::pair<PartId, PartId> last;
  for (const Link& link : architecture.links)
    if (const std::pair edge(stand_in[link.to], stand_in[link.from]);
        edge.second < edge.first && edge != last)
      edges.insert(last = edge);
  Extent extent;
  std::map<PartId, int> bottom;
  std::map<int, int> abreast;
  auto edge = edges.begin();
  int boxes = 0, layers = 0;
  for (PartId p = 0; p < std::ssize(parts);
       p = stand_in[p] == p && cut.is_open[p] != 0 ? p + 1 : parts[p].end) {
    if (stand_in[p] != p) continue;
    const bool is_open = cut.is_open[p] != 0;
    boxes += is_open && parts[p].kind > Kind::kStretch && parts[parts[p].parent].kind != Kind::kStack;
    if (is_open && !parts[p].children.empty()) continue;
    int top = 0;
    for (; edge != edges.end() && edge->first <= p; ++edge) top = std::max(top, bottom[edge->second]);
    extent.nodes += is_open ? parts[p].last_node - parts[p].first_node : 1;
    layers = std::max(layers, bottom[p] = top + (is_open ? std::max(parts[p].ops * 2 / 3, 1) : 1));
    extent.width = std::max(extent.width, ++abreast[top] * kNodeWidth);
  }
  extent.height = layers * kLayerHeight + boxes * kBoxHeight;
  return extent;
}

class Chooser {
 public:
  Chooser(const Architecture& architecture, const OverviewLimits& limits)
      : architecture_(architecture), parts_(architecture.parts), limits_(limits) {
    cut_.is_open.resize(parts_.size());
  }

  Cut choose() && {
    constexpr int kMostTrials = 150;
    waiting_.push({Urgency::kFrame, 0, 0});
    for (int trial = 0; trial < kMostTrials && !waiting_.empty(); ++trial) {
      const Candidate candidate = waiting_.top();
      waiting_.pop();
      if (candidate.urgency == Urgency::kLastResort && extent_.nodes >= kFewestNodes) break;
      try_to_open(candidate);
    }
    cut_.wraps = columns_ > 1;
    return std::move(cut_);
  }

 private:
  enum class Urgency : std::uint8_t {
    kLastResort,  // Single ops, and the phases after the forward pass.
    kDetail,      // If there is room left.
    kMain,        // Worth another column.
    kFrame,       // What has no box of its own.
  };
  struct Candidate {
    Urgency urgency;
    std::int32_t ops;
    PartId part;
    bool operator<(const Candidate& other) const {
      return std::tuple(urgency, ops, other.part) < std::tuple(other.urgency, other.ops, part);
    }
  };

  [[nodiscard]] Urgency urgency_of(const Part& part) const {
    if (part.children.empty() || part.look == "backward" || part.look == "update")
      return Urgency::kLastResort;
    if (part.kind <= Kind::kStretch) return Urgency::kFrame;
    if (part.kind == Kind::kStack && parts_[part.children[0]].children.empty()) return Urgency::kLastResort;
    if (part.kind == Kind::kLayer)
      return parts_[part.children[0]].look == "ops" ? Urgency::kLastResort : Urgency::kDetail;
    return part.kind == Kind::kBlock ? Urgency::kDetail : Urgency::kMain;
  }

  // 0 if it is illegible however it is wrapped.
  [[nodiscard]] int columns_for(const Extent& extent, Urgency urgency) const {
    const double height = limits_.height_px / kPixelsPerInch, width = limits_.width_px / kPixelsPerInch;
    // One column reads so much better that it is worth trying where the estimate is a little too tall.
    if (extent.height <= (urgency >= Urgency::kMain ? 1.2 : 1) * height) return extent.width <= width ? 1 : 0;
    // Connectors take room at both ends of a column, and columns come out uneven.
    const int columns = static_cast<int>(extent.height / std::max(0.85 * height - 1.5, 1.0)) + 1;
    return columns * (extent.width + kColumnGap) <= width ? columns : 0;
  }

  void try_to_open(Candidate candidate) {
    const Part& part = parts_[candidate.part];
    const PartId block = cut_.shown_block(architecture_, candidate.part);
    const bool opens_block = block != kNone && parts_[block].kind == Kind::kBlock;
    // Once a block of one kind is open, others like it tell little more.
    const std::string_view kind =
        part.kind == Kind::kLayer || !part.name.ends_with(" block") ? "" : std::string_view(part.name);
    if (candidate.urgency == Urgency::kMain && (opened_kinds_.contains(kind) || 8 * part.ops < parts_[1].ops))
      return waiting_.push({Urgency::kDetail, 0, candidate.part});
    if (candidate.urgency == Urgency::kDetail && part.kind != Kind::kLayer && opened_kinds_.contains(kind) &&
        extent_.nodes >= kFewestNodes)
      return;
    cut_.is_open[candidate.part] = 1;
    if (opens_block) cut_.is_open[block] = 1;
    const Extent extent = extent_of(architecture_, cut_);
    const int columns = columns_for(extent, candidate.urgency);
    const bool is_needed = extent_.nodes < kFewestNodes && candidate.urgency != Urgency::kDetail;
    const bool fits = columns != 0 && (columns <= columns_ || candidate.urgency >= Urgency::kMain);
    if (extent.nodes > limits_.budget || !(fits || (is_needed && (columns != 0 || extent_.nodes < 2)))) {
      cut_.is_open[candidate.part] = 0;
      if (opens_block) cut_.is_open[block] = 0;
      return;
    }
    extent_ = extent;
    columns_ = std::max(columns_, columns);
    if (!kind.empty()) opened_kinds_.insert(kind);
    const std::vector<PartId> only{block};
    for (const PartId child : opens_block ? parts_[block].children : block != kNone ? only : part.children) {
      // What is within a stack counts for all of its blocks.
      const double share =
          1.0 * parts_[child].ops / std::max(parts_[block == kNone ? candidate.part : block].ops, 1);
      waiting_.push({urgency_of(parts_[child]),
                     static_cast<std::int32_t>(share * std::max(candidate.ops, part.ops)), child});
    }
  }

  const Architecture& architecture_;
  const std::vector<Part>& parts_;
  OverviewLimits limits_;
  Cut cut_;
  Extent extent_;
  int columns_ = 1;
  std::priority_queue<Candidate> waiting_;
  std::set<std::string_view> opened_kinds_;
};

// The child of `shown` that corresponds to a child of a part like it.
PartId counterpart(const std::vector<Part>& parts, const Part& like, std::size_t index, const Part& shown) {
  constexpr std::size_t kMostSearched = 64;
  const std::size_t near = std::min(index, shown.children.size() - 1);
  if (parts[shown.children[near]].token == parts[like.children[index]].token) return shown.children[near];
  for (std::size_t i = near > kMostSearched ? near - kMostSearched : 0;
       i < std::min(shown.children.size(), near + kMostSearched); ++i)
    if (parts[shown.children[i]].token == parts[like.children[index]].token &&
        (shown.look == "cell" || like.children.size() != shown.children.size()))
      return shown.children[i];
  return shown.children[near];
}

}  // namespace

PartId Cut::shown_block(const Architecture& architecture, PartId p) const {
  const Part& part = architecture.parts[p];
  if (part.kind != Kind::kStack) return kNone;
  const auto chosen = instance_of_stack.find(p);
  const std::int32_t instance = chosen != instance_of_stack.end() ? chosen->second
                                : part.is_recurrent()             ? 1
                                                                  : 0;
  return instance < 0 ? kNone : part.children[std::min<std::size_t>(instance, part.children.size() - 1)];
}

Cut choose_cut(const Architecture& architecture, const OverviewLimits& limits) {
  return Chooser(architecture, limits).choose();
}

void open_way_to(const Architecture& architecture, std::span<const NodeId> nodes, Cut& cut) {
  const std::vector<Part>& parts = architecture.parts;
  std::vector<std::uint8_t> is_reached(parts.size());
  for (const NodeId v : nodes) {
    for (PartId p = architecture.part_of_node[v]; p != kNone && is_reached[p] == 0; p = parts[p].parent) {
      is_reached[p] = cut.is_open[p] = 1;
      const PartId parent = parts[p].parent;
      if (parent == kNone || parts[parent].kind != Kind::kStack) continue;
      const auto instance =
          std::ranges::lower_bound(parts[parent].children, p) - parts[parent].children.begin();
      cut.instance_of_stack[parent] =
          is_reached[parent] != 0 ? kUnrolled : static_cast<std::int32_t>(instance);
    }
  }
}

std::vector<PartId> stand_ins(const Architecture& architecture, const Cut& cut) {
  const std::vector<Part>& parts = architecture.parts;
  std::vector<PartId> stand_in(parts.size());
  for (PartId p = 0; p < std::ssize(parts);) {
    // A part that has no children takes the first of those of its counterpart.
    PartId& shown = stand_in[p];
    while (parts[p].children.empty() && cut.is_open[shown] != 0 && !parts[shown].children.empty())
      shown = std::max(cut.shown_block(architecture, shown), parts[shown].children[0]);
    if (cut.is_open[shown] == 0 || parts[shown].children.empty()) {
      std::fill(stand_in.begin() + p, stand_in.begin() + parts[p].end, shown);
      p = parts[p].end;
      continue;
    }
    const PartId block = cut.shown_block(architecture, shown);
    for (std::size_t i = 0; i < parts[p].children.size(); ++i)
      stand_in[parts[p].children[i]] = block != kNone ? block : counterpart(parts, parts[p], i, parts[shown]);
    ++p;
  }
  return stand_in;
}

bool is_carried(const Architecture& architecture, const Cut& cut, PartId from, PartId to) {
  const std::vector<Part>& parts = architecture.parts;
  while (to < from || to >= parts[from].end) from = parts[from].parent;
  return cut.shown_block(architecture, from) != kNone;
}

}  // namespace opweave
