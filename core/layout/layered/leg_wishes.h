// What the input asks of each leg's links: how straight they should be, and where they should arrive.
#pragma once

#include <vector>

#include "core/layout/layered/links.h"
#include "core/layout/layered/sparse_graph.h"

namespace opweave::layered {

class LegWishes {
 public:
  LegWishes(const LayoutInput& input, const Degrees& degrees, const SparseGraph& sparse);

  [[nodiscard]] LegWish of(int leg) const { return {{request(leg, 0), request(leg, 1)}, weight_of(leg)}; }
  [[nodiscard]] Array<LegWish> all() const {
    return tabulate(count_of(sparse_.legs), [&](int leg) { return of(leg); });
  }

 private:
  [[nodiscard]] OrderRequest request(int i, int end) const;
  [[nodiscard]] std::uint8_t weight_of(int i) const;

  const LayoutInput& input_;
  const Degrees& degrees_;
  const SparseGraph& sparse_;
  Array<int> operand_;
  Array<std::uint8_t> child_;
  std::vector<OrderRequest> ordered_;
};

}  // namespace opweave::layered
