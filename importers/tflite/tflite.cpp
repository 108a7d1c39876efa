#include "importers/tflite/tflite.h"

#include <algorithm>
#include <optional>

#include "importers/program/program.h"
#include "importers/program/types.h"
#include "importers/text/numbers.h"
#include "importers/text/strings.h"
#include "importers/tflite/schema.h"

namespace opweave::tflite {
namespace {

// Slots, from schema.fbs.
namespace model {
enum : std::uint8_t { kOpCodes = 1, kSubgraphs, kDescription, kBuffers, kMetadata = 6, kSignatures };
}
namespace op_code {
enum : std::uint8_t { kOldCode, kCustomCode, kCode = 3 };
}
namespace subgraph {
enum : std::uint8_t { kTensors, kInputs, kOutputs, kOps, kName };
}
namespace tensor {
enum : std::uint8_t {
  kShape,
  kType,
  kBuffer,
  kName,
  kQuantization,
  kIsVariable,
  kSparsity,
  kSignature,
  kHasRank
};
enum : std::uint8_t { kExternalBuffer = 10 };
}  // namespace tensor
namespace quantization {
enum : std::uint8_t { kScale = 2, kZeroPoint, kAxis = 6 };
}
namespace buffer {
enum : std::uint8_t { kData, kOffset, kSize };
}
namespace op {
enum : std::uint8_t { kCode, kInputs, kOutputs };
}

constexpr std::uint64_t kShownElements = 16;

class Reader {
 public:
  Reader(FlatFile& file, const LoadOptions& options) : file_(file), options_(options) {}

  Graph read() && {
    const FlatTable root(file_, 0);
    for (const FlatTable& code : root.tables(model::kOpCodes)) {
      // Codes up to 127 are kept in a byte too, which is all that older files have.
      const std::string name = op_name(std::max<std::int32_t>(code.number<std::int8_t>(op_code::kOldCode),
                                                              code.number<std::int32_t>(op_code::kCode)));
      op_names_.push_back(builder_.intern(
          name == "CUSTOM" && code.has(op_code::kCustomCode) ? code.text(op_code::kCustomCode) : name));
    }
    for (const FlatTable& data : root.tables(model::kBuffers)) buffers_.push_back(extent_of(data));
    // These are not drawn, but may be where the file is cut off.
    for (const int slot : {model::kMetadata, model::kSignatures}) std::ignore = root.tables(slot);
    std::ignore = root.extent(model::kDescription, 1);

    const std::vector<FlatTable> subgraphs = root.tables(model::kSubgraphs);
    if (subgraphs.empty()) file_.fail(root.place(), "the model has no subgraph");
    for (const FlatTable& graph : subgraphs) {
      const std::string name = graph.text(subgraph::kName);
      program_.add_body(
          builder_.intern(name.empty() ? "subgraph " + std::to_string(program_.bodies.size()) : name));
    }
    for (BodyId body = 0; body < std::ssize(subgraphs); ++body) read_subgraph(body, subgraphs[body]);
    if (!first_unset_.empty() && options_.warn) options_.warn(first_unset_);
    Graph& graph = builder_.graph();
    graph.format = "tflite";
    graph.title = subgraphs[0].text(subgraph::kName);
    graph.ops_top_level = static_cast<std::int64_t>(subgraphs[0].extent(subgraph::kOps, 4).count);
    return expand(std::move(program_), 0);
  }

 private:
  // A model of over 2 GB keeps its weights behind the FlatBuffer.
  [[nodiscard]] FlatTable::Extent extent_of(const FlatTable& data) const {
    const FlatTable::Extent behind{data.number<std::uint64_t>(buffer::kOffset),
                                   data.number<std::uint64_t>(buffer::kSize)};
    if (behind.at <= 1) return data.extent(buffer::kData, 1);
    file_.check(behind.at, behind.count);
    return behind;
  }

  template <typename Items>
  const auto& item(const Items& items, std::int64_t index, const FlatTable& user,
                   std::string_view what) const {
    if (index < 0 || index >= std::ssize(items))
      file_.fail(user.place(),
                 "there is no " + std::string(what) + " " + spell(index) + "; is the file damaged?");
    return items[index];
  }

  [[nodiscard]] FlatTable::Extent data_of(const FlatTable& value) const {
    const auto index = value.number<std::uint32_t>(tensor::kBuffer);
    return index == 0 ? FlatTable::Extent() : item(buffers_, index, value, "buffer");
  }

