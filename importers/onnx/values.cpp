#include "importers/onnx/values.h"

#include <cstring>

#include "importers/proto/wire.h"
#include "importers/text/numbers.h"

namespace opweave::onnx {
namespace {

using proto::Field;
using proto::Fields;

// Field numbers, from onnx.proto.
namespace type_proto {
enum : std::uint8_t { kTensor = 1, kSequence = 4, kMap = 5, kSparseTensor = 8, kOptional = 9 };
enum : std::uint8_t { kElement = 1, kShape = 2, kMapValue = 2 };
enum : std::uint8_t { kDimValue = 1, kDimParam = 2 };
}  // namespace type_proto
namespace tensor_proto {
enum : std::uint8_t {
  kDims = 1,
  kDataType = 2,
  kFloats = 4,
  kInt32s = 5,
  kInt64s = 7,
  kName = 8,
  kRaw = 9,
  kLocation = 14
};
enum : std::uint8_t { kSparseValues = 1, kSparseDims = 3 };
enum : std::uint8_t { kFloat = 1, kUint8 = 2, kInt8 = 3, kInt32 = 6, kInt64 = 7, kBool = 9, kDouble = 11 };
}  // namespace tensor_proto
namespace attribute_proto {
enum : std::uint8_t {
  kName = 1,
  kFloat,
  kInt,
  kString,
  kTensor,
  kGraph,
  kFloats,
  kInts,
  kStrings,
  kTensors,
  kGraphs
};
enum : std::uint8_t { kTypeProto = 14, kType = 20, kReference = 21, kSparseTensor = 22 };
}  // namespace attribute_proto

constexpr std::size_t kShownElements = 16;
constexpr std::size_t kMaxRank = 1000;

std::string element_name(std::int64_t data_type) {
  static constexpr std::array<std::string_view, 27> kNames{
      "?",          "f32",    "u8",         "i8",  "u16", "i16",    "i32",    "i64",  "string",
      "bool",       "f16",    "f64",        "u32", "u64", "c64",    "c128",   "bf16", "f8e4m3fn",
      "f8e4m3fnuz", "f8e5m2", "f8e5m2fnuz", "u4",  "i4",  "f4e2m1", "f8e8m0", "u2",   "i2"};
  return data_type >= 0 && data_type < std::ssize(kNames) ? std::string(kNames[data_type])
                                                          : "type" + spell(data_type);
}

std::string describe_tensor_type(std::string_view message) {
  std::string element = element_name(proto::find(message, type_proto::kElement).integer());
  const Field shape = proto::find(message, type_proto::kShape);
  if (shape.tag == 0) return element;
  std::vector<std::string> dimensions;
  for (const Field& dimension : Fields(shape.bytes)) {
    std::string& size = dimensions.emplace_back("?");
    for (const Field& field : Fields(dimension.bytes)) {
      if (field.tag == type_proto::kDimValue) size = spell(field.integer());
      if (field.tag == type_proto::kDimParam && !field.bytes.empty()) size = field.text();
    }
    // A name with a comma must not pass for two dimensions.
    if (size.find(',') < size.find_first_of("([")) size = "(" + size + ")";
  }
  return tensor_type(element, dimensions);
}

template <typename Element, typename Number>
void append_raw(std::string_view raw, std::vector<Number>& values) {
  for (; raw.size() >= sizeof(Element) && values.size() <= kShownElements;
       raw.remove_prefix(sizeof(Element))) {
    Element element{};
    std::memcpy(&element, raw.data(), sizeof element);
    values.push_back(element);
  }
}

std::string describe_elements(std::string_view message, std::int64_t data_type, bool scalar) {
  using namespace tensor_proto;
  std::vector<std::int64_t> integers;
  std::vector<double> floats;
  const bool integral = data_type >= kUint8 && data_type <= kBool;
  for (const Field& field : Fields(message)) {
    if (field.tag == kFloats) field.append_floats(floats, kShownElements);
    if (integral && (field.tag == kInt32s || field.tag == kInt64s))
      field.append_integers(integers, kShownElements);
    if (field.tag != kRaw) continue;
    if (data_type == kFloat) append_raw<float>(field.bytes, floats);
    if (data_type == kDouble) append_raw<double>(field.bytes, floats);
    if (data_type == kInt64) append_raw<std::int64_t>(field.bytes, integers);
    if (data_type == kInt32) append_raw<std::int32_t>(field.bytes, integers);
    if (data_type == kInt8) append_raw<std::int8_t>(field.bytes, integers);
    if (data_type == kUint8 || data_type == kBool) append_raw<std::uint8_t>(field.bytes, integers);
  }
  if (!floats.empty()) return scalar ? spell(floats[0]) : spell(floats);
  if (!integers.empty()) return scalar ? spell(integers[0]) : spell(integers);
  return {};
}

}  // namespace

std::string describe_type(std::string_view message, int depth) {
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
  tensor.type = tensor_type(element_name(data_type), dimensions);
  double elements = 1;
  for (const std::int64_t size : dimensions) elements *= static_cast<double>(size);
  if (elements <= kShownElements) tensor.value = describe_elements(message, data_type, dimensions.empty());
  return tensor;
}

Tensor read_sparse_tensor(std::string_view message) {
  Tensor tensor = read_tensor(proto::find(message, tensor_proto::kSparseValues).bytes);
  std::vector<std::int64_t> dimensions;
  for (const Field& field : Fields(message))
    if (field.tag == tensor_proto::kSparseDims) field.append_integers(dimensions, kMaxRank);
  tensor.type = "sparse<" + tensor_type(tensor.type.substr(0, tensor.type.find('[')), dimensions) + ">";
  tensor.value.clear();
  return tensor;
}

Attribute read_attribute(std::string_view message) {
  using namespace attribute_proto;
  Attribute attribute;
  std::vector<std::int64_t> integers;
  std::vector<double> floats;
  std::vector<std::string> texts;
  std::int64_t type = 0;
  for (const Field& field : Fields(message)) {
    const std::uint32_t tag = field.tag;
    if (tag == kName) attribute.name = field.text();
    if (tag == kType) type = field.integer();
    if (tag == kInt) attribute.value = spell(field.integer());
    if (tag == kString) attribute.value = field.bytes.size() > kMaxTokenBytes ? "..." : field.text();
    if (tag == kReference) attribute.value = "@" + field.text();
    if (tag == kTypeProto) attribute.value = describe_type(field.bytes);
    if (tag == kInts) field.append_integers(integers, kListedValues + 1);
    if (tag == kFloat || tag == kFloats) field.append_floats(floats, kListedValues + 1);
    if (tag == kFloat && !floats.empty()) attribute.value = spell(floats.back());
    if (tag == kStrings && texts.size() <= kListedValues) texts.push_back(field.text());
    if (tag == kTensors && texts.size() <= kListedValues) texts.push_back(read_tensor(field.bytes).type);
    if (tag == kGraph || tag == kGraphs) attribute.graphs.push_back(field.bytes);
    if (tag == kTensor || tag == kSparseTensor) {
      const Tensor tensor = tag == kTensor ? read_tensor(field.bytes) : read_sparse_tensor(field.bytes);
      attribute.tensor_type = tensor.type;
      attribute.value = tensor.value.empty() ? tensor.type : tensor.value;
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
