#include "core/limits.h"

namespace opweave {

void check_node_count(std::int64_t count) {
  if (count > kMaxNodes)
    throw LimitError("the graph passes the limit of 20,000,000 nodes; export a part of it");
}

void check_edge_count(std::int64_t count) {
  if (count > kMaxEdges)
    throw LimitError("the graph passes the limit of 100,000,000 edges; export a part of it");
}

void check_nesting(std::int64_t count) {
  if (count > kMaxNesting) throw LimitError("nesting passes the limit of 1,000 levels; flatten the graph");
}

void check_token_bytes(std::int64_t count) {
  if (count > kMaxTokenBytes) throw LimitError("a token passes the limit of 64 MiB; shorten it");
}

}  // namespace opweave
