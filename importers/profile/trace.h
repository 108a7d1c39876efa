// What a profiler has recorded, before any of it is placed on a graph.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph.h"

namespace opweave::profile {

struct Event {
  enum class Kind : std::uint8_t {
    kInstruction,  // Of a compiled XLA module.
    kTorchOp,
    kTorchLabel,   // A `record_function`.
    kTorchKernel,  // On a GPU.
    kOnnxNode,
    kOnnxRun,
    kLayer,  // Of a TensorRT engine, with its mean time.
  };

  double start = 0, duration = 0;  // In microseconds.
  std::int64_t id = -1;            // PyTorch's "External id", or ONNX Runtime's "node_index".
  std::int64_t sequence = -1;      // Pairs an op of PyTorch with its backward function.
  StringId name = kEmptyString, thread = kEmptyString;
  StringId module = kEmptyString, run = kEmptyString;  // XLA's.
  StringId detail = kEmptyString;  // PyTorch's input shapes as JSON, or the op of an ONNX node.
  Kind kind = Kind::kInstruction;

  [[nodiscard]] double end() const { return start + duration; }
};

struct Trace {
  std::string file;
  StringTable strings;
  std::deque<Event> events;
  std::vector<Graph> modules;  // The compiled programs that came with it.
};

// Reads a Chrome trace, trtexec's profile or an xplane.pb, which may be compressed. JSON is read as a stream.
// Nothing, if the file is none of these. Throws InputError.
std::optional<Trace> read_trace(const std::string& path);
// The same for uncompressed content.
std::optional<Trace> parse_trace(std::string_view bytes, const std::string& name);

}  // namespace opweave::profile
