// Lets a query on a view reach the nodes that were folded into the view's nodes.
#pragma once

#include <span>

#include "core/query/query.h"

namespace opweave {

class FoldedNodes {
 public:
  // When a node that stands for others matches through them. Each includes the one before it.
  enum class Through : std::uint8_t {
    kInstance,  // One with the same op matches: another instance of a rolled-up node.
    kAll,       // All of them match.
    kAny,       // One of them matches.
  };

  // `node_of` leads from the source to `view`. All arguments must outlive this.
  FoldedNodes(Provenance provenance, const DataTable* source_data, const Graph& view,
              std::span<const NodeId> node_of);

  // Adds to `matches`, which is per node of the view. Returns the source's nodes that match within them.
  Selection reach(const Query& query, Through through, Selection& matches);
  [[nodiscard]] bool knows_fields_of(const Query& query) const {
    return missing_field(query, source_).empty();
  }

  [[nodiscard]] Provenance provenance() const { return provenance_; }

 private:
  Provenance provenance_;
  NodeFields source_;
  const Graph& view_;
  std::span<const NodeId> node_of_;
  Selection is_folded_;  // Per node of the view; empty if none is.
};

}  // namespace opweave
