// Products, convolutions, pooling, norms, recurrent layers, attention, losses and transforms.
#include <algorithm>
#include <array>
#include <map>

#include "importers/onnx/rules.h"

namespace opweave::onnx {
namespace {

// The windows of a convolution or of pooling, by spatial axis.
struct Windows {
  Windows(const Call& c, const Shape& sizes)
      : kernel(c.list("kernel_shape", kNoInput).value_or(sizes)),
        strides(c.list("strides", kNoInput).value_or(Shape(kernel.size(), 1))),
        dilations(c.list("dilations", kNoInput).value_or(Shape(kernel.size(), 1))),
        pads(c.list("pads", kNoInput).value_or(Shape(2 * kernel.size(), 0))),
        pads_to_same(c.text("auto_pad").starts_with("SAME")),
        rounds_up(c.integer("ceil_mode", 0) != 0) {}

  [[nodiscard]] SizeExpr reach(std::size_t i) const { return (kernel.at(i) - 1) * dilations.at(i) + 1; }
  [[nodiscard]] SizeExpr padding(std::size_t i) const { return pads.at(i) + pads.at(i + kernel.size()); }

  [[nodiscard]] SizeExpr count(std::size_t i, const SizeExpr& size) const {
    if (pads_to_same) return ceil_div(size, strides.at(i));
    const SizeExpr room = size + padding(i) - reach(i);
    if (!rounds_up) return floor_div(room, strides.at(i)) + 1;
    // No window starts in the padding at the end.
    const SizeExpr inside = size + pads[i] - 1, rounded = room + strides.at(i) - 1;
    return floor_div(least(rounded, inside), strides[i]) + 1;
  }

  [[nodiscard]] SizeExpr spread(std::size_t i, const SizeExpr& size) const {
    return pads_to_same ? size * strides.at(i) : (size - 1) * strides.at(i) + reach(i) - padding(i);
  }

