#include "importers/weights.h"

#include <algorithm>
#include <array>
#include <protozero/varint.hpp>

#include "core/limits.h"
#include "importers/archive/archive.h"
#include "importers/onnx/onnx.h"
#include "importers/refusals.h"
#include "importers/tensorflow/tensorflow.h"
#include "importers/tflite/tflite.h"

namespace opweave {
namespace {

// A file up to this size is copied whole. Of a larger one, this much tells the format.
constexpr std::size_t kHeadBytes = 1 << 20;
// A smaller field is copied whole.
constexpr std::size_t kLargeField = 32 << 10;
// The importers show at most 65 numbers of a tensor, and each takes at most 10 bytes.
constexpr std::size_t kKeptOfTensor = 1024;
constexpr std::size_t kReadAhead = 4096;

enum class Part : std::uint8_t {
  kNumbers,
  kOnnxModel,
  kOnnxFunction,
  kOnnxGraph,
  kOnnxNode,
  kOnnxAttribute,
  kOnnxSparse,
  kOnnxTensor,
  kSavedModel,
  kMetaGraph,
  kGraphDef,
  kLibrary,
  kFunctionDef,
  kNodeDef,
  kAttrEntry,
  kAttrValue,
  kTensorProto,
};
using enum Part;

struct Step {
  Part from;
  std::uint64_t tag;
  Part to;
};

// The fields of onnx.proto and of TensorFlow's protos that lead to the numbers of a tensor.
constexpr auto kSteps = std::to_array<Step>({
    {kOnnxModel, 7, kOnnxGraph},       {kOnnxModel, 25, kOnnxFunction},  {kOnnxFunction, 7, kOnnxNode},
    {kOnnxGraph, 1, kOnnxNode},        {kOnnxGraph, 5, kOnnxTensor},     {kOnnxGraph, 15, kOnnxSparse},
    {kOnnxNode, 5, kOnnxAttribute},    {kOnnxAttribute, 5, kOnnxTensor}, {kOnnxAttribute, 6, kOnnxGraph},
    {kOnnxAttribute, 10, kOnnxTensor}, {kOnnxAttribute, 11, kOnnxGraph}, {kOnnxAttribute, 22, kOnnxSparse},
    {kOnnxSparse, 1, kOnnxTensor},     {kOnnxSparse, 2, kOnnxTensor},    {kOnnxTensor, 4, kNumbers},
    {kOnnxTensor, 5, kNumbers},        {kOnnxTensor, 7, kNumbers},       {kOnnxTensor, 9, kNumbers},
    {kOnnxTensor, 10, kNumbers},       {kOnnxTensor, 11, kNumbers},      {kSavedModel, 2, kMetaGraph},
    {kMetaGraph, 2, kGraphDef},        {kGraphDef, 1, kNodeDef},         {kGraphDef, 2, kLibrary},
    {kLibrary, 1, kFunctionDef},       {kFunctionDef, 3, kNodeDef},      {kNodeDef, 5, kAttrEntry},
    {kAttrEntry, 2, kAttrValue},       {kAttrValue, 8, kTensorProto},    {kTensorProto, 4, kNumbers},
    {kTensorProto, 5, kNumbers},       {kTensorProto, 6, kNumbers},      {kTensorProto, 7, kNumbers},
    {kTensorProto, 10, kNumbers},      {kTensorProto, 13, kNumbers},
});

// Fetches a protocol buffer from front to back. It leaves out only what it knows to be a tensor's numbers, so
// the importer finds any damage as it is in the file.
class ProtoFetcher {
 public:
  explicit ProtoFetcher(FileCopy& file) : file_(file) {}

  void fetch(Part root) {
    try {
      walk(root, 0, file_.view().size(), 0);
    } catch (const protozero::exception&) {
      // What follows the damage is fetched whole.
      return fetch_to(file_.view().size());
    }
    fetch_to(file_.view().size());
  }

 private:
  void fetch_to(std::size_t end) {
    if (end > reached_) reached_ += file_.fetch(reached_, std::max(end - reached_, kReadAhead)).size();
  }

  std::uint64_t take_varint(std::size_t& at, std::size_t end) {
    fetch_to(at + protozero::max_varint_length);
    const char* start = file_.view().data();
    const char* next = start + at;
    const std::uint64_t number = protozero::decode_varint(&next, start + end);
    at = next - start;
    return number;
  }

  void walk(Part part, std::size_t at, std::size_t end, int depth) {
    if (part == kNumbers) {
      fetch_to(at + kKeptOfTensor);
      reached_ = std::max(reached_, end);
      return;
    }
    while (at < end && depth < kMaxNesting) {
      enum : std::uint8_t { kVarint = 0, kFixed64 = 1, kLengthFirst = 2, kFixed32 = 5 };
      const std::uint64_t key = take_varint(at, end), wire_type = key & 7;
      if (wire_type == kVarint) {
        take_varint(at, end);
      } else if (wire_type == kFixed64 || wire_type == kFixed32) {
        at += wire_type == kFixed64 ? 8 : 4;
      } else if (wire_type == kLengthFirst) {
        const std::uint64_t declared = take_varint(at, end);
        const std::size_t size = std::min<std::uint64_t>(declared, end - at);
        const auto leads_on = [&](const Step& step) { return step.from == part && step.tag == key >> 3; };
        const auto step = size < kLargeField ? kSteps.end() : std::ranges::find_if(kSteps, leads_on);
        if (step != kSteps.end()) walk(step->to, at, at + size, depth + 1);
        at += size;
      } else {
        return;
      }
    }
  }

  FileCopy& file_;
  std::size_t reached_ = 0;  // All before it is fetched or left out.
};

}  // namespace

void fetch_without_weights(FileCopy& file) {
  const std::string_view bytes = file.view();
  if (file.fetch(0, kHeadBytes).size() == bytes.size()) return;
  if (binary_refusal(bytes)) return;
  if (starts_tflite(bytes)) return fetch_tflite(file);
  if (starts_graphdef(bytes))
    return ProtoFetcher(file).fetch(starts_saved_model(bytes)  ? kSavedModel
                                    : starts_meta_graph(bytes) ? kMetaGraph
                                                               : kGraphDef);
  if (starts_onnx(bytes)) return ProtoFetcher(file).fetch(kOnnxModel);
  if (starts_archive(bytes)) return fetch_graph_in_archive(file);
  file.fetch_all();
}

}  // namespace opweave
