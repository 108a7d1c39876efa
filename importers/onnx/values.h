// ONNX's types, tensors and attribute values as text. Each function takes the bytes of one message.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opweave::onnx {

std::string describe_type(std::string_view type_proto, int depth = 0);

struct Tensor {
  std::string name;
  std::string type;
  std::string value;  // Only of a tensor with a few elements.
  bool external = false;
};

Tensor read_tensor(std::string_view tensor_proto);
Tensor read_sparse_tensor(std::string_view sparse_tensor_proto);

struct Attribute {
  std::string name;
  std::string value;
  std::string tensor_type;
  std::vector<std::string_view> graphs;
};

Attribute read_attribute(std::string_view attribute_proto);

}  // namespace opweave::onnx
