// ONNX's types, tensors and attribute values. Each function takes the bytes of one message.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "importers/onnx/facts.h"

namespace opweave::onnx {

// `size_named` gives the size that a dimension's name stands for.
Fact read_type(std::string_view type_proto, const std::function<SizeExpr(const std::string&)>& size_named);

struct Tensor {
  std::string name;
  Fact fact;
  std::string value;  // As text, and only of a tensor with a few elements.
  bool external = false;
};

Tensor read_tensor(std::string_view tensor_proto);
Tensor read_sparse_tensor(std::string_view sparse_tensor_proto);

struct Attribute {
  std::string_view message;
  std::string name;
  std::string value;      // As text.
  std::string reference;  // The attribute of the calling node that it stands for.
  std::vector<std::int64_t> integers;
  std::vector<double> floats;
  std::int64_t strings = 0;
  std::shared_ptr<const Tensor> tensor;
  std::vector<std::string_view> graphs;
};

Attribute read_attribute(std::string_view attribute_proto);

}  // namespace opweave::onnx
