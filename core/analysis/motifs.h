// The building blocks of networks, found from structure alone. core/analysis/patterns.cpp describes each.
#pragma once

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "core/analysis/phases.h"

namespace opweave {

enum class Motif : std::uint8_t {
  kAttention,
  kNorm,
  kMlp,
  kMoe,
  kEmbedding,
  kRotary,
  kConvBlock,
  kResidual,
  kLstm,
  kGru,
  kRnn,
  kSoftmax,
  kLoss,
  kOptimizer,
};
inline constexpr std::array<std::string_view, 14> kMotifNames{
    "attention", "norm", "mlp", "moe", "embedding", "rotary", "conv_block",
    "residual",  "lstm", "gru", "rnn", "softmax",   "loss",   "optimizer"};

struct MotifInstance {
  Motif motif = Motif::kAttention;
  NodeId anchor = kNone;        // The op by which it was found.
  std::int32_t parent = kNone;  // The instance that it is part of.
  std::string_view
      variant{};  // A second name, such as "cross_attention", "gated_mlp" or "layer_norm"; or empty.

  [[nodiscard]] std::string_view name() const { return kMotifNames[static_cast<std::size_t>(motif)]; }
};

struct Motifs {
  // Each search from an op visits a bounded number of others, so this is O(nodes).
  Motifs(const Flow& flow, const Roles& roles, const Phases& phases);

  std::vector<MotifInstance> instances;   // A part comes before what it is part of, or is merged into it.
  std::vector<std::int32_t> instance_of;  // Per node: the innermost one, or kNone.
  std::vector<Verb> sign;                 // Per node; see core/analysis/signs.h.

  // Instances in the forward pass, by name and by variant. One in a rolled loop counts once a trip.
  [[nodiscard]] std::map<std::string_view, double> counts(const Flow& flow) const;
};

}  // namespace opweave