  // A batch of open size has the size that the interpreter starts with. Other open sizes are placeholders.
  StringId type_of(const FlatTable& value) {
    const std::string element = element_name(value.number<std::int8_t>(tensor::kType));
    const std::vector<std::int64_t> shape = value.numbers<std::int32_t>(tensor::kShape),
                                    signature = value.numbers<std::int32_t>(tensor::kSignature);
    if (shape.empty() && tells_ranks_ && !value.has(tensor::kHasRank) && data_of(value).count == 0)
      return builder_.intern(element);
    const bool is_open =
        signature.size() == shape.size() && signature.size() > 1 &&
        std::any_of(signature.begin() + 1, signature.end(), [](auto size) { return size < 0; });
    std::vector<std::string> sizes;
    for (const std::int64_t size : is_open ? signature : shape) sizes.push_back(size < 0 ? "?" : spell(size));
    const std::string type = tensor_type(element, sizes);
    return builder_.intern(value.has(tensor::kSparsity) ? "sparse<" + type + ">" : type);
  }

  void add_tensor_attrs(const FlatTable& value) {
    using namespace quantization;
    if (const auto signature = value.numbers<std::int32_t>(tensor::kSignature);
        std::ranges::count(signature, -1) > 0)
      attrs_.push_back(builder_.attr("shape_signature", spell(signature)));
    const FlatTable table = value.table(tensor::kQuantization);
    const std::uint64_t scales = table.extent(kScale, sizeof(float)).count;
    if (scales > 1)
      attrs_.push_back(
          builder_.attr("quantized_dimension", spell(std::int64_t{table.number<std::int32_t>(kAxis)})));
    if (scales != 1) return;
    attrs_.push_back(builder_.attr("scale", spell(table.numbers<float, double>(kScale)[0])));
    if (const auto zero = table.numbers<std::int64_t>(kZeroPoint); !zero.empty())
      attrs_.push_back(builder_.attr("zero_point", spell(zero[0])));
  }

  template <typename Stored, typename Wide>
  void add_value(FlatTable::Extent data, bool is_scalar) {
    if (data.count < sizeof(Stored) || data.count > kShownElements * sizeof(Stored)) return;
    std::vector<Wide> values;
    for (std::uint64_t i = 0; i < data.count / sizeof(Stored); ++i)
      values.push_back(file_.number<Stored>(data.at + i * sizeof(Stored)));
    attrs_.push_back(builder_.attr("value", is_scalar ? spell(values[0]) : spell(values)));
  }

  // A tensor that is neither an input nor the result of an op.
  OpRecord source_record(const FlatTable& value) {
    const std::string element = element_name(value.number<std::int8_t>(tensor::kType)),
                      name = value.text(tensor::kName);
    const std::vector<std::int64_t> shape = value.numbers<std::int32_t>(tensor::kShape);
    const FlatTable::Extent data = data_of(value);
    attrs_.clear();
    if (element == "f32") add_value<float, double>(data, shape.empty());
    if (element == "i32") add_value<std::int32_t, std::int64_t>(data, shape.empty());
    if (element == "i64") add_value<std::int64_t, std::int64_t>(data, shape.empty());
    add_tensor_attrs(value);
    const bool is_state = value.number<std::uint8_t>(tensor::kIsVariable) != 0,
               is_empty = std::ranges::count(shape, 0) > 0,
               is_quantized = value.table(tensor::kQuantization).extent(quantization::kScale, 4).count > 0,
               is_constant = shape.empty() || is_empty || element == "bool" ||
                             ((element == "i32" || element == "i64") && !is_quantized);
    if (data.count == 0 && !is_state && !is_empty && !value.has(tensor::kExternalBuffer) &&
        first_unset_.empty())
      first_unset_ = file_.place(value.place()) + ": the tensor " + quoted(name) +
                     " has no data and no op writes it; such tensors are drawn as weights or constants";
    const NodeKind kind = is_state      ? NodeKind::kValue
                          : is_constant ? NodeKind::kConstant
                                        : NodeKind::kParameter;
    return {builder_.intern(is_state      ? "state"
                            : is_constant ? "constant"
                                          : "parameter"),
            builder_.intern(name), type_of(value), kind, builder_.add_attrs(attrs_)};
  }

  void read_subgraph(BodyId body, const FlatTable& graph) {
    tensors_ = graph.tables(subgraph::kTensors);
    tells_ranks_ =
        std::ranges::any_of(tensors_, [](const FlatTable& value) { return value.has(tensor::kHasRank); });
    value_of_tensor_.assign(tensors_.size(), {});
    for (const std::int64_t index : graph.numbers<std::int32_t>(subgraph::kInputs)) {
      const FlatTable& value = item(tensors_, index, graph, "tensor");
      attrs_.clear();
      add_tensor_attrs(value);
      value_of_tensor_[index].op =
          program_.add_argument(body, {builder_.intern("input"), builder_.intern(value.text(tensor::kName)),
                                       type_of(value), NodeKind::kInput, builder_.add_attrs(attrs_)});
    }
    const std::vector<FlatTable> ops = graph.tables(subgraph::kOps);
    for (const FlatTable& table : ops) read_op(body, table);
    builder_.graph().ops_total += std::ssize(ops);
    for (const std::int64_t index : graph.numbers<std::int32_t>(subgraph::kOutputs)) {
      const Value value = value_of(body, index, graph);
      program_.bodies[body].results.push_back(
          {value, builder_.intern(tensors_[index].text(tensor::kName)), type_of(tensors_[index])});
    }
  }

