// Field numbers, from onnx.proto.
#pragma once

#include <cstdint>

namespace opweave::onnx {

namespace model_proto {
enum : std::uint8_t { kGraph = 7, kFunctions = 25 };
}
namespace graph_proto {
enum : std::uint8_t {
  kNode = 1,
  kName = 2,
  kInitializer = 5,
  kInput = 11,
  kOutput,
  kValueInfo,
  kSparse = 15
};
}
namespace function_proto {
enum : std::uint8_t {
  kName = 1,
  kInput = 4,
  kOutput,
  kNode = 7,
  kDomain = 10,
  kDefault,
  kValueInfo,
  kOverload
};
}
namespace node_proto {
enum : std::uint8_t { kInput = 1, kOutput, kName, kOpType, kAttribute, kDoc, kDomain, kOverload, kMetadata };
}
namespace type_proto {
enum : std::uint8_t { kTensor = 1, kSequence = 4, kMap = 5, kSparseTensor = 8, kOptional = 9 };
enum : std::uint8_t { kElement = 1, kShape = 2, kMapValue = 2 };
enum : std::uint8_t { kDim = 1, kDimValue = 1, kDimParam = 2 };
}  // namespace type_proto
namespace tensor_proto {
enum : std::uint8_t {
  kDims = 1,
  kDataType,
  kFloats = 4,
  kInt32s,
  kInt64s = 7,
  kName,
  kRaw,
  kDoubles,
  kUint64s
};
enum : std::uint8_t { kLocation = 14, kSparseValues = 1, kSparseDims = 3 };
}  // namespace tensor_proto
namespace attribute_proto {
enum : std::uint8_t { kName = 1, kFloat, kInt, kString, kTensor, kGraph };
enum : std::uint8_t { kFloats = 7, kInts, kStrings, kTensors, kGraphs };
enum : std::uint8_t { kTypeProto = 14, kTypeProtos, kType = 20, kReference, kSparseTensor };
}  // namespace attribute_proto
// Of ValueInfoProto and of StringStringEntryProto.
inline constexpr std::uint32_t kKey = 1, kContent = 2;

}  // namespace opweave::onnx
