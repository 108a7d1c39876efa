#include "core/views/view.h"

namespace opweave {
namespace {

std::vector<std::int32_t> follow(std::vector<std::int32_t> ids, const std::vector<std::int32_t>& map) {
  for (std::int32_t& id : ids)
    if (id != kNone) id = map[id];
  return ids;
}

}  // namespace

View compose(const View& first, View second) {
  second.node_of = follow(first.node_of, second.node_of);
  second.edge_of = follow(first.edge_of, second.edge_of);
  for (std::size_t v = 0; v < second.origin.size(); ++v) {
    GroupId& group = second.collapsed_group[v];
    group = group == kNone ? first.collapsed_group[second.origin[v]] : first.group_origin[group];
  }
  second.origin = follow(std::move(second.origin), first.origin);
  second.group_origin = follow(std::move(second.group_origin), first.group_origin);
  return second;
}

}  // namespace opweave
