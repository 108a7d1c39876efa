// The CPU's twin of a Move over all nodes. It gives the same bits, with a SIMD lane for each node.
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/force/forces.h"

namespace opweave::force {

// A network's bonds, arranged so that lanes sum side by side.
//
// The nodes are taken in batches. The short rows of a batch are sorted by length and cut into *slices* of
// kWidth, and column k of a slice holds the k-th bond of each of its rows. A long row has slices of its own,
// which stand for the lanes of core/layout/rows.h. Bonds without weight fill the gaps.
class SlicedBonds {
 public:
  static constexpr int kWidth = 16, kBatch = 256;

  struct Column {
    int other[kWidth];
    float weight[kWidth], onward[kWidth];
  };
  struct Slice {
    int node[kWidth];
    int columns;
  };
  struct Batch {
    Array<Column> columns;
    Array<Slice> slices;         // Those of short rows come first.
    std::vector<int> long_rows;  // Their nodes.
    int short_rows = 0;
  };

  explicit SlicedBonds(const Network& network);

  // `move` must have the same network.
  void run(const Move& move) const;

 private:
  std::vector<Batch> batches_;
};

}  // namespace opweave::force
