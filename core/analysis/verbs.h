// What an op does, in the few words that patterns are written in. They hold across dialects.
#pragma once

#include <cstdint>
#include <string_view>

namespace opweave {

enum class Verb : std::uint8_t {
  kOther,
  kLeaf,  // It takes no values, or only their shapes.
  kCall,  // It passes on the results of its body.
  kLoop,  // The same, after many trips.
  kTuple,
  kMember,   // Of a tuple.
  kBarrier,  // Each result is the operand in the same place.
  kMove,     // The same values in another shape, type or place.
  kSlice,
  kStore,  // It writes its second operand into its first.
  kConcat,
  kGather,
  kResample,
  kProduct,
  kConvolution,
  kAttention,
  kLstm,
  kGru,
  kRnn,
  kNorm,
  kSoftmax,
  kLoss,
  kPool,
  kReduce,
  kTopK,
  // From here to kTrig: pointwise.
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kNegate,
  kMaximum,
  kSelect,
  kPointwise,
  kPower,
  kSquare,
  kRoot,  // A square root or its reciprocal.
  kExp,
  kLog,
  kSigmoid,
  kTanh,
  kActivation,
  kTrig,

  // No op has these by its name. core/analysis/signs.h tells them from an op's operands.
  kScale,       // Pointwise, on one computed value.
  kAffine,      // The same, with a weight.
  kRotate,      // The same, with a sine or a cosine.
  kJoin,        // The sum of two computed values.
  kDifference,  // Their difference.
  kGate,        // Their product.
  kRatio,       // Their quotient.
  kResidual,    // The sum of a value and of something that layers have made from it.
  kProjection,  // A matrix product with a weight.
  kMix,         // A matrix product of two computed values.
  kEmbedding,
  // An op within a motif that has been found, where the motif has no fused op of its own above.
  kInRotary,
  kInMlp,
  kInAttention,
  kTaken,
};

Verb verb_of(std::string_view op);
// For a call of a library's kernel, such as XLA's `custom-call`.
Verb verb_of_target(std::string_view target);

constexpr bool is_pointwise(Verb verb) { return verb >= Verb::kAdd && verb <= Verb::kTrig; }
// Matrix products, and the fused layers that hold them.
constexpr bool is_linear(Verb verb) { return verb >= Verb::kProduct && verb <= Verb::kRnn; }

class Verbs {
 public:
  constexpr Verbs() = default;
  constexpr Verbs(Verb verb)
      : bits_(std::uint64_t{1} << static_cast<int>(verb)) {}  // NOLINT: one verb is a set.

  [[nodiscard]] constexpr bool has(Verb verb) const { return (bits_ & Verbs(verb).bits_) != 0; }
  constexpr Verbs operator|(Verbs more) const { return of_bits(bits_ | more.bits_); }
  constexpr Verbs operator~() const { return of_bits(~bits_); }

 private:
  static constexpr Verbs of_bits(std::uint64_t bits) {
    Verbs verbs;
    verbs.bits_ = bits;
    return verbs;
  }

  std::uint64_t bits_ = 0;
};

constexpr Verbs operator|(Verb a, Verbs b) { return Verbs(a) | b; }
constexpr Verbs operator|(Verb a, Verb b) { return Verbs(a) | Verbs(b); }

}  // namespace opweave
