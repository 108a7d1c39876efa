// Pointwise ops, reductions and constants, with the values that exporters compute sizes from.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "importers/onnx/rules.h"

namespace opweave::onnx {
namespace {

bool is_real(const Number& number) { return !std::isnan(number.real); }

Number real_as(double real, std::int64_t type) {
  if (type == element::kDouble) return Number::of_real(real);
  const bool fits = std::abs(real) <= std::numeric_limits<float>::max();
  return type == element::kFloat && fits ? Number::of_real(static_cast<float>(real)) : Number();
}

Number truth(bool value) { return Number::of(value ? 1 : 0); }

// Towards zero. A symbolic value is a size, and so not negative.
SizeExpr truncated(const SizeExpr& top, const SizeExpr& bottom) {
  const bool is_negative = (top.number().value_or(0) < 0) != (bottom.number().value_or(0) < 0);
  return is_negative ? ceil_div(top, bottom) : floor_div(top, bottom);
}

Number is_less(const Number& a, const Number& b) {
  if (is_real(a) && is_real(b)) return truth(a.real < b.real);
  if ((a.whole() - b.whole()).is_never_negative()) return truth(false);
  // A size may be 0 after all, so `0 < n` stays open.
  return (b.whole() - a.whole() - 2).is_never_negative() || (a.real < 0 && b.whole().is_never_negative())
             ? truth(true)
             : Number();
}

Number negation(const Number& a) { return is_real(a) ? truth(a.real == 0) : Number(); }

Number compared(std::string_view op, const Number& a, const Number& b) {
  if (op == "Less") return is_less(a, b);
  if (op == "Greater") return is_less(b, a);
  if (op == "LessOrEqual") return negation(is_less(b, a));
  if (op == "GreaterOrEqual") return negation(is_less(a, b));
  if (op == "Equal" && a.whole() == b.whole()) return truth(true);
  if (op == "Equal" && (is_less(a, b).real == 1 || is_less(b, a).real == 1)) return truth(false);
  if (op == "And" && (a.real == 0 || b.real == 0)) return truth(false);
  if (op == "Or" && (a.real == 1 || b.real == 1)) return truth(true);
  if (!is_real(a) || !is_real(b)) return {};
  return op == "And" || op == "Or" ? a : truth((a.real == b.real) == (op == "Equal"));
}

Number computed(std::string_view op, const Number& a, const Number& b, const Call& call) {
  const std::int64_t type = call.results[0].element;
  if (type == element::kBool) return compared(op, a, b);
  const char sign = op == "Add" || op == "Sum"    ? '+'
                    : op == "Sub"                 ? '-'
                    : op == "Mul" || op == "Prod" ? '*'
                                                  : 0;
  if (is_real(a) && is_real(b) && op == "Pow") {
    const double power = std::pow(a.real, b.real);
    return is_integral(type) ? Number::of_real(std::trunc(power)) : real_as(power, type);
  }
  if (is_real(a) && is_real(b) && !is_integral(type)) {
    if (op == "Min" || op == "Max") return (a.real < b.real) == (op == "Min") ? a : b;
    if (op == "Div") return b.real == 0 ? Number() : real_as(a.real / b.real, type);
    if (sign == 0) return {};
    return real_as(sign == '*' ? a.real * b.real : sign == '+' ? a.real + b.real : a.real - b.real, type);
  }
  if (!is_integral(type) && (sign != 0 || op == "Div"))
    return {combine(a.exact, sign != 0 ? sign : '/', b.exact)};
  const SizeExpr x = a.whole(), y = b.whole();
  if (sign != 0) return Number::of(combine({x}, sign, {y}).top);
  if (op == "Div") return Number::of(truncated(x, y));
  if (op == "Mod")
    return Number::of(x - y * (call.integer("fmod", 0) != 0 ? truncated(x, y) : floor_div(x, y)));
  if (op == "Min" || op == "Max") return Number::of(op == "Min" ? least(x, y) : greatest(x, y));
  return {};
}

bool has_values(const Fact* input) { return input != nullptr && !input->values.empty(); }

void pointwise(Call& c) {
  // Before opset 7 the second input was fitted to the first.
  if (c.integer("broadcast", 0) != 0) return same_shape(c);
  std::vector<std::size_t> all(c.inputs.size());
  std::iota(all.begin(), all.end(), 0);
  broadcast_inputs(c, all);
  if (!std::ranges::all_of(c.inputs, has_values)) return;
  fill_values(c.results[0], [&](const Integers& at) {
    Number value = value_at(c.in(0), at);
    for (std::size_t i = 1; i < all.size(); ++i) value = computed(c.op, value, value_at(c.in(i), at), c);
    return value;
  });
}

void where(Call& c) {
  if (c.results[0].element == element::kUnknown) c.results[0].element = c.in(2).element;
  broadcast_inputs(c, {{0, 1, 2}});
  if (!has_values(&c.in(1)) && !has_values(&c.in(2))) return;
  fill_values(c.results[0], [&](const Integers& at) {
    const Number condition = value_at(c.in(0), at), yes = value_at(c.in(1), at), no = value_at(c.in(2), at);
    if (is_real(condition)) return condition.real != 0 ? yes : no;
    return yes.whole() == no.whole() ? yes : Number();
  });
}

Number converted(const Number& a, std::int64_t type) {
  if (type == element::kBool) return negation(negation(a));
  if (!is_integral(type)) return is_real(a) ? real_as(a.real, type) : a;
  const Number whole = is_real(a) && a.whole().is_unknown()
                           ? Number::of_real(std::trunc(a.real))
                           : Number::of(truncated(a.exact.top, a.exact.bottom));
  // A number that may wrap around is not followed.
  const bool fits = type == element::kInt64 || (whole.real >= 0 && whole.real <= INT8_MAX) ||
                    (type == element::kInt32 && !(std::abs(whole.real) > INT32_MAX));
  return fits ? whole : Number();
}

Number of_one(const Call& c, const Number& a) {
  const std::int64_t type = c.results[0].element;
  if (c.op.starts_with("Cast")) return converted(a, type);
  if (c.op == "Not") return negation(a);
  if (c.op == "Neg") return computed("Sub", Number::of(0), a, c);
  if (c.op == "Abs") return computed("Max", a, computed("Sub", Number::of(0), a, c), c);
  if (c.op == "Reciprocal") return computed("Div", Number::of(1), a, c);
  if (c.op == "Sqrt") return real_as(std::sqrt(a.real), type);
  if (c.op == "Clip") {
    if (!c.attributes.empty()) return {};
    const Number above = c.has(1) ? computed("Max", a, c.scalar(1), c) : a;
    return c.has(2) ? computed("Min", above, c.scalar(2), c) : above;
  }
  if (is_real(a))
    return real_as(c.op == "Floor"  ? std::floor(a.real)
                   : c.op == "Ceil" ? std::ceil(a.real)
                                    : std::rint(a.real),
                   type);
  if (c.op == "Round") return Number::of(a.whole());
  return Number::of((c.op == "Floor" ? floor_div : ceil_div)(a.exact.top, a.exact.bottom));
}

void unary(Call& c) {
  same_shape(c);
  for (const Number& value : c.in(0).values) c.results[0].values.push_back(of_one(c, value));
}

void reduce(Call& c) {
  const bool is_arg = c.op.starts_with("Arg"), keeps = c.integer("keepdims", 1) != 0;
  const Fact& x = c.in(0);
  const std::optional<Integers> axes = is_arg               ? Integers{c.integer("axis", 0)}
                                       : c.gives("axes", 1) ? c.integers("axes", 1)
                                                            : Integers{};
  if (!axes) {
    const std::int64_t count = c.in(1).small_count().value_or(-1);
    if (keeps || (count > 0 && count <= x.rank())) c.set(0, Shape(x.rank() - (keeps ? 0 : count)));
    return;
  }
  if (axes->empty() && c.integer("noop_with_empty_axes", 0) != 0) return same_shape(c);
  std::vector<bool> is_reduced(x.rank(), axes->empty());
  for (const std::int64_t axis : *axes) is_reduced[index_of(axis, x.rank())] = true;
  Shape shape;
  for (std::int64_t i = 0; i < x.rank(); ++i)
    if (!is_reduced[i] || keeps) shape.push_back(is_reduced[i] ? 1 : x.shape[i]);
  c.set(0, shape);
  if (is_arg || x.values.empty() || c.results[0].small_count() != 1 || x.element == element::kBool) return;
  const std::string_view op = c.op.substr(std::string_view("Reduce").size());
  if (op != "Prod" && op != "Sum" && op != "Min" && op != "Max") return;
  Number value = x.values[0];
  for (const Number& more : std::span(x.values).subspan(1)) value = computed(op, value, more, c);
  c.results[0].values = {value};
}

void constant(Call& c) {
  const Attribute& value = c.attributes.at(0);
  Fact& result = c.results[0];
  if (value.tensor) {
    result = value.tensor->fact;
    return;
  }
  const bool is_list = value.name.ends_with('s');
  result.element = value.name.starts_with("value_int")     ? element::kInt64
                   : value.name.starts_with("value_float") ? element::kFloat
                   : value.name.starts_with("value_str")   ? element::kString
                                                           : element::kUnknown;
  if (result.element == element::kUnknown) return;
  c.set(0, is_list ? Shape{std::ssize(value.integers) + std::ssize(value.floats) + value.strings} : Shape{});
  if (!result.small_count()) return;
  for (const std::int64_t number : value.integers) result.values.push_back(Number::of(number));
  for (const double number : value.floats) result.values.push_back(Number::of_real(number));
  if (!is_list && result.values.empty() && result.element != element::kString)
    result.values = {Number::of(0)};
}

void constant_of_shape(Call& c) {
  const Attribute* value = c.attribute("value");
  const Fact filler = value != nullptr && value->tensor
                          ? value->tensor->fact
                          : Fact{.element = element::kFloat, .values = {Number::of(0)}};
  c.results[0].element = value == nullptr || value->tensor ? filler.element : 0;
  if (const auto shape = c.list("", 0)) c.set(0, *shape);
  if (filler.values.size() == 1)
    c.results[0].values.assign(c.results[0].small_count().value_or(0), filler.values[0]);
}

void range(Call& c) {
  const Number start = c.scalar(0), limit = c.scalar(1), step = c.scalar(2);
  const SizeRatio steps = combine(combine(limit.exact, '-', start.exact), '/', step.exact);
  SizeExpr count = ceil_div(steps.top, steps.bottom);
  if (count.is_unknown() && step.real != 0)
    count = Number::of_real(std::ceil(real_as((limit.real - start.real) / step.real, c.in(0).element).real))
                .whole();
  c.set(0, {count.number() ? greatest(count, 0) : count});
  if (is_integral(c.in(0).element))
    fill_values(c.results[0],
                [&](const Integers& at) { return Number::of(start.whole() + step.whole() * at[0]); });
}

void quantize(Call& c) {
  c.results[0].element = c.has(2) ? c.in(2).element : c.integer("output_dtype", 0);
  if (!c.has(2) && c.results[0].element == 0) c.results[0].element = element::kUint8;
  same_shape(c);
}

void dequantize(Call& c) {
  if (const std::int64_t type = c.integer("output_dtype", 0); type != 0) c.results[0].element = type;
  same_shape(c);
}

void dropout(Call& c) {
  same_shape(c);
  c.set_like(1, c.in(0));
  // With the ratio as an attribute, the mask's element type depends on the opset.
  if (c.results.size() > 1 && c.attribute("ratio") != nullptr) c.results[1].element = element::kUnknown;
}

void shape_from_attribute(Call& c) {
  if (const auto shape = c.list("shape", kNoInput)) c.set(0, *shape);
}

// clang-format off
constexpr auto kRules = std::to_array<Rule>({
    {"Acos Acosh Asin Asinh Atan Atanh BitwiseNot Celu Cos Cosh CumProd CumSum Elu Erf Exp Gelu HardSigmoid HardSwish "
     "Hardmax LeakyRelu Log LogSoftmax Mish PRelu Relu Selu Shrink Sigmoid Sign Sin Sinh Softmax Softplus Softsign "
     "Swish Tan Tanh ThresholdedRelu Trilu Expm1 Log1p LogCumSumExp GeGLU SwiGLU ", "0", "", same_shape},
    {"IsInf IsNaN RegexFullMatch ", "b", "", same_shape},
    {"Bernoulli BitCast EyeLike RandomNormalLike RandomUniformLike ", "A", "", same_shape},
    {"Abs Ceil Clip Floor Neg Not Reciprocal Round Sqrt ", "0", "", unary},
    {"Cast ", "A", "", unary},
    {"CastLike ", "1", "", unary},
    {"Add BitShift BitwiseAnd BitwiseOr BitwiseXor Div Max Mean Min Mod Mul Pow StringConcat Sub Sum ", "0", "0", pointwise},
    {"And Equal Greater GreaterOrEqual Less LessOrEqual Or Xor ", "b", "0", pointwise},
    {"Where ", "1", "", where},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
     "ReduceSumSquare ", "0", "0", reduce},
    {"ArgMax ArgMin ", "l", "0", reduce},
    {"Constant ", "-", "", constant},
    {"ConstantOfShape ", "-", "", constant_of_shape},
    {"Range ", "0", "", range},
    {"RandomNormal RandomUniform ", "A", "", shape_from_attribute},
    {"Multinomial ", "-", "", [](Call& c) {
       c.results[0].element = c.integer("dtype", element::kInt32);
       c.set(0, {c.in(0).is_ranked ? c.size(0, 0) : SizeExpr(), c.integer("sample_size", 1)});
     }},
    {"BlackmanWindow HammingWindow HannWindow ", "-", "", [](Call& c) {
       c.results[0].element = c.integer("output_datatype", element::kFloat);
       c.set(0, {c.scalar(0).whole()});
     }},
    {"MelWeightMatrix ", "-", "", [](Call& c) {
       c.results[0].element = c.integer("output_datatype", element::kFloat);
       c.set(0, {floor_div(c.scalar(1).whole(), 2) + 1, c.scalar(0).whole()});
     }},
    {"QuantizeLinear ", "-", "", quantize},
    {"DequantizeLinear ", "1", "", dequantize},
    {"DynamicQuantizeLinear ", "ufu", "", [](Call& c) { same_shape(c), c.set(1, {}), c.set(2, {}); }},
    {"Dropout ", "0b", "", dropout},
});
// clang-format on

}  // namespace

void same_shape(Call& call) { call.set_like(0, call.in(0)); }

void broadcast_inputs(Call& call, std::span<const std::size_t> inputs) {
  Shape shape;
  for (const std::size_t input : inputs) {
    if (!call.in(input).is_ranked) return;
    shape = broadcast(shape, call.in(input).shape);
  }
  call.set(0, std::move(shape));
}

std::span<const Rule> arithmetic_rules() { return kRules; }

}  // namespace opweave::onnx