  // Ops are in the order in which they run, so a tensor holds what was last written to it.
  Value value_of(BodyId body, std::int64_t index, const FlatTable& user) {
    const FlatTable& value = item(tensors_, index, user, "tensor");
    if (value_of_tensor_[index].op == kNone)
      value_of_tensor_[index].op = program_.add_op(body, source_record(value));
    return value_of_tensor_[index];
  }

  void read_op(BodyId body, const FlatTable& table) {
    std::vector<Operand> operands;
    std::vector<std::int64_t> absent;
    for (const std::int64_t index : table.numbers<std::int32_t>(op::kInputs)) {
      if (index == -1) absent.push_back(std::ssize(operands) + std::ssize(absent));
      if (index != -1) operands.push_back({value_of(body, index, table)});
    }
    OpRecord record{item(op_names_, table.number<std::uint32_t>(op::kCode), table, "op code")};
    const OpOptions options = read_options(table);
    attrs_.clear();
    for (const auto& [key, value] : options.attrs) attrs_.push_back(builder_.attr(key, value));
    if (!absent.empty()) attrs_.push_back(builder_.attr("absent_inputs", spell(absent)));

    const OpId id = program_.add_op(body, {});
    std::vector<StringId> types;
    for (const std::int64_t index : table.numbers<std::int32_t>(op::kOutputs)) {
      if (index == -1) {
        types.push_back(builder_.intern("none"));
        continue;
      }
      const FlatTable& value = item(tensors_, index, table, "tensor");
      value_of_tensor_[index] = {id, static_cast<std::int32_t>(types.size())};
      types.push_back(type_of(value));
      if (types.size() > 1) continue;
      const std::string name = value.text(tensor::kName);
      record.name = builder_.intern(name);
      if (name.find('/') != std::string::npos) record.scope = program_.scopes.around(name, builder_);
      add_tensor_attrs(value);
    }
    record.type = types.empty() ? builder_.intern("none") : type_of_results(types, builder_);
    record.attrs = builder_.merge_attrs(0, attrs_);
    program_.ops[id].record = record;
    program_.set_operands(id, operands);
    set_bodies(id, table, options);
  }

  void set_bodies(OpId id, const FlatTable& table, const OpOptions& options) {
    const std::string name(builder_.graph().strings[program_.ops[id].record.op]);
    const bool selects = name == "IF" || name == "stablehlo.case",
               is_composite = name == "stablehlo.composite";
    const bool loops = name == "WHILE" || name == "stablehlo.while";
    // The body of a reduction or a sort takes single elements, not the op's operands.
    const std::int64_t passed =
        selects || loops || is_composite || name == "CALL" ? program_.ops[id].operand_count : 0;
    check_edge_count(std::ssize(options.subgraphs) * passed);
    std::vector<BodyUse> uses;
    for (const auto& [role, index] : options.subgraphs) {
      item(program_.bodies, index, table, "subgraph");
      uses.push_back({static_cast<BodyId>(index), builder_.intern(role),
                      loops ? Passing::kByArgument : Passing::kDirect,
                      positions(selects && passed > 0 ? 1 : 0, passed)});
    }
    program_.set_bodies(
        id, std::move(uses),
        is_composite && !options.attrs.empty() ? builder_.intern(options.attrs[0].second) : kEmptyString);
  }

  FlatFile& file_;
  const LoadOptions& options_;
  Program program_;
  GraphBuilder& builder_ = program_.builder;
  std::vector<StringId> op_names_;
  std::vector<FlatTable::Extent> buffers_;
  // Of the subgraph at hand.
  std::vector<FlatTable> tensors_;
  std::vector<Value> value_of_tensor_;
  bool tells_ranks_ = false;  // Older files do not tell an unknown rank from a scalar.
  std::vector<Attr> attrs_;
  std::string first_unset_;
};

Graph read(FlatFile file, const LoadOptions& options) {
  try {
    return Reader(file, options).read();
  } catch (const LimitError& error) {
    file.fail(0, error.what());
  }
}

}  // namespace
}  // namespace opweave::tflite

namespace opweave {

bool starts_tflite(std::string_view bytes) {
  // The root lies within 16 MiB, so text cannot pass for this.
  return bytes.size() >= 8 && bytes.substr(3, 5) == std::string_view("\0TFL3", 5);
}

Graph read_tflite(std::string_view bytes, const std::string& name, const LoadOptions& options) {
  return tflite::read({bytes, name, nullptr}, options);
}

void fetch_tflite(FileCopy& file) {
  try {
    tflite::read({file.view(), "", &file}, {});
  } catch (const InputError&) {
    // The reader will report the damage, and a failure to read recurs here.
    file.fetch_all();
  }
}

}  // namespace opweave
