#include "importers/json/tensorrt.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "importers/program/program.h"
#include "importers/program/types.h"
#include "importers/text/numbers.h"
#include "importers/text/strings.h"

namespace opweave::json {
namespace {

// From "Half", or from a sentence such as "Channel major FP16 format where channel % 8 == 0".
std::string_view element_of(std::string_view format) {
  static constexpr auto kElements = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"fp32", "f32"},
      {"float", "f32"},
      {"fp16", "f16"},
      {"half", "f16"},
      {"bf16", "bf16"},
      {"bfloat16", "bf16"},
      {"int8", "i8"},
      {"uint8", "u8"},
      {"int32", "i32"},
      {"int64", "i64"},
      {"int4", "i4"},
      {"bool", "bool"},
      {"fp8", "f8e4m3fn"},
      {"fp4", "f4e2m1"},
      {"fp4e2m1", "f4e2m1"},
      {"e8m0", "f8e8m0"},
      {"double", "f64"},
  });
  for (Scanner in({"", format}, {}); !in.at_end(); in.advance()) {
    const std::string_view word = in.take(kWord);
    for (const auto& [name, element] : kElements)
      if (std::ranges::equal(word, name, [](char a, char b) { return (a | 0x20) == b; })) return element;
  }
  return "?";
}

// The paths of the ONNX nodes that a layer was made from, joined by ';'. Weights' names have no slash.
std::string paths_in(std::string_view text, std::string_view before, std::string_view after) {
  std::string paths;
  for (std::size_t at = 0; at < text.size() && (at = text.find(before, at)) != std::string_view::npos;) {
    at += before.size();
    const std::string_view path = text.substr(at, text.find(after, at) - at);
    if (path.find('/') != std::string_view::npos && path.find_first_of(" ([{") == std::string_view::npos)
      paths.append(paths.empty() ? "" : ";").append(path);
    at += path.size() + after.size();
  }
  return paths;
}

class Reader {
 public:
  Reader(const Document& document, const LoadOptions& options) : in_(document), options_(options) {}

  Graph read() && {
    const Json& root = in_.root();
    const std::span<const Json> layers =
        root.IsArray() ? std::span(root.Begin(), root.Size()) : in_.array(root, "Layers");
    for (const std::string_view key : {"Bindings", "I/O Tensors"})
      for (const Json& binding : in_.array(root, key)) {
        const StringId name =
            builder_.intern(binding.IsString() ? text_of(binding) : in_.string(binding, "Name"));
        if (!std::exchange(tensors_[name].is_binding, true)) bindings_.push_back(name);
      }
    for (const Json& layer : layers) {
      if (!layer.IsObject())
        in_.fail(root, "Layers",
                 "this lists only the names of TensorRT's layers; build the engine and export them "
                 "with --profilingVerbosity=detailed");
      add_layer(layer);
    }
    for (const StringId name : bindings_.empty() ? written_ : bindings_) add_output(name);
    if (unwritten_count_ > 0 && options_.warn)
      options_.warn(first_unwritten_ +
                    "; it may be a constant or a part of another tensor. Each such tensor, " +
                    std::to_string(unwritten_count_) + " in all, is drawn as a node without operands");
    Graph& graph = builder_.graph();
    graph.format = "tensorrt";
    graph.ops_top_level = graph.ops_total = std::ssize(layers);
    return expand(std::move(program_), main_);
  }

 private:
  struct Tensor {
    std::vector<Value> writers;  // Several, where a concatenation was replaced by writing into its result.
    std::int64_t older_writers = 0;  // Those from before it was last read.
    StringId type = kEmptyString;
    bool is_binding = false, is_written = false, is_read = false;
  };

  StringId type_of(const Json& tensor) {
    const std::string_view both = in_.string(tensor, "Format/Datatype");
    const std::string_view element = element_of(both.empty() ? in_.string(tensor, "Datatype") : both);
    if (!member(tensor, "Dimensions").IsArray()) return builder_.intern(element == "?" ? "" : element);
    std::vector<std::string> sizes;
    for (const Json& size : in_.array(tensor, "Dimensions"))
      if (!parse_count(sizes.emplace_back(spell(size)))) sizes.back() = "?";
    return builder_.intern(tensor_type(element, sizes));
  }

  StringId name_of(const Json& tensor) {
    if (!member(tensor, "Name").IsString()) in_.fail(tensor, "Name", "a tensor needs a 'Name'");
    return builder_.intern(in_.string(tensor, "Name"));
  }

