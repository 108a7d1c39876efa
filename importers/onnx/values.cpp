#include "importers/onnx/values.h"

#include <cstring>

#include "importers/onnx/fields.h"
#include "importers/proto/wire.h"
#include "importers/text/numbers.h"
#include "importers/text/strings.h"

namespace opweave::onnx {
namespace {

using proto::Field;
using proto::Fields;

constexpr std::size_t kShownElements = 16;
constexpr std::size_t kMaxRank = 1000, kLongestType = 4096;

// Empty for a size that is not given.
std::string text_of_size(std::string_view dimension) {
  std::string size;
  for (const Field& field : Fields(dimension)) {
    if (field.tag == type_proto::kDimValue) size = field.integer() < 0 ? "" : spell(field.integer());
    if (field.tag == type_proto::kDimParam) size = field.text();
  }
  if (size == "?" || size == "None" || size == "-1") return {};
  // A name with a comma must not pass for two dimensions.
  return size.find(',') < size.find_first_of("([") ? "(" + size + ")" : size;
}

std::string describe_tensor_type(std::string_view message) {
  std::string element = element_name(proto::find(message, type_proto::kElement).integer());
  const Field shape = proto::find(message, type_proto::kShape);
  if (shape.tag == 0) return element;
  std::vector<std::string> dimensions;
  for (const Field& dimension : Fields(shape.bytes))
    if (dimensions.emplace_back(text_of_size(dimension.bytes)).empty()) dimensions.back() = "?";
  return tensor_type(element, dimensions);
}

template <typename Element, typename Number>
void append_raw(std::string_view raw, std::vector<Number>& values) {
  for (; raw.size() >= sizeof(Element) && std::ssize(values) <= kMostValues;
       raw.remove_prefix(sizeof(Element))) {
    Element element{};
    std::memcpy(&element, raw.data(), sizeof element);
    values.push_back(element);
  }
}

// Requires: the tensor is small.
void read_elements(std::string_view message, Tensor& tensor) {
  using namespace tensor_proto;
  using namespace element;
  const std::int64_t type = tensor.fact.element;
  std::vector<std::int64_t> integers;
  std::vector<double> floats;
  for (const Field& field : Fields(message)) {
    if (field.tag == kFloats && type == kFloat) field.append_floats(floats, kMostValues);
    if (field.tag == kDoubles && type == kDouble) field.append_doubles(floats, kMostValues);
    if (is_integral(type) && (field.tag == kInt32s || field.tag == kInt64s || field.tag == kUint64s))
      field.append_integers(integers, kMostValues);
    if (field.tag != kRaw) continue;
    if (type == kFloat) append_raw<float>(field.bytes, floats);
    if (type == kDouble) append_raw<double>(field.bytes, floats);
    if (type == kInt64) append_raw<std::int64_t>(field.bytes, integers);
    if (type == kInt32) append_raw<std::int32_t>(field.bytes, integers);
    if (type == kUint32) append_raw<std::uint32_t>(field.bytes, integers);
    if (type == kInt16) append_raw<std::int16_t>(field.bytes, integers);
    if (type == kUint16) append_raw<std::uint16_t>(field.bytes, integers);
    if (type == kInt8) append_raw<std::int8_t>(field.bytes, integers);
    if (type == kUint8 || type == kBool) append_raw<std::uint8_t>(field.bytes, integers);
  }
  const std::size_t count = floats.size() + integers.size();
  const bool is_scalar = tensor.fact.shape.empty();
  if (count <= kShownElements && !floats.empty()) tensor.value = is_scalar ? spell(floats[0]) : spell(floats);
  if (count <= kShownElements && !integers.empty())
    tensor.value = is_scalar ? spell(integers[0]) : spell(integers);
  if (tensor.fact.small_count() != count) return;
  for (const double number : floats) tensor.fact.values.push_back(Number::of_real(number));
  for (const std::int64_t number : integers) tensor.fact.values.push_back(Number::of(number));
}

std::string describe_type(std::string_view message, int depth = 0) {
  using namespace type_proto;
  check_nesting(depth);
  for (const Field& field : Fields(message)) {
    const auto inner = [&](std::uint32_t tag) {
      return describe_type(proto::find(field.bytes, tag).bytes, depth + 1);
    };
    if (field.tag == kTensor) return describe_tensor_type(field.bytes);
    if (field.tag == kSparseTensor) return "sparse<" + describe_tensor_type(field.bytes) + ">";
    if (field.tag == kSequence) return "sequence<" + inner(kElement) + ">";
    if (field.tag == kOptional) return "optional<" + inner(kElement) + ">";
    if (field.tag == kMap)
      return "map<" + element_name(proto::find(field.bytes, kElement).integer()) + ", " + inner(kMapValue) +
             ">";
  }
  return {};
}

}  // namespace

Fact read_type(std::string_view message, const std::function<SizeExpr(const std::string&)>& size_named) {
  using namespace type_proto;
  Fact fact;
  std::string_view inner = message;
  const auto enter = [&](std::uint32_t tag) {
    const Field wrapper = proto::find(inner, tag);
    if (wrapper.tag != 0) inner = proto::find(wrapper.bytes, kElement).bytes;
    return wrapper.tag != 0;
  };
  fact.is_optional = enter(kOptional);
  fact.is_sequence = enter(kSequence);
  const Field tensor = proto::find(inner, kTensor), shape = proto::find(tensor.bytes, kShape);
  fact.element = proto::find(tensor.bytes, kElement).integer();
  fact.is_ranked = shape.tag != 0;
  bool fits = tensor.tag != 0;
  for (const Field& dimension : Fields(shape.bytes)) {
    const std::string size = text_of_size(dimension.bytes);
    fits = fits && fact.shape.size() < kHighestRank && size.size() <= SizeExpr::kLongestText;
    if (fits) fact.shape.push_back(size.empty() ? SizeExpr() : size_named(size));
  }
  return fits ? fact : Fact{.other_type = first_bytes(describe_type(message), kLongestType)};
}

Tensor read_tensor(std::string_view message) {
  using namespace tensor_proto;
  Tensor tensor;
  std::vector<std::int64_t> dimensions;
  std::int64_t data_type = 0;
  for (const Field& field : Fields(message)) {
    if (field.tag == kDims) field.append_integers(dimensions, kMaxRank);
    if (field.tag == kDataType) data_type = field.integer();
    if (field.tag == kName) tensor.name = field.text();
    if (field.tag == kLocation) tensor.external = field.integer() == 1;
  }
  tensor.fact.element = data_type;
  if (dimensions.size() > kHighestRank) {
    tensor.fact.other_type = tensor_type(element_name(data_type), dimensions);
  } else {
    tensor.fact.set_shape({dimensions.begin(), dimensions.end()});
  }
  // Weights of this size are common, and no size is computed from them.
  const std::int64_t most = is_integral(data_type) ? kMostValues : kShownElements;
  if (tensor.fact.small_count().value_or(most + 1) <= most) read_elements(message, tensor);
  return tensor;
}

Tensor read_sparse_tensor(std::string_view message) {
  Tensor tensor = read_tensor(proto::find(message, tensor_proto::kSparseValues).bytes);
  std::vector<std::int64_t> dimensions;
  for (const Field& field : Fields(message))
    if (field.tag == tensor_proto::kSparseDims) field.append_integers(dimensions, kMaxRank);
  tensor.fact = {.other_type = "sparse<" + tensor_type(element_name(tensor.fact.element), dimensions) + ">"};
  tensor.value.clear();
  return tensor;
}

Attribute read_attribute(std::string_view message) {
  using namespace attribute_proto;
  Attribute attribute;
  attribute.message = message;
  std::vector<std::int64_t>& integers = attribute.integers;
  std::vector<double>& floats = attribute.floats;
  std::vector<std::string> texts;
  std::int64_t type = 0;
  for (const Field& field : Fields(message)) {
    const std::uint32_t tag = field.tag;
    if (tag == kName) attribute.name = field.text();
    if (tag == kType) type = field.integer();
    if (tag == kInt) attribute.value = spell(field.integer());
    if (tag == kString) attribute.value = field.bytes.size() > kMaxTokenBytes ? "..." : field.text();
    if (tag == kReference) attribute.value = "@" + (attribute.reference = field.text());
    if (tag == kTypeProto) attribute.value = describe_type(field.bytes);
    if (tag == kInt || tag == kInts) field.append_integers(integers, SIZE_MAX);
    if (tag == kFloat || tag == kFloats) field.append_floats(floats, SIZE_MAX);
    if (tag == kFloat && !floats.empty()) attribute.value = spell(floats.back());
    if (tag == kStrings) ++attribute.strings;
    if (tag == kStrings && texts.size() <= kListedValues) texts.push_back(field.text());
    if (tag == kTensors && texts.size() <= kListedValues)
      texts.push_back(read_tensor(field.bytes).fact.text());
    if (tag == kGraph || tag == kGraphs) attribute.graphs.push_back(field.bytes);
    if (tag == kTensor || tag == kSparseTensor) {
      attribute.tensor = std::make_shared<const Tensor>(tag == kTensor ? read_tensor(field.bytes)
                                                                       : read_sparse_tensor(field.bytes));
      attribute.value =
          attribute.tensor->value.empty() ? attribute.tensor->fact.text() : attribute.tensor->value;
    }
  }
  if (!attribute.value.empty()) return attribute;
  // AttributeType: FLOAT, INT, STRING, TENSOR and GRAPH, then the same as lists. A writer may leave out a
  // zero.
  constexpr std::int64_t kIntType = 2, kFirstListType = 6;
  if (type > 0 && type <= kIntType) attribute.value = "0";
  if (type >= kFirstListType || !texts.empty()) attribute.value = spell(texts);
  if (!integers.empty()) attribute.value = spell(integers);
  if (!floats.empty()) attribute.value = spell(floats);
  return attribute;
}

}  // namespace opweave::onnx
