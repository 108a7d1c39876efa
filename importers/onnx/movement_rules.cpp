// Ops that rearrange or pick elements. They carry the values of small tensors along.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "importers/onnx/rules.h"

namespace opweave::onnx {
namespace {

Integers first_axes(std::int64_t count) {
  Integers axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

// The same elements in the same order.
void set_reshaped(Call& c, Shape shape) {
  c.set(0, std::move(shape));
  c.results[0].values = c.in(0).values;
}

// `source_position` turns a position in the result into one in the first input.
template <typename SourcePosition>
void move_values(Call& c, SourcePosition source_position) {
  if (c.in(0).values.empty()) return;
  fill_values(c.results[0], [&](const Integers& at) { return value_at(c.in(0), source_position(at)); });
}

void identity(Call& c) {
  if (c.in(0).other_type.size() <= SizeExpr::kLongestText) c.results[0] = c.in(0);
}

void shape_of(Call& c) {
  const Fact& x = c.in(0);
  if (!x.is_ranked) return c.set(0, Shape(1));
  const auto bound = [&](std::int64_t axis) {
    return std::clamp<std::int64_t>(axis < 0 ? axis + x.rank() : axis, 0, x.rank());
  };
  for (std::int64_t i = bound(c.integer("start", 0)); i < bound(c.integer("end", x.rank())); ++i)
    c.results[0].values.push_back(Number::of(x.shape[i]));
  c.set(0, {std::ssize(c.results[0].values)});
}

void size_of(Call& c) {
  c.set(0, {});
  if (c.in(0).is_ranked) c.results[0].values = {Number::of(product(c.in(0).shape))};
}

void reshape(Call& c) {
  std::optional<Shape> shape = c.list("shape", 1);
  if (!shape) return;
  const Fact& x = c.in(0);
  Shape others = x.shape;  // Those that are not copied.
  for (std::size_t i = 0; i < shape->size() && c.integer("allowzero", 0) == 0; ++i)
    if ((*shape)[i] == 0) (*shape)[i] = x.is_ranked ? x.shape.at(i) : SizeExpr();
  auto open = std::ranges::find(*shape, SizeExpr(-1));
  // A single size that is not known follows from the others, as -1 does.
  if (open == shape->end() && std::ranges::count_if(*shape, &SizeExpr::is_unknown) == 1)
    open = std::ranges::find_if(*shape, &SizeExpr::is_unknown);
  if (open != shape->end()) {
    SizeExpr divisor = 1;
    for (auto size = shape->begin(); size != shape->end(); ++size) {
      if (size == open) continue;
      const auto same = std::ranges::find(others, *size);
      if (same == others.end()) divisor = divisor * *size;
      if (same != others.end()) others.erase(same);
    }
    *open = x.is_ranked ? floor_div(product(others), divisor) : SizeExpr();
  }
  set_reshaped(c, *shape);
}

void flatten(Call& c) {
  const Fact& x = c.in(0);
  if (!x.is_ranked) return c.set(0, Shape(2));
  const std::int64_t given = c.integer("axis", 1),
                     axis = given == x.rank() ? given : index_of(given, x.rank());
  set_reshaped(c, {product(x.shape, 0, axis), product(x.shape, axis)});
}

void squeeze(Call& c) {
  const Fact& x = c.in(0);
  std::vector<bool> goes(x.rank());
  if (c.gives("axes", 1)) {
    const std::optional<Integers> axes = c.integers("axes", 1);
    if (!axes) return;
    for (const std::int64_t axis : *axes) goes[index_of(axis, x.rank())] = true;
  } else {
    // A symbolic size may be 1.
    if (!std::ranges::all_of(x.shape, [](const SizeExpr& size) { return size.number().has_value(); })) return;
    for (std::int64_t i = 0; i < x.rank(); ++i) goes[i] = x.shape[i] == 1;
  }
  Shape shape;
  for (std::int64_t i = 0; i < x.rank(); ++i)
    if (!goes[i]) shape.push_back(x.shape[i]);
  set_reshaped(c, shape);
}

void unsqueeze(Call& c) {
  const std::optional<Integers> axes = c.integers("axes", 1);
  if (!axes) return;
  std::vector<bool> is_new(c.in(0).shape.size() + axes->size());
  for (const std::int64_t axis : *axes) is_new[index_of(axis, std::ssize(is_new))] = true;
  Shape shape;
  std::size_t taken = 0;
  for (const bool added : is_new) shape.push_back(added ? 1 : c.in(0).shape.at(taken++));
  set_reshaped(c, shape);
}

void transpose(Call& c) {
  Integers order = first_axes(c.in(0).rank());
  std::ranges::reverse(order);
  order = c.integers("perm", kNoInput).value_or(order);
  if (!c.in(0).is_ranked) return order.empty() ? void() : c.set(0, Shape(order.size()));
  if (std::ssize(order) != c.in(0).rank()) return;
  Shape shape;
  for (const std::int64_t axis : order) shape.push_back(c.in(0).shape.at(axis));
  c.set(0, shape);
  move_values(c, [&](const Integers& at) {
    Integers source(at.size());
    for (std::size_t i = 0; i < at.size(); ++i) source[order[i]] = at[i];
    return source;
  });
}

void concat(Call& c) {
  const auto ranked =
      std::ranges::find_if(c.inputs, [](const Fact* x) { return x != nullptr && x->is_ranked; });
  if (ranked == c.inputs.end()) return;
  Shape shape = (*ranked)->shape;
  const std::int64_t axis = index_of(c.integer("axis", 1), std::ssize(shape));
  SizeExpr total = 0;
  bool has_values = false;
  for (std::size_t i = 0; i < c.inputs.size(); ++i) {
    const Fact& x = c.in(i);
    total = total + (x.is_ranked ? x.shape.at(axis) : SizeExpr());
    has_values = has_values || !x.values.empty();
    for (std::int64_t k = 0; k < x.rank(); ++k)
      if (!shape.at(k).number() && (x.shape[k].number() || !shape[k].is_spelled())) shape[k] = x.shape[k];
  }
  shape[axis] = total;
  c.set(0, shape);
  if (!has_values) return;
  fill_values(c.results[0], [&](Integers at) {
    std::size_t i = 0;
    for (; at[axis] >= c.size(i, axis).number().value_or(0); ++i)
      at[axis] -= c.size(i, axis).number().value_or(0);
    return value_at(c.in(i), at);
  });
}

void split(Call& c) {
  const Fact& x = c.in(0);
  const std::int64_t axis = index_of(c.integer("axis", 0), x.rank()), count = std::ssize(c.results);
  Shape sizes(count, ceil_div(x.shape[axis], count));
  if (c.attribute("num_outputs") == nullptr)
    sizes.assign(count, floor_div(x.shape[axis], count));
  else
    sizes.back() = x.shape[axis] - sizes[0] * (count - 1);
  if (c.gives("split", 1)) sizes = c.list("split", 1).value_or(Shape(count));
  SizeExpr start = 0;
  for (std::int64_t i = 0; i < count; start = start + sizes[i++]) {
    Shape shape = x.shape;
    shape[axis] = sizes.at(i);
    c.set(i, shape);
    if (x.values.empty() || !(start.number() >= 0 && start.number() <= kMostValues)) continue;
    fill_values(c.results[i], [&](Integers at) {
      at[axis] += start.number().value_or(0);
      return value_at(x, at);
    });
  }
}

// Where a slice of `size` elements begins or ends. Against a symbolic size, a start and any index that counts
// from the end are taken to lie within it.
SizeExpr slice_bound(const SizeExpr& index, const SizeExpr& size, bool backwards, bool is_start) {
  constexpr std::int64_t kFar = 1'000'000'000;
  const SizeExpr lowest = backwards && !is_start ? -1 : 0, highest = backwards ? size - 1 : size;
  if (index.number() && size.number())
    return least(greatest(index.number() < 0 ? index + size : index, lowest), highest);
  if (index.number().value_or(0) >= kFar) return highest;
  if (index.number().value_or(0) <= -kFar) return lowest;
  if (index != 0 && (index * -1).is_never_negative()) return index + size;
  if (!index.is_spelled() && !index.is_never_negative()) return {};
  return is_start ? index : least(index, highest);
}

void slice(Call& c) {
  const Fact& x = c.in(0);
  const std::optional<Shape> starts = c.list("starts", 1), ends = c.list("ends", 2);
  const std::optional<Integers> axes = c.gives("axes", 3) ? c.integers("axes", 3)
                                       : starts           ? std::optional(first_axes(std::ssize(*starts)))
                                                          : std::nullopt;
  if (!axes) return c.set(0, Shape(x.rank()));
  const Shape unknown(axes->size()),
      steps = c.has(4) ? c.list("", 4).value_or(unknown) : Shape(axes->size(), 1);
  Shape shape = x.shape, first(x.rank(), 0), stride(x.rank(), 1);
  for (std::size_t i = 0; i < axes->size(); ++i) {
    const std::int64_t axis = index_of((*axes)[i], x.rank());
    const bool backwards = steps.at(i).number().value_or(0) < 0;
    first[axis] = slice_bound((starts ? *starts : unknown).at(i), x.shape[axis], backwards, true);
    stride[axis] = steps[i];
    const SizeExpr last = slice_bound((ends ? *ends : unknown).at(i), x.shape[axis], backwards, false);
    shape[axis] = steps[i].number() ? ceil_div(last - first[axis], steps[i]) : SizeExpr();
    if (shape[axis].number()) shape[axis] = greatest(shape[axis], 0);
  }
  c.set(0, shape);
  move_values(c, [&](Integers at) {
    for (std::size_t k = 0; k < at.size(); ++k) at[k] = (first[k] + stride[k] * at[k]).number().value_or(-1);
    return at;
  });
}

void gather_nd(Call& c) {
  const std::int64_t used = c.size(1, -1).number().value_or(-1), batch = c.integer("batch_dims", 0);
  if (used < 0 || used > c.in(0).rank() || batch < 0 || batch > c.in(0).rank() - used) return;
  Shape shape(c.in(1).shape.begin(), c.in(1).shape.end() - 1);
  shape.insert(shape.end(), c.in(0).shape.begin() + batch + used, c.in(0).shape.end());
  c.set(0, shape);
}

void expand(Call& c) {
  const std::optional<Shape> shape = c.list("", 1);
  if (!shape) return;
  c.set(0, broadcast(c.in(0).shape, *shape));
  move_values(c, [](const Integers& at) { return at; });
}

void tile(Call& c) {
  Shape shape = c.list("", 1).value_or(Shape(c.in(0).rank()));
  for (std::int64_t i = 0; i < c.in(0).rank(); ++i) shape.at(i) = shape.at(i) * c.in(0).shape[i];
  c.set(0, shape);
  move_values(c, [](const Integers& at) { return at; });
}

// The axes that an op is about: all, unless it lists some.
std::optional<Integers> chosen_axes(const Call& c, std::size_t input) {
  return c.gives("axes", input) ? c.integers("axes", input) : first_axes(c.in(0).rank());
}

void pad(Call& c) {
  const std::optional<Shape> pads = c.list(c.attribute("paddings") != nullptr ? "paddings" : "pads", 1);
  const std::optional<Integers> axes = chosen_axes(c, 3);
  if (!pads || !axes) return c.set(0, Shape(c.in(0).rank()));
  Shape shape = c.in(0).shape;
  for (std::size_t i = 0; i < axes->size(); ++i) {
    SizeExpr& size = shape[index_of((*axes)[i], c.in(0).rank())];
    size = size + pads->at(i) + pads->at(i + axes->size());
  }
  c.set(0, shape);
}

SizeExpr scaled(const SizeExpr& size, const Number& scale) {
  if (!size.number() || std::isnan(scale.real)) return floor_div(size * scale.exact.top, scale.exact.bottom);
  // Runtimes multiply at single precision.
  const double exact = static_cast<double>(*size.number()) * scale.real;
  return std::abs(exact) < 1e15 ? Number::of_real(std::floor(static_cast<float>(exact))).whole() : SizeExpr();
}

// The one scale that `keep_aspect_ratio_policy` asks for, rounded to the nearest size.
void keep_aspect(const Call& c, const Integers& axes, Shape& sizes) {
  const auto real = [](const SizeExpr& size) { return size == 0 ? NAN : Number::of(size).real; };
  const bool shrinks = c.text("keep_aspect_ratio_policy") == "not_larger";
  double scale = shrinks ? INFINITY : 0;
  for (std::size_t i = 0; i < axes.size() && !std::isnan(scale); ++i)
    if (const double own = real(sizes.at(i)) / real(c.size(0, axes[i]));
        std::isnan(own) || (own < scale) == shrinks)
      scale = own;
  for (std::size_t i = 0; i < axes.size(); ++i)
    sizes.at(i) = Number::of_real(std::round(scale * real(c.size(0, axes[i])))).whole();
}

void resize(Call& c) {
  const Integers axes = chosen_axes(c, kNoInput).value_or(Integers{});
  Shape sizes(axes.size());
  if (c.gives("", 3) || c.op == "CenterCropPad") {
    sizes = c.list("", c.op == "Resize" ? 3 : 1).value_or(sizes);
    if (c.text("keep_aspect_ratio_policy").starts_with("not_")) keep_aspect(c, axes, sizes);
  } else {
    std::vector<Number> scales = c.in(c.inputs.size() == 2 ? 1 : 2).values;
    if (const Attribute* given = c.attribute("scales"))
      std::ranges::transform(given->floats, std::back_inserter(scales), Number::of_real);
    // Runtimes and the specification disagree on whether the region of interest counts.
    if (c.text("coordinate_transformation_mode") == "tf_crop_and_resize") scales.clear();
    for (std::size_t i = 0; i < scales.size(); ++i) sizes.at(i) = scaled(c.size(0, axes.at(i)), scales[i]);
  }
  Shape shape = c.in(0).shape;
  for (std::size_t i = 0; i < axes.size(); ++i) shape[index_of(axes[i], c.in(0).rank())] = sizes.at(i);
  c.set(0, shape);
}

void move_blocks(Call& c) {
  const SizeExpr block = c.size_attribute("blocksize");
  if (c.op == "DepthToSpace")
    return c.set(0, {c.size(0, 0), floor_div(c.size(0, 1), block * block), c.size(0, 2) * block,
                     c.size(0, 3) * block});
  c.set(0, {c.size(0, 0), c.size(0, 1) * block * block, floor_div(c.size(0, 2), block),
            floor_div(c.size(0, 3), block)});
}

void one_hot(Call& c) {
  Shape shape = c.in(0).shape;
  const Number depth = c.scalar(1);
  shape.insert(shape.begin() + index_of(c.integer("axis", -1), c.in(0).rank() + 1),
               floor_div(depth.exact.top, depth.exact.bottom));
  c.set(0, shape);
}

void top_k(Call& c) {
  Shape shape = c.in(0).shape;
  shape[index_of(c.integer("axis", -1), c.in(0).rank())] =
      c.has(1) ? c.scalar(1).whole() : c.size_attribute("k");
  c.set(0, shape);
  c.set(1, shape);
}

// As many elements, or slices along an axis, as the data decide.
void select_by_data(Call& c) {
  const Fact& x = c.in(0);
  const bool is_flat = c.attribute("axis") == nullptr;
  if (!is_flat && !x.is_ranked) return;
  Shape shape = is_flat ? Shape{x.is_ranked ? product(x.shape) : SizeExpr()} : x.shape;
  SizeExpr& size = shape[index_of(c.integer("axis", 0), std::ssize(shape))];
  c.set(2, {size});
  size = {};
  c.set(0, shape);
  c.set(1, Shape(1));
  c.set(3, Shape(1));
}

// clang-format off
constexpr auto kRules = std::to_array<Rule>({
    {"Identity ", "0", "", identity},
    {"Shape ", "l", "", shape_of},
    {"Size ", "l", "", size_of},
    {"Reshape ", "0", "", reshape},
    {"Flatten ", "0", "", flatten},
    {"Squeeze ", "0", "0", squeeze},
    {"Unsqueeze ", "0", "0", unsqueeze},
    {"Transpose ", "0", "", transpose},
    {"Concat ", "0", "", concat},
    {"Split ", "0", "0", split},
    {"Slice ", "0", "0", slice},
    {"Gather ", "0", "01", gather},
    {"GatherElements ", "0", "1", [](Call& c) { c.set_like(0, c.in(1)); }},
    {"GatherND ", "0", "01", gather_nd},
    {"ReverseSequence Scatter ScatterElements ScatterND TensorScatter ", "0", "", same_shape},
    {"Expand ", "0", "0", expand},
    {"Tile ", "0", "0", tile},
    {"Pad ", "0", "0", pad},
    {"CenterCropPad Resize Upsample ", "0", "0", resize},
    {"DepthToSpace SpaceToDepth ", "0", "0", move_blocks},
    {"OneHot ", "2", "0", one_hot},
    {"TopK ", "0l", "0", top_k},
    {"Compress Unique ", "0l", "", select_by_data},
    {"NonZero ", "l", "", [](Call& c) { c.set(0, {c.in(0).rank() > 0 ? c.in(0).rank() : SizeExpr(), {}}); }},
    {"NonMaxSuppression ", "l", "", [](Call& c) { c.set(0, {{}, 3}); }},
});
// clang-format on

}  // namespace

void gather(Call& call) {
  const Fact &x = call.in(0), &indices = call.in(1);
  const std::int64_t axis = index_of(call.integer("axis", call.integer("gather_axis", 0)), x.rank());
  Shape shape = x.shape;
  shape.insert(shape.erase(shape.begin() + axis), indices.shape.begin(), indices.shape.end());
  call.set(0, shape);
  if (x.values.empty() || indices.values.empty()) return;
  fill_values(call.results[0], [&](Integers at) {
    const auto first = at.begin() + axis, last = first + indices.rank();
    const std::optional<std::int64_t> index = value_at(indices, {first, last}).whole().number();
    if (!index) return Number();
    at.insert(at.erase(first, last), index_of(*index, x.shape[axis].number().value_or(0)));
    return value_at(x, at);
  });
}

std::span<const Rule> movement_rules() { return kRules; }

}  // namespace opweave::onnx
