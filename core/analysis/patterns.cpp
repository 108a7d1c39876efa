#include "core/analysis/patterns.h"

namespace opweave {
namespace {

using enum Verb;
using enum Leg::Way;
using enum Leg::Trait;

constexpr int kAnchor = Leg::kAnchor, kAll = Leg::kAll;

// Ops that leave a value what it is, for a reader.
constexpr Verbs kPlain = kMove | kScale;
constexpr Verbs kLight = kPlain | kAffine | kSlice;
constexpr Verbs kNonlinear = kActivation | kSigmoid | kTanh;
// Between a projection and the product of attention.
constexpr Verbs kHeads =
    kLight | kConcat | kStore | kInRotary | kNorm | kRotate | kJoin | kDifference | kGather;
constexpr Verbs kCell = kLight | kJoin | kConcat;
constexpr Verbs kExperts = ~(kNorm | kResidual | kInAttention | kTaken | kEmbedding | kLoss | kLog);

// clang-format off
const std::vector<MotifPattern> kEarly{
  {Motif::kEmbedding, kEmbedding, kTaken},
  {Motif::kLstm, kLstm, kTaken},
  {Motif::kGru, kGru, kTaken},
  {Motif::kRnn, kRnn, kTaken},
  {Motif::kNorm, kNorm, kNorm, {{kAnchor, kDown, kMove | kAffine, kAffine, kOptional | kSole}}},
  // x / sqrt(mean(x²)), perhaps with the mean taken off first.
  {Motif::kNorm, kRoot, kNorm, {
    {kAnchor, kUp, kPlain | kActivation | kDifference | kSquare | kReduce, kReduce},
    {1, kUp, kPlain | kReduce, kSquare},
    {kAnchor, kDown, kPlain | kAffine, kGate | kRatio},
    {3, kDown, kMove | kAffine, kAffine, kOptional},
    {3, kUp, kMove, kDifference, kOptional, "layer_norm"},
    {2, kUp, kMove, kDifference, kOptional, "layer_norm"},
    {kAnchor, kUp, kPlain | kActivation, kDifference, kOptional, "layer_norm"},
    {5, kUp, kPlain | kReduce, kReduce, kOptional},
    {6, kUp, kPlain | kReduce, kReduce, kOptional}}, "rms_norm"},
  {Motif::kSoftmax, kSoftmax, kSoftmax},
  {Motif::kSoftmax, kExp, kSoftmax, {
    {kAnchor, kDown, kMove | kReduce, kReduce},
    {1, kDown, kPlain, kRatio | kGate},
    {kAnchor, kUp, kMove, kDifference, kOptional},
    {3, kUp, kPlain | kActivation | kReduce, kReduce, kOptional}}},
  // x cos + rotated(x) sin
  {Motif::kRotary, kRotate, kInRotary, {
    {kAnchor, kDown, kMove, kJoin | kDifference},
    {1, kUp, kMove, kRotate},
    {1, kDown, kMove, kConcat, kOptional | kSole},
    {3, kUp, kMove | kJoin | kDifference, kRotate, kOptional},
    {kAll, kUp, kPlain | kSlice | kConcat, kSlice | kConcat, kOptional}}},
  // A product of two activations, a softmax, and another product; then the projections around them. Attention
  // that is computed in pieces, as over two caches, meets before the last projection and is one.
  {Motif::kAttention, kSoftmax | kExp, kInAttention, {
    {kAnchor, kUp, kLight | kSoftmax | kJoin | kDifference | kReduce | kNonlinear | kConcat, kMix},
    {kAnchor, kDown, kLight | kSoftmax | kReduce | kRatio | kGate | kJoin, kMix},
    {1, kUp, kHeads, kProjection | kConvolution, kOptional},
    {2, kUp, kHeads, kProjection | kConvolution, kOptional},
    {2, kDown, kLight | kSoftmax | kRatio | kGate | kJoin | kConcat, kProjection | kConvolution | kInAttention, kOptional},
    {5, kUp, kLight | kGate | kSigmoid, kProjection, kOptional}}},
  {Motif::kAttention, kAttention, kInAttention, {
    {kAnchor, kUp, kHeads, kProjection, kOptional},
    {kAnchor, kDown, kLight | kGate, kProjection, kOptional}}},
  // h = o tanh(f c + i g)
  {Motif::kLstm, kTanh, kTaken, {
    {kAnchor, kUp, kMove, kJoin},
    {kAnchor, kDown, kMove, kGate},
    {1, kUp, kMove, kGate},
    {3, kUp, kMove, kTanh},
    {1, kUp, kPlain | kGate, kSigmoid},
    {2, kUp, kPlain, kSigmoid},
    {4, kUp, kCell, kProjection | kConvolution, kOptional},
    {5, kUp, kCell, kProjection | kConvolution, kOptional},
    {6, kUp, kCell, kProjection | kConvolution, kOptional}}},
  // h = (1 - z) tanh(W x + r U h) + z h
  {Motif::kGru, kTanh, kTaken, {
    {kAnchor, kUp, kCell | kProjection, kGate},
    {1, kUp, kPlain, kSigmoid},
    {kAnchor, kDown, kPlain | kDifference, kGate},
    {3, kUp, kPlain, kSigmoid},
    {3, kDown, kMove, kJoin},
    {5, kUp, kMove, kGate, kOptional},
    {2, kUp, kCell, kProjection, kOptional},
    {4, kUp, kCell, kProjection, kOptional},
    {kAnchor, kUp, kCell, kProjection, kOptional}}},
};

const std::vector<MotifPattern> kLate{
  {Motif::kResidual, kResidual, kResidual},
  // h = tanh(W x + U h)
  {Motif::kRnn, kTanh, kTaken, {
    {kAnchor, kUp, kLight, kJoin},
    {1, kUp, kLight, kProjection}}},
  {Motif::kMlp, kNonlinear, kInMlp, {
    {kAnchor, kUp, kLight | kNonlinear | kSquare, kProjection | kInMlp},
    {kAnchor, kDown, kLight | kNonlinear | kSquare | kGate, kProjection},
    {kAnchor, kDown, kLight | kNonlinear | kSquare, kGate, kOptional},
    {3, kUp, kLight, kProjection, kOptional, "gated_mlp"}}},
  // A router, and all between it and the next residual.
  {Motif::kMoe, kTopK | kSoftmax, kTaken, {
    {kAnchor, kUp, kLight | kSoftmax | kSigmoid, kProjection},
    {kAnchor, kDown, kExperts, kResidual | kNorm, kLeavesTarget | kWide},
    {kAll, kUp, kExperts, kInMlp, kWide}}},
  {Motif::kConvBlock, kConvolution, kTaken, {
    {kAnchor, kDown, kLight | kNorm | kReduce | kDifference | kSquare, kNorm, kOptional | kSole},
    {kAll, kDown, kLight | kNorm | kJoin | kNonlinear, kNonlinear, kOptional | kSole}}},
};
// clang-format on

}  // namespace

std::span<const MotifPattern> early_patterns() { return kEarly; }

std::span<const MotifPattern> late_patterns() { return kLate; }

}  // namespace opweave
