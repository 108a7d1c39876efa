#include "core/layout/validate.h"

#include <algorithm>
#include <string>

#include "core/error.h"
#include "core/layout/indexing.h"

namespace opweave {
namespace {

constexpr Length kLargestSize = 10'000 * kInch, kFurthest = 1'000'000 * kInch;

void require(bool holds, const char* column, const char* problem) {
  if (!holds) throw InputError(std::string("layout input: ") + column + " " + problem);
}

template <class T>
void require_length(const std::vector<T>& values, std::size_t count, const char* column) {
  require(values.empty() || values.size() == count, column, "has the wrong number of entries");
}

void require_ids(const std::vector<std::int32_t>& ids, int first, std::size_t end, const char* column) {
  const auto is_unknown = [&](int i) { return ids[i] < first || ids[i] >= static_cast<std::int64_t>(end); };
  require(!holds_for_any(count_of(ids), is_unknown), column, "names something that does not exist");
}

void require_sizes(const std::vector<Size>& sizes, const char* column) {
  const auto is_outsize = [&](int i) {
    return std::min(sizes[i].width, sizes[i].height) < 0 ||
           std::max(sizes[i].width, sizes[i].height) > kLargestSize;
  };
  require(!holds_for_any(count_of(sizes), is_outsize), column, "must lie between 0 and 10,000 inches");
}

}  // namespace

void validate(const LayoutInput& input, const LayoutOptions& options) {
  const std::size_t nodes = input.size.size(), edges = input.tail.size(), groups = input.group_parent.size();
  require_length(input.outline, nodes, "outline");
  require_length(input.group, nodes, "group");
  require_length(input.ordering, nodes, "ordering");
  require_length(input.position, nodes, "position");
  require_length(input.pinned, nodes, "pinned");
  require_length(input.block, nodes, "block");
  require_length(input.value_count, nodes, "value_count");
  require_length(input.phase, nodes, "phase");
  require_length(input.is_body, groups, "is_body");
  require(input.position.size() == nodes || (input.pinned.empty() && !options.keep_positions), "position",
          "is needed for every node");
  const auto is_near = [](Point p) {
    return std::max(std::abs(std::int64_t{p.x}), std::abs(std::int64_t{p.y})) <= kFurthest;
  };
  require(std::ranges::all_of(input.position, is_near), "position",
          "must lie within 1,000,000 inches of the origin");
  require(options.bundling >= 0 && options.bundling <= 1, "bundling", "must lie between 0 and 1");
  require(options.pull >= 0 && options.pull <= 1, "pull", "must lie between 0 and 1");
  require(input.head.size() == edges, "head", "has the wrong number of entries");
  require_length(input.trunk_class, edges, "trunk_class");
  require_length(input.weight, edges, "weight");
  require_length(input.min_length, edges, "min_length");
  require_length(input.length, edges, "length");
  require(
      std::ranges::all_of(input.length, [](Length length) { return length >= 0 && length <= kLargestSize; }),
      "length", "must lie between 0 and 10,000 inches");
  require_length(input.constraint, edges, "constraint");
  require_length(input.sequence, edges, "sequence");
  require_length(input.label_size, edges, "label_size");
  require_length(input.tail_port, edges, "tail_port");
  require_length(input.head_port, edges, "head_port");
  require_length(input.group_title, groups, "group_title");

  require_ids(input.tail, 0, nodes, "tail");
  require_ids(input.head, 0, nodes, "head");
  require_ids(input.group, kNone, groups, "group");
  require_ids(input.block, kNone, nodes, "block");
  for (const RankSet& set : input.rank_sets) require_ids(set.nodes, 0, nodes, "rank_sets");
  for (GroupId g = 0; g < static_cast<GroupId>(groups); ++g)
    require(input.group_parent[g] >= kNone && input.group_parent[g] < g, "group_parent",
            "must put parents first");

  require_sizes(input.size, "size");
  require_sizes(input.label_size, "label_size");
  require_sizes(input.group_title, "group_title");
  require_sizes({{input.node_gap, input.layer_gap}}, "node_gap and layer_gap");
  require(options.aspect.width > 0 && options.aspect.height > 0, "aspect", "must be positive");
}

}  // namespace opweave
