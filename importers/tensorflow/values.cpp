#include "importers/tensorflow/values.h"

#include <algorithm>

#include "importers/text/numbers.h"
#include "importers/text/strings.h"

namespace opweave::tensorflow {
namespace {

using proto::Message;

// The text form writes 1.0 where the binary form is spelled 1.
std::string_view number_of(const Message& field) {
  return field.value.substr(0, field.value.size() - (field.value.ends_with(".0") ? 2 : 0));
}

// `half_val` holds bit patterns, and the complex lists hold pairs, so those tensors show only their type.
bool is_listed_element(const Message& field) {
  static constexpr std::array<std::string_view, 7> kNames{"float_val", "double_val", "int_val",   "int64_val",
                                                          "bool_val",  "uint32_val", "uint64_val"};
  return std::ranges::count(kNames, field.name) > 0;
}

void append_tensor(const Message& tensor, std::string& out) {
  std::vector<std::string> elements;
  for (const Message& field : tensor.fields())
    if (elements.size() <= kListedValues && is_listed_element(field)) elements.emplace_back(number_of(field));
  if (!elements.empty()) return void(out += elements.size() == 1 ? elements[0] : spell(elements));
  append_element_type(tensor["dtype"], out);
  append_shape(tensor["tensor_shape"], out);
}

void append_item(const Message& item, std::string& out) {
  if (item.name == "type") return append_element_type(item, out);
  if (item.name == "shape") return append_shape(item, out);
  if (item.name == "tensor") return append_tensor(item, out);
  out += item.name == "func" ? item["name"].value : item.name == "f" ? number_of(item) : item.value;
}

}  // namespace

void append_element_type(const Message& data_type, std::string& out) {
  // In the order of types.proto, where a reference to each is 100 further on.
  static constexpr auto kTypes = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"DT_INVALID", ""},
      {"DT_FLOAT", "f32"},
      {"DT_DOUBLE", "f64"},
      {"DT_INT32", "i32"},
      {"DT_UINT8", "u8"},
      {"DT_INT16", "i16"},
      {"DT_INT8", "i8"},
      {"DT_STRING", "string"},
      {"DT_COMPLEX64", "c64"},
      {"DT_INT64", "i64"},
      {"DT_BOOL", "bool"},
      {"DT_QINT8", "qi8"},
      {"DT_QUINT8", "qu8"},
      {"DT_QINT32", "qi32"},
      {"DT_BFLOAT16", "bf16"},
      {"DT_QINT16", "qi16"},
      {"DT_QUINT16", "qu16"},
      {"DT_UINT16", "u16"},
      {"DT_COMPLEX128", "c128"},
      {"DT_HALF", "f16"},
      {"DT_RESOURCE", "resource"},
      {"DT_VARIANT", "variant"},
      {"DT_UINT32", "u32"},
      {"DT_UINT64", "u64"},
      {"DT_FLOAT8_E5M2", "f8e5m2"},
      {"DT_FLOAT8_E4M3FN", "f8e4m3fn"},
      {"DT_FLOAT8_E4M3FNUZ", "f8e4m3fnuz"},
      {"DT_FLOAT8_E4M3B11FNUZ", "f8e4m3b11fnuz"},
      {"DT_FLOAT8_E5M2FNUZ", "f8e5m2fnuz"},
      {"DT_INT4", "i4"},
      {"DT_UINT4", "u4"},
      {"DT_INT2", "i2"},
      {"DT_UINT2", "u2"},
      {"DT_FLOAT4_E2M1FN", "f4e2m1fn"},
  });
  constexpr std::int32_t kReference = 100;
  std::string_view name = data_type.value;
  if (name.empty()) return;
  if (name.ends_with("_REF")) name.remove_suffix(4);
  const std::optional<std::int32_t> number = parse_count(name);
  const std::size_t index =
      number ? *number % kReference
             : std::ranges::find_if(kTypes, [&](auto type) { return type.first == name; }) - kTypes.begin();
  out += index < kTypes.size() ? kTypes[index].second : data_type.value;
}

void append_shape(const Message& shape, std::string& out) {
  if (!shape.exists() || shape["unknown_rank"].value == "true") return;
  out += '[';
  for (const Message& dim : shape.all("dim")) {
    const std::string_view size = dim["size"].value;
    if (out.back() != '[') out += ',';
    out += size.empty() ? "0" : size == "-1" ? "?" : size;
  }
  out += ']';
}

void append_value(const Message& attr_value, std::string& out) {
  const Message* last = nullptr;
  for (const Message& field : attr_value.fields()) last = &field;
  if (last == nullptr) return;
  if (last->name != "list") return append_item(*last, out);
  out += '[';
  std::size_t count = 0;
  for (const Message& item : last->fields()) {
    if (count > 0) out += ", ";
    if (count++ == kListedValues) return void(out += "...]");
    append_item(item, out);
  }
  out += ']';
}

}  // namespace opweave::tensorflow