  Shape kernel, strides, dilations, pads;
  bool pads_to_same, rounds_up;
};

Shape spatial(const Fact& x) { return x.rank() < 2 ? Shape{} : Shape(x.shape.begin() + 2, x.shape.end()); }

Shape joined(Shape a, const Shape& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

void transposed_convolution(Call& c) {
  const Windows windows(c, spatial(c.in(1)));
  Shape sizes = spatial(c.in(0));
  const Shape more = c.list("output_padding", kNoInput).value_or(Shape(sizes.size(), 0));
  const std::optional<Shape> given = c.list("output_shape", kNoInput);
  for (std::size_t i = 0; i < sizes.size(); ++i)
    sizes[i] = given ? given->at(given->size() - sizes.size() + i)
                     : windows.spread(i, sizes[i]) + (windows.pads_to_same ? 0 : more.at(i));
  c.set(0, joined({c.size(0, 0), c.size(1, 1) * c.integer("group", 1)}, sizes));
}

void unpool(Call& c) {
  if (c.has(2)) return c.set(0, c.list("", 2).value_or(Shape(c.in(0).rank())));
  const Windows windows(c, {});
  Shape shape = c.in(0).shape;
  for (std::size_t i = 2; i < shape.size(); ++i) shape[i] = windows.spread(i - 2, shape[i]);
  c.set(0, shape);
}

void einsum(Call& c) {
  std::string equation(c.text("equation"));
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  std::string_view terms = std::string_view(equation).substr(0, arrow);
  std::map<char, std::pair<Shape, int>> letters;  // Each one's size, as a shape, and its count.
  Shape batch;
  for (std::size_t input = 0; input < c.inputs.size(); ++input) {
    const std::string_view term = terms.substr(0, terms.find(','));
    terms.remove_prefix(std::min(term.size() + 1, terms.size()));
    const Fact& x = c.in(input);
    const std::size_t dots = term.find("...");
    const std::int64_t hidden = dots == std::string_view::npos ? 0 : x.rank() + 3 - std::ssize(term);
    if (!x.is_ranked || hidden < 0) return;
    for (std::size_t at = 0, axis = 0; at < term.size();) {
      if (at == dots) {
        const auto first = x.shape.begin() + static_cast<std::int64_t>(axis);
        batch = broadcast(batch, Shape(first, first + hidden));
        at += 3, axis += hidden;
      } else {
        auto& [size, count] = letters[term[at++]];
        size = broadcast(size, {x.shape.at(axis++)});
        ++count;
      }
    }
  }
  std::string result = arrow == std::string::npos ? "..." : equation.substr(arrow + 2);
  for (const auto& [letter, use] : letters)
    if (arrow == std::string::npos && use.second == 1) result += letter;
  Shape shape;
  for (std::size_t at = 0; at < result.size() && shape.size() <= kHighestRank;
       at += result[at] == '.' ? 3 : 1)
    shape = joined(shape, result[at] == '.' ? batch : letters.at(result[at]).first);
  c.set(0, shape);
}

void recurrent(Call& c) {
  const bool batch_first = c.integer("layout", 0) != 0;
  const SizeExpr steps = c.size(0, batch_first ? 1 : 0), batch = c.size(0, batch_first ? 0 : 1),
                 ways = c.text("direction") == "bidirectional" ? 2 : 1,
                 hidden = c.in(2).is_ranked ? c.size(2, 2) : c.size_attribute("hidden_size");
  c.set(0, batch_first ? Shape{batch, steps, ways, hidden} : Shape{steps, ways, batch, hidden});
  for (const std::size_t state : {1, 2})
    c.set(state, batch_first ? Shape{batch, ways, hidden} : Shape{ways, batch, hidden});
}

void attention(Call& c) {
  const bool is_packed = c.in(0).rank() == 3;
  const SizeExpr batch = c.size(0, 0), queries = c.size(0, -2),
                 heads = is_packed ? c.size_attribute("q_num_heads") : c.size(0, 1),
                 key_heads = is_packed ? c.size_attribute("kv_num_heads") : c.size(1, 1),
                 past = !c.has(4)           ? 0
                        : c.in(4).is_ranked ? c.size(4, 2)
                                            : SizeExpr(),
                 keys = past + c.size(1, -2);
  const auto width = [&](std::size_t input) {
    return floor_div(c.size(input, -1), is_packed ? key_heads : 1);
  };
  c.set(0, is_packed ? Shape{batch, queries, heads * width(2)} : Shape{batch, heads, queries, width(2)});
  c.set(1, {batch, key_heads, keys, width(1)});
  c.set(2, {batch, key_heads, keys, width(2)});
  c.set(3, {batch, heads, queries, keys});
}

void batch_norm(Call& c) {
  same_shape(c);
  for (std::size_t i = 1; i < c.results.size(); ++i) c.set_like(i, c.in(3));
}

void loss(Call& c) {
  if (c.text("reduction") == "none")
    c.set_like(0, c.in(1));
  else
    c.set(0, {});
  c.set_like(1, c.in(0));
}

void fourier(Call& c) {
  const bool is_input = c.has(2), is_inverse = c.integer("inverse", 0) != 0,
             one_sided = c.integer("onesided", 0) != 0;
  // The default axis is 1 before opset 20 and -2 since, which are the same only at rank 3.
  const std::optional<std::int64_t> axis = is_input ? c.scalar(2).whole().number()
                                           : c.attribute("axis") != nullptr || c.in(0).rank() == 3
                                               ? std::optional(c.integer("axis", 1))
                                               : std::nullopt;
  Shape shape = axis || (!c.has(1) && !one_sided) ? c.in(0).shape : Shape(c.in(0).rank());
  if (axis) {
    SizeExpr& size = shape[index_of(*axis, c.in(0).rank())];
    size = c.has(1) ? c.scalar(1).whole() : one_sided && is_inverse ? (size - 1) * 2 : size;
    if (one_sided && !is_inverse) size = floor_div(size, 2) + 1;
  }
  shape.at(shape.size() - 1) = one_sided && is_inverse ? 1 : 2;
  c.set(0, shape);
}

void short_time_fourier(Call& c) {
  const SizeExpr length = c.has(3) ? c.scalar(3).whole() : c.in(2).is_ranked ? c.size(2, 0) : SizeExpr();
  c.set(0, {c.size(0, 0), floor_div(c.size(0, 1) - length, c.scalar(1).whole()) + 1,
            c.integer("onesided", 1) != 0 ? floor_div(length, 2) + 1 : length, 2});
}

void columns_to_image(Call& c) {
  const std::optional<Shape> image = c.list("", 1), block = c.list("", 2);
  if (image && block) c.set(0, joined({c.size(0, 0), floor_div(c.size(0, 1), product(*block))}, *image));
}

void affine_grid(Call& c) {
  Shape shape = c.list("", 1).value_or(Shape{});
  if (shape.size() < 3) return;
  shape.erase(shape.begin() + 1);
  c.set(0, joined(shape, {std::ssize(shape) - 1}));
}

void grid_sample(Call& c) {
  Shape shape{c.size(0, 0), c.size(0, 1)};
  for (std::int64_t i = 1; i + 1 < c.in(1).rank(); ++i) shape.push_back(c.size(1, i));
  c.set(0, shape);
}

// clang-format off
constexpr auto kRules = std::to_array<Rule>({
    {"MatMul ", "0", "01", [](Call& c) { c.set(0, matrix_product(c.in(0).shape, c.in(1).shape)); }},
    {"MatMulInteger ", "i", "01", [](Call& c) { c.set(0, matrix_product(c.in(0).shape, c.in(1).shape)); }},
    {"QLinearMatMul ", "7", "03", [](Call& c) { c.set(0, matrix_product(c.in(0).shape, c.in(3).shape)); }},
    {"Gemm ", "0", "", [](Call& c) { gemm(c, 1); }},
    {"GroupedMatMul ", "0", "12", [](Call& c) {
       c.set(0, joined(c.in(2).shape, {c.size(1, c.integer("transB", 0) == 0 ? 2 : 1)}));
     }},
    {"CausalConvWithState ", "0", "01", [](Call& c) {
       same_shape(c);
       c.set(1, {c.size(0, 0), c.size(0, 1), (c.size(1, -1) - 1) * c.integer("dilation", 1)});
     }},
    {"Einsum ", "0", "", einsum},
    {"Det ", "0", "0", [](Call& c) { c.set(0, {c.in(0).shape.begin(), c.in(0).shape.begin() + index_of(-2, c.in(0).rank())}); }},
    {"Conv DeformConv ", "0", "", [](Call& c) { convolution(c, 1); }},
    {"ConvInteger ", "i", "", [](Call& c) { convolution(c, 1); }},
    {"QLinearConv ", "7", "", [](Call& c) { convolution(c, 3); }},
    {"ConvTranspose ", "0", "01", transposed_convolution},
    {"AveragePool LpPool MaxPool ", "0l", "0", pooling},
    {"GlobalAveragePool GlobalLpPool GlobalMaxPool ", "0", "0", global_pooling},
    {"MaxUnpool ", "0", "0", unpool},
    {"RoiAlign ", "0", "01", [](Call& c) {
       c.set(0, {c.size(1, 0), c.size(0, 1), c.integer("output_height", 1), c.integer("output_width", 1)});
     }},
    {"MaxRoiPool ", "0", "01", [](Call& c) {
       c.set(0, joined({c.size(1, 0), c.size(0, 1)}, c.list("pooled_shape", kNoInput).value_or(Shape(2))));
     }},
    {"GroupNormalization InstanceNormalization LRN LpNormalization MeanVarianceNormalization RotaryEmbedding ", "0", "",
     same_shape},
    {"RMSNormalization ", "1", "", same_shape},
    {"BatchNormalization ", "03", "", batch_norm},
    // ONNX Runtime writes the second into the standard domain.
    {"LayerNormalization SimplifiedLayerNormalization ", "0f", "0", layer_norm},
    {"GRU LSTM RNN ", "0", "0", recurrent},
    {"Attention ", "0120", "012", attention},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss ", "0", "", loss},
    {"DFT ", "0", "0", fourier},
    {"STFT ", "0", "0", short_time_fourier},
    {"Col2Im ", "0", "0", columns_to_image},
    {"AffineGrid ", "0", "", affine_grid},
    {"GridSample ", "0", "01", grid_sample},
});
// clang-format on

}  // namespace

Shape matrix_product(Shape a, Shape b) {
  Shape own;
  if (a.size() != 1) own.push_back(a.at(a.size() - 2));
  if (b.size() != 1) own.push_back(b.at(b.size() - 1));
  for (Shape* batch : {&a, &b}) batch->resize(std::max<std::size_t>(batch->size(), 2) - 2);
  return joined(broadcast(a, b), own);
}

void gemm(Call& call, std::size_t right) {
  // Before opset 29 the first input is always a matrix.
  Shape shape = call.in(0).is_ranked ? call.in(0).shape : Shape(2);
  if (call.integer("transA", 0) != 0 && shape.size() > 1) shape[shape.size() - 2] = shape.back();
  shape.at(shape.size() - 1) =
      call.in(right).is_ranked ? call.size(right, call.integer("transB", 0) == 0 ? 1 : 0) : SizeExpr();
  call.set(0, shape);
}

void convolution(Call& call, std::size_t weights) {
  const Fact &x = call.in(0), &w = call.in(weights);
  if (!x.is_ranked && !w.is_ranked) return;
  Shape shape = x.is_ranked ? x.shape : Shape(w.rank());
  shape.at(1) = w.is_ranked ? w.shape.at(0) : SizeExpr();
  const Windows windows(call, w.is_ranked ? spatial(w) : Shape(shape.size() - 2));
  for (std::size_t i = 2; i < shape.size(); ++i) shape[i] = windows.count(i - 2, shape[i]);
  call.set(0, shape);
}

void pooling(Call& call) {
  const Windows windows(call, {});
  const std::size_t first = call.integer("channels_last", 0) != 0 ? 1 : 2;
  Shape shape = call.in(0).shape;
  for (std::size_t i = 0; i + 2 < shape.size(); ++i) shape[first + i] = windows.count(i, shape[first + i]);
  call.set(0, shape);
  call.set(1, shape);
}

void global_pooling(Call& call) {
  const std::size_t first = call.integer("channels_last", 0) != 0 ? 1 : 2;
  Shape shape = call.in(0).shape;
  for (std::size_t i = 0; i + 2 < shape.size(); ++i) shape[first + i] = 1;
  call.set(0, shape);
}

void layer_norm(Call& call) {
  same_shape(call);
  Shape shape = call.in(0).shape;
  std::fill(shape.begin() + index_of(call.integer("axis", -1), call.in(0).rank()), shape.end(), 1);
  call.set(1, shape);
  call.set(2, shape);
}

std::span<const Rule> layer_rules() { return kRules; }

}  // namespace opweave::onnx
