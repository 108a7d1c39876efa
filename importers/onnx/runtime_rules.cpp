// The fused and quantised ops that ONNX Runtime's optimisers write, in the domain com.microsoft.
#include <algorithm>
#include <array>
#include <utility>

#include "importers/onnx/rules.h"

namespace opweave::onnx {
namespace {

void set_last_size(Call& c, const SizeExpr& size) {
  Shape shape = c.in(0).shape;
  shape.at(shape.size() - 1) = size;
  c.set(0, shape);
}

void fused_product(Call& c) {
  if (c.integer("transBatchA", 0) != 0 || c.integer("transBatchB", 0) != 0) return;
  const auto operand = [&](std::size_t input, std::string_view flag) {
    Shape shape = c.in(input).shape;
    if (c.integer(flag, 0) != 0 && shape.size() > 1) std::swap(shape.back(), shape[shape.size() - 2]);
    return shape;
  };
  c.set(0, matrix_product(operand(0, "transA"), operand(1, "transB")));
}

void packed_attention(Call& c) {
  const std::optional<Shape> widths = c.list("qkv_hidden_sizes", kNoInput);
  set_last_size(c, widths ? widths->at(2) : floor_div(c.size(1, 1), 3));
}

void multi_head_attention(Call& c) {
  const Fact &query = c.in(0), &value = c.in(2);
  const SizeExpr heads = c.size_attribute("num_heads"),
                 width = query.rank() == 5   ? c.size(0, 2) * c.size(0, 4)
                         : !c.has(2)         ? c.size(0, 2)
                         : value.rank() == 4 ? c.size(2, 1) * c.size(2, 3)
                         : value.is_ranked   ? c.size(2, 2)
                                             : SizeExpr();
  c.set(0, {c.size(0, 0), c.size(0, 1), width});
  for (const std::size_t i : {1, 2}) {
    if (c.in(i).rank() != 3 || c.has(8)) continue;
    const SizeExpr past = !c.has(5 + i) ? 0 : c.in(5 + i).is_ranked ? c.size(5 + i, 2) : SizeExpr();
    c.set(i, {c.size(0, 0), heads, past + c.size(i, 1), floor_div(c.size(i, 2), heads)});
  }
}

void group_query_attention(Call& c) {
  const SizeExpr heads = c.size_attribute("num_heads"), key_heads = c.size_attribute("kv_num_heads"),
                 width = floor_div(c.size(0, 2), c.has(1) ? heads : heads + key_heads * 2);
  set_last_size(c, heads * width);
  // The cache either grows or is one buffer of its final length.
  const SizeExpr length =
      c.in(3).is_ranked ? greatest(c.size(3, 2), c.scalar(6).whole()) : c.scalar(6).whole();
  for (const std::size_t i : {1, 2}) c.set(i, {c.size(0, 0), key_heads, length, width});
}

void embed_and_norm(Call& c) {
  for (const std::size_t i : {0, 2}) c.set(i, {c.size(0, 0), c.size(0, 1), c.size(2, 1)});
  c.set(1, {c.size(0, 0)});
}

void gather_quantised(Call& c) {
  Fact table = c.in(0);
  // Bytes hold several elements each.
  if (table.element == element::kUint8)
    table.shape.at(table.shape.size() - 1) = c.size(0, -1) * floor_div(8, c.integer("bits", 4));
  table.values.clear();
  const Fact* stored = std::exchange(c.inputs[0], &table);
  gather(c);
  c.inputs[0] = stored;
}

// clang-format off
constexpr auto kRules = std::to_array<Rule>({
    {"BiasAdd BiasGelu BiasSoftmax FastGelu Gelu GroupNorm MoE QLinearLeakyRelu QLinearSigmoid QLinearSoftmax QMoE "
     "QuickGelu RotaryEmbedding Trilu ", "0", "", same_shape},
    {"QuantizeLinear ", "2", "", same_shape},
    {"DequantizeLinear ", "1", "", same_shape},
    {"QLinearAdd QLinearMul ", "0", "", [](Call& c) { broadcast_inputs(c, {{0, 3}}); }},
    {"QLinearAveragePool ", "0", "0", pooling},
    {"QLinearGlobalAveragePool ", "0", "0", global_pooling},
    {"BiasSplitGelu ", "0", "0", [](Call& c) { set_last_size(c, floor_div(c.size(0, -1), 2)); }},
    {"SkipLayerNormalization SkipSimplifiedLayerNormalization ", "0ff0", "0",
     [](Call& c) { layer_norm(c), c.set_like(3, c.in(0)); }},
    {"EmbedLayerNormalization ", "2i2", "02", embed_and_norm},
    {"FusedConv ", "0", "", [](Call& c) { convolution(c, 1); }},
    {"FusedGemm ", "0", "", [](Call& c) { gemm(c, 1); }},
    {"QGemm ", "8", "", [](Call& c) { gemm(c, 3), c.results[0].element = c.has(8) ? c.in(8).element : 1; }},
    {"FusedMatMul GemmFastGelu TransposeMatMul ", "0", "01", fused_product},
    {"DynamicQuantizeMatMul MatMulIntegerToFloat ", "2", "01", fused_product},
    {"MatMulBnb4 MatMulNBits ", "0", "0", [](Call& c) { set_last_size(c, c.size_attribute("N")); }},
    {"GatherBlockQuantized ", "2", "01", gather_quantised},
    {"Attention ", "0", "01", packed_attention},
    {"QAttention ", "2", "01", packed_attention},
    {"MultiHeadAttention ", "0", "0", multi_head_attention},
    {"GroupQueryAttention ", "0", "0", group_query_attention},
});
// clang-format on

}  // namespace

std::span<const Rule> runtime_rules() { return kRules; }

}  // namespace opweave::onnx
