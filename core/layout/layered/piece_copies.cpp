#include "core/layout/layered/piece_copies.h"

#include <algorithm>

#include "core/layout/layered/sparse_graph.h"

namespace opweave::layered {
namespace {

// A network's blocks take turns among a few kinds at most. More models would only slow the search.
constexpr std::size_t kMostModels = 8;

void widen(Size& size, Size to) { size = {std::max(size.width, to.width), std::max(size.height, to.height)}; }

}  // namespace

void PieceCopier::Numbering::clear() {
  if (!things_.empty()) std::ranges::fill(slots_, kNone);
  things_.clear();
}

int& PieceCopier::Numbering::slot_of(std::uint64_t thing) {
  std::size_t at = (thing ^ thing >> 32U) * 0x9e3779b97f4a7c15ULL >> 32U;
  while (slots_[at &= slots_.size() - 1] != kNone && things_[slots_[at]] != thing) ++at;
  return slots_[at];
}

int PieceCopier::Numbering::of(std::uint64_t thing) {
  if (2 * things_.size() == slots_.size()) {
    slots_.assign(2 * slots_.size(), kNone);
    for (int number = 0; number < size(); ++number) slot_of(things_[number]) = number;
  }
  int& slot = slot_of(thing);
  if (slot == kNone) {
    slot = size();
    things_.push_back(thing);
  }
  return slot;
}

void PieceCopier::describe_group(GroupId g, GroupId outer) {
  for (; g != outer; g = source_.group_parent[g]) {
    const int known = groups_.size();
    if (description_.emplace_back(groups_.of(g)) < known) return;
  }
  description_.push_back(kNone);
}

// It must hold all that GraphMaker reads, but for the sizes.
void PieceCopier::describe(const Contents& contents) {
  const Piece& piece = whole_.pieces.list[contents.piece];
  for (Numbering* numbering : {&groups_, &tags_, &blocks_, &values_, &users_}) numbering->clear();
  description_ = {static_cast<int>(piece.section), piece.is_body, count_of(contents.nodes)};
  for (int local = 0; local < count_of(contents.nodes); ++local) {
    const NodeId v = contents.nodes[local];
    whole_.local_node[v] = local;
    description_.push_back(static_cast<int>(whole_.section(v)) |
                           static_cast<int>(value_or(source_.outline, v, Outline::kBox)) << 2);
    if (!source_.group.empty()) describe_group(source_.group[v], piece.group);
    if (piece.is_body && !source_.block.empty())
      description_.push_back(source_.block[v] == kNone ? kNone : blocks_.of(source_.block[v]));
  }
  const bool has_more = !source_.weight.empty() || !source_.min_length.empty() ||
                        !source_.constraint.empty() || !source_.value_count.empty();
  constexpr std::size_t kWords = 4, kMoreWords = 4;
  const std::size_t words = kWords + (has_more ? kMoreWords : 0), first = description_.size();
  description_.resize(first + words * contents.stages.size());
  int* word = description_.data() + first;
  for (const int s : contents.stages) {
    const EdgeId e = whole_.edge_of_stage[s];
    const NodeId tail = source_.tail[e], head = source_.head[e];
    const bool is_first = s == graphs_.first_stage[e], is_last = s + 1 == graphs_.first_stage[e + 1];
    const int tag = value_or(whole_.tag, e, 0), edge_class = whole_.edge_class(e);
    word[0] = is_first | is_last << 1 | (tag != 0) << 2 | (tag != 0 && whole_.shares_tag[tag] != 0) << 3 |
              has_label(source_, e) << 4 | value_or(whole_.climbs, e, 0) << 5 |
              static_cast<int>(whole_.section(tail)) << 6;
    word[1] = is_first   ? whole_.local_node[tail]
              : tag != 0 ? tags_.of(tag)
                         : values_.of(std::uint64_t{static_cast<std::uint32_t>(edge_class)} << 32U | tail);
    word[2] = is_last ? whole_.local_node[head] : tag != 0 ? tags_.of(tag) : users_.of(head);
    word[3] = is_first ? edge_class : 0;
    if (has_more) {
      word[4] = value_or(source_.weight, e, 1);
      word[5] = value_or(source_.min_length, e, 1);
      word[6] = value_or(source_.constraint, e, 1);
      word[7] = value_or(source_.value_count, tail, 1);
    }
    word += words;
  }
}

void PieceCopier::take_graph(Model& model, const Contents& contents) {
  PieceGraph &from = graphs_.of_piece[model.contents.piece], &to = graphs_.of_piece[contents.piece];
  const std::span<const int> stages = model.contents.stages;
  if (model.owner_position.empty()) {
    model.owner_position.resize(from.owners.size());
    for (int k = count_of(stages) - 1; k >= 0; --k) model.owner_position[graphs_.stages[stages[k]].edge] = k;
  }
  to.prototype = model.contents.piece;
  for (int k = 0; k < count_of(stages); ++k) {
    graphs_.stages[contents.stages[k]].edge = graphs_.stages[stages[k]].edge;
    whole_.gate_of_stage[contents.stages[k]] = whole_.gate_of_stage[stages[k]];
  }
  to.stand_ins = from.stand_ins;
  for (int local = 0; local < count_of(to.stand_ins); ++local) {
    StandIn& stand_in = to.stand_ins[local];
    if (stand_in.kind == StandIn::kNode) {
      widen(from.input.size[local], source_.size[stand_in.number = contents.nodes[local]]);
    } else if (stand_in.kind != StandIn::kGate) {
      stand_in.number = tags_.low_half(model.tags.of(stand_in.number));
    }
  }
  to.owners.resize(from.owners.size());
  for (EdgeId local = 0; local < count_of(to.owners); ++local) {
    const EdgeId e = to.owners[local] = whole_.edge_of_stage[contents.stages[model.owner_position[local]]];
    if (has_label(from.input, local)) widen(from.input.label_size[local], source_.label_size[e]);
  }
  to.source_group = from.source_group;
  for (GroupId local = 0; local < count_of(to.source_group); ++local) {
    const GroupId g = to.source_group[local] = groups_.low_half(model.groups.of(to.source_group[local]));
    widen(from.input.group_title[local], value_or(source_.group_title, g, {}));
  }
}

bool PieceCopier::copy(const Contents& contents) {
  // Ports and ordered edges are rare, and are left to find_prototypes().
  if (!source_.tail_port.empty() || !source_.head_port.empty() || !source_.ordering.empty()) return false;
  describe(contents);
  const auto model = std::ranges::find(models_, description_, &Model::description);
  if (model != models_.end()) {
    take_graph(*model, contents);
    return true;
  }
  if (models_.size() == kMostModels) models_.erase(models_.begin());
  models_.push_back({.contents = contents, .description = description_, .groups = groups_, .tags = tags_});
  return false;
}

}  // namespace opweave::layered