  Tensor& read_tensor(const Json& input) {
    const StringId name = name_of(input);
    Tensor& tensor = tensors_[name];
    tensor.is_read = true;
    // A name may be used again for a new tensor. One that has grown since it was last read has another shape.
    if (tensor.older_writers > 0 && type_of(input) == tensor.type)
      tensor.writers.erase(tensor.writers.begin(),
                           tensor.writers.begin() + std::exchange(tensor.older_writers, 0));
    if (!tensor.writers.empty()) return tensor;
    const bool is_input = tensor.is_binding || bindings_.empty();
    const OpRecord record{builder_.intern(is_input ? "input" : "tensor"), name, type_of(input),
                          is_input ? NodeKind::kInput : NodeKind::kValue};
    tensor.writers = {{is_input ? program_.add_argument(main_, record) : program_.add_op(main_, record)}};
    if (!is_input && unwritten_count_++ == 0)
      first_unwritten_ = in_.scanner().place(in_.offset_of(input, "Name")) +
                         ": no earlier layer writes the tensor " + quoted(in_.string(input, "Name"));
    return tensor;
  }

  void add_layer(const Json& layer) {
    std::vector<Operand> operands;
    std::unordered_set<const Tensor*> inputs;
    for (const Json& input : in_.objects(layer, "Inputs")) {
      const Tensor& tensor = read_tensor(input);
      inputs.insert(&tensor);
      for (const Value value : tensor.writers) operands.push_back({value});
      check_edge_count(std::ssize(operands));
    }
    const OpId op = program_.add_op(main_, {});
    program_.set_operands(op, operands);
    std::vector<StringId> types;
    for (const Json& output : in_.objects(layer, "Outputs")) {
      const StringId name = name_of(output);
      Tensor& tensor = tensors_[name];
      if (inputs.erase(&tensor) > 0) tensor.writers.clear(), tensor.older_writers = 0;
      if (tensor.is_read) tensor.older_writers = std::ssize(tensor.writers);
      tensor.writers.push_back({op, static_cast<std::int32_t>(types.size())});
      types.push_back(tensor.type = type_of(output));
      tensor.is_read = false;
      if (!std::exchange(tensor.is_written, true)) written_.push_back(name);
    }
    std::vector<Attr> attrs;
    for (const Json::Member& entry : layer.GetObject())
      if (const std::string_view key = text_of(entry.name);
          key != "Name" && key != "LayerType" && key != "Inputs" && key != "Outputs")
        attrs.push_back(builder_.attr(key, spell(entry.value)));
    const std::string_view name = in_.string(layer, "Name"), kind = in_.string(layer, "LayerType");
    if (kind.empty())
      in_.fail(layer, "LayerType", "a layer needs a 'LayerType'; export with --profilingVerbosity=detailed");
    std::string paths = paths_in(in_.string(layer, "Metadata"), "[ONNX Layer: ", "]");
    if (paths.empty()) paths = paths_in(name, "", " + ");
    program_.ops[op].record = {builder_.intern(kind),
                               builder_.intern(name),
                               type_of_results(types, builder_),
                               NodeKind::kOp,
                               builder_.merge_attrs(0, attrs),
                               paths.empty() ? kNone : program_.scopes.around(paths, builder_)};
  }

  void add_output(StringId name) {
    const Tensor& tensor = tensors_[name];
    if (!tensor.is_written || (!tensor.is_binding && tensor.is_read)) return;
    std::vector<Operand> operands;
    for (const Value value : tensor.writers) operands.push_back({value});
    // Each writer has the type of its own part.
    const StringId type = operands.size() == 1 ? tensor.type : kEmptyString;
    program_.set_operands(program_.add_op(main_, {builder_.intern("output"), name, type, NodeKind::kOutput, 0,
                                                  kOutermostScope}),
                          operands);
  }

  const Document& in_;
  const LoadOptions& options_;
  Program program_;
  GraphBuilder& builder_ = program_.builder;
  const BodyId main_ = program_.add_body();
  std::unordered_map<StringId, Tensor> tensors_;
  std::vector<StringId> bindings_, written_;
  std::int64_t unwritten_count_ = 0;
  std::string first_unwritten_;
};

}  // namespace

bool is_tensorrt(const Json& root) {
  if (root.IsArray()) return !root.Empty() && member(root[0], "LayerType").IsString();
  return member(root, "Layers").IsArray();
}

Graph read_tensorrt(const Document& document, const LoadOptions& options) {
  return Reader(document, options).read();
}

}  // namespace opweave::json
