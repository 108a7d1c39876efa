// Motifs as data. A pattern starts at one op and walks from there along the values of the forward pass.
#pragma once

#include <span>
#include <vector>

#include "core/analysis/motifs.h"

namespace opweave {

// One walk. It passes any ops of `through` and ends at those of `target`; an op that is in both is taken and
// passed. The motif takes the targets and all on the way to them.
struct Leg {
  enum Way : std::uint8_t { kUp, kDown };
  enum Trait : std::uint8_t {
    kOptional = 1,
    kLeavesTarget = 2,  // The target only shows where the motif ends.
    kSole = 4,          // The value must go nowhere else.
    kWide = 8,          // It may visit thousands of ops.
  };
  // In `from`: the anchor, or all that the motif has so far. 1 is the targets of the first leg, and so on.
  static constexpr int kAnchor = 0, kAll = -1;

  int from = kAnchor;
  Way way = kUp;
  Verbs through, target;
  int traits = 0;
  std::string_view variant{};  // Given to the motif if this leg finds its target.
};

struct MotifPattern {
  Motif motif;
  Verbs anchor;
  Verb becomes;  // The sign that later patterns see on its ops.
  std::vector<Leg> legs{};
  std::string_view variant{};  // Unless a leg gives another.
};

// In the order in which they are tried. Sums become residuals between the two.
std::span<const MotifPattern> early_patterns();
std::span<const MotifPattern> late_patterns();

}  // namespace opweave
