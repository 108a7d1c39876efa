#include "importers/tensorflow/values.h"

#include "importers/text/numbers.h"

namespace opweave::tensorflow {
namespace {

using proto::Message;

std::string shaped(const std::string& element, const Message& shape) {
  if (!shape.exists() || shape["unknown_rank"].value == "true") return element;
  std::vector<std::string> sizes;
  for (const Message* dim : shape.all("dim")) {
    const std::string& size = (*dim)["size"].value;
    sizes.push_back(size.empty() ? "0" : size == "-1" ? "?" : size);
  }
  return tensor_type(element, sizes);
}

std::string describe_item(const Message& item) {
  if (item.name == "type") return element_type(item);
  if (item.name == "shape") return shaped("", item);
  if (item.name == "func") return item["name"].value;
  if (item.name != "tensor") return item.value;
  std::vector<std::string> elements;
  for (const Message& field : item.fields)
    if (field.name.ends_with("_val") && field.name != "string_val" && elements.size() <= kListedValues)
      elements.push_back(field.value);
  if (elements.empty()) return shaped(element_type(item["dtype"]), item["tensor_shape"]);
  return elements.size() == 1 ? elements[0] : spell(elements);
}

}  // namespace

std::string element_type(const Message& data_type) {
  constexpr std::array<std::array<std::string_view, 3>, 19> kTypes{{
      {"1", "DT_FLOAT", "f32"},        {"2", "DT_DOUBLE", "f64"},     {"3", "DT_INT32", "i32"},
      {"4", "DT_UINT8", "u8"},         {"5", "DT_INT16", "i16"},      {"6", "DT_INT8", "i8"},
      {"7", "DT_STRING", "string"},    {"8", "DT_COMPLEX64", "c64"},  {"9", "DT_INT64", "i64"},
      {"10", "DT_BOOL", "bool"},       {"14", "DT_BFLOAT16", "bf16"}, {"17", "DT_UINT16", "u16"},
      {"18", "DT_COMPLEX128", "c128"}, {"19", "DT_HALF", "f16"},      {"20", "DT_RESOURCE", "resource"},
      {"21", "DT_VARIANT", "variant"}, {"22", "DT_UINT32", "u32"},    {"23", "DT_UINT64", "u64"},
      {"0", "DT_INVALID", ""},
  }};
  for (const auto& [number, name, spelled] : kTypes)
    if (data_type.value == number || data_type.value == name) return std::string(spelled);
  return data_type.value;
}

std::string describe_value(const Message& attr_value) {
  if (attr_value.fields.empty()) return {};
  if (!attr_value["list"].exists()) return describe_item(attr_value.fields.back());
  std::vector<std::string> items;
  for (const Message& item : attr_value["list"].fields)
    if (items.size() <= kListedValues) items.push_back(describe_item(item));
  return spell(items);
}

std::vector<std::string> result_types(const Message& node) {
  const auto attr = [&](std::string_view key) -> const Message& {
    for (const Message& field : node.fields)
      if (field.name == "attr" && field["key"].value == key) return field["value"];
    return node[""];
  };
  // `T` is the type of the operands, which the result need not have.
  std::string element;
  for (const std::string_view key : {"dtype", "DstT", "out_type", "output_type"})
    if (element.empty()) element = element_type(attr(key)["type"]);
  std::vector<std::string> types;
  for (const Message* shape : attr("_output_shapes")["list"].all("shape"))
    types.push_back(shaped(element, *shape));
  const Message& tensor_shape = attr("value")["tensor"]["tensor_shape"];
  if (types.empty())
    types.push_back(shaped(element, tensor_shape.exists() ? tensor_shape : attr("shape")["shape"]));
  return types;
}

}  // namespace opweave::tensorflow
