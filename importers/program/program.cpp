#include "importers/program/program.h"

#include <algorithm>
#include <numeric>

#include "core/limits.h"

namespace opweave {

std::vector<std::int32_t> positions(std::int64_t first, std::int64_t last) {
  std::vector<std::int32_t> range(std::max<std::int64_t>(0, last - first));
  std::iota(range.begin(), range.end(), first);
  return range;
}

BodyId Program::add_body(StringId name) {
  check_node_count(std::ssize(bodies) + 1);
  bodies.emplace_back().name = name;
  return static_cast<BodyId>(bodies.size() - 1);
}

OpId Program::add_argument(BodyId body, const OpRecord& record) {
  return bodies[body].arguments.emplace_back(add_op(body, record));
}

void Program::set_bodies(OpId op, std::vector<BodyUse> uses, StringId title) {
  if (uses.empty()) return;
  ops[op].holder = static_cast<std::int32_t>(holders.size());
  holders.push_back({title, std::move(uses)});
}

}  // namespace opweave
