// ONNX's two forms of text: that of protocol buffers (.textproto), and its own syntax (.onnxtxt).
#pragma once

#include "core/graph.h"
#include "importers/load.h"
#include "importers/proto/transcript.h"

namespace opweave {

bool starts_onnx_textproto(std::string_view text);
Graph read_onnx_textproto(const Text& text, const LoadOptions& options);

bool starts_onnx_syntax(std::string_view text);
Graph read_onnx_syntax(const Text& text, const LoadOptions& options);

namespace onnx {

// Writes the model at `in`, which is in ONNX's own syntax, as a ModelProto.
void transcribe_syntax(Scanner& in, proto::Transcript& out);

}  // namespace onnx
}  // namespace opweave
