#include "importers/refusals.h"

#include <algorithm>
#include <array>

namespace opweave {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kTorchScript =
    "this is TorchScript, which is not read; export the module that it was made from with torch.export.save, "
    "or "
    "convert it with torch.onnx.export(torch.jit.load(path), inputs, 'model.onnx', dynamo=False)";
constexpr std::string_view kPickle =
    "this is a pickled PyTorch model, or weights alone, and a pickle is never opened; "
    "load it in PyTorch and save it with torch.export.save or torch.onnx.export";
constexpr std::string_view kKeras =
    "this is a Keras model or its weights, which are not read; load it in Keras and call model.export(path, "
    "format='onnx')";
constexpr std::string_view kEngine =
    "this is a TensorRT engine, which is not read; write its layers with 'trtexec --loadEngine=FILE "
    "--exportLayerInfo=layers.json --profilingVerbosity=detailed'";
constexpr std::string_view kPicture = "this is a picture, not a graph; name the file that it was drawn from";

struct Mark {
  std::size_t offset;
  std::string_view bytes, message;
};

constexpr auto kBinaryMarks = std::to_array<Mark>({
    {3, "\0ORTM"sv,
     "this is ONNX Runtime's .ort format, which is not read; open the .onnx that it was converted from, or "
     "have "
     "ONNX Runtime write the optimised one through SessionOptions.optimized_model_filepath"},
    {0, "ML\xefR",
     "this is MLIR bytecode, which is not read; convert it to text with 'mlir-opt FILE', or for StableHLO "
     "with "
     "'stablehlo-translate --deserialize FILE'"},
    {3, "\0PTMF"sv, kTorchScript},
    {3, "\0ET1"sv,
     "this is an ExecuTorch program, which is not read; save its ExportedProgram with torch.export.save"},
    {0, "LITERTLM", "this is a LiteRT-LM bundle, which is not read; unpack it and name a .tflite within it"},
    {5, "\0\0\0{\""sv,
     "this is a safetensors file, which holds weights but no graph; export their model as ONNX or .pt2"},
    {0, "GGUF\3",
     "this is a GGUF file, which holds weights but no graph; export their model as ONNX or .pt2"},
    {0, "GGUF\2",
     "this is a GGUF file, which holds weights but no graph; export their model as ONNX or .pt2"},
    {0, "\x93NUMPY",
     "this is a NumPy array, which holds weights but no graph; export their model as ONNX or .pt2"},
    {0, "\x89HDF\r\n",
     "this is HDF5, as Keras saves models and weights, and is not read; load it in Keras and call "
     "model.export(path, format='onnx')"},
    {0, "\x80\x02", kPickle},
    {0, "\x80\x03", kPickle},
    {0, "\x80\x04\x95", kPickle},
    {0, "\x80\x05\x95", kPickle},
    {0, "ftrt\0"sv, kEngine},
    {0, "ptrt\0"sv, kEngine},
    {21, "\x1a\rbrain.Event:",
     "this is a TensorBoard log, which is not read; write out the bytes of its event's graph_def as a .pb"},
    {0, "\x89PNG", kPicture},
    {0, "\xff\xd8\xff", kPicture},
    {0, "%PDF-", kPicture},
});

struct TextMark {
  std::string_view start, later, message;
};

constexpr auto kTextMarks = std::to_array<TextMark>({
    {"graph(%", " : ", kTorchScript},
    {"graph ", " (\n  %",
     "this is the output of onnx.helper.printable_graph, which is not read; print the model with "
     "onnx.printer.to_text, or name the .onnx"},
    {"<net ", "<layer",
     "this is OpenVINO's IR, which is not read; name the model that it was converted from"},
    {"<gexf", "",
     "this is GEXF, which is not read; save it as GraphML, in Gephi or with networkx.write_graphml"},
    {"*Vertices ", "",
     "this is a Pajek network, which is not read; save it as GraphML with networkx.write_graphml"},
    {"*vertices ", "",
     "this is a Pajek network, which is not read; save it as GraphML with networkx.write_graphml"},
    {"7767517\n", "",
     "this is an ncnn model, which is not read; name the ONNX file that it was converted from"},
    {"layer {", "top:", "this is a Caffe network, which is not read; convert it to ONNX"},
    {"<svg", "", kPicture},
});

constexpr auto kEntryEnds = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"constants.pkl", kTorchScript},
    {".pkl", kPickle},
    {".weights.h5", kKeras},
    {".npy",
     "this is an archive of NumPy arrays, which holds weights but no graph; export their model as ONNX or "
     ".pt2"},
    {"", "this zip archive is neither a .pt2 nor an .nnp with a .nntxt; unpack it and name the graph's file"},
});

}  // namespace

std::optional<std::string_view> binary_refusal(std::string_view bytes) {
  for (const Mark& mark : kBinaryMarks)
    if (bytes.size() > mark.offset && bytes.substr(mark.offset).starts_with(mark.bytes)) return mark.message;
  return std::nullopt;
}

std::optional<std::string_view> text_refusal(std::string_view text) {
  for (const TextMark& mark : kTextMarks)
    if (text.starts_with(mark.start) && text.find(mark.later) != std::string_view::npos) return mark.message;
  return std::nullopt;
}

ArchiveRefusal archive_refusal(std::string_view entry) {
  const auto found =
      std::ranges::find_if(kEntryEnds, [&](const auto& end) { return entry.ends_with(end.first); });
  return {static_cast<std::size_t>(found - kEntryEnds.begin()), found->second};
}

}  // namespace opweave
