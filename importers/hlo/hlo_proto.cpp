#include "importers/hlo/hlo_proto.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "importers/hlo/module.h"
#include "importers/hlo/proto_values.h"

namespace opweave::hlo {
namespace {

using proto::Field;
using proto::Fields;

// Steps into the field `tag` at the start of `bytes`, as far as the file goes. Nothing if another stands
// there.
std::optional<std::string_view> take_field(std::string_view& bytes, int tag) {
  constexpr int kMostLengthBits = 35;
  if (bytes.empty() || bytes[0] != (tag << 3 | 2)) return std::nullopt;
  std::uint64_t length = 0;
  std::size_t at = 1;
  for (int shift = 0; at < bytes.size() && shift < kMostLengthBits; shift += 7) {
    length |= static_cast<std::uint64_t>(bytes[at] & 0x7f) << shift;
    if ((bytes[at++] & 0x80) == 0) break;
  }
  const std::string_view content = bytes.substr(at, length);
  bytes.remove_prefix(at + content.size());
  return content;
}

// A module has its name, its entry's name and a computation, which has a name and an instruction with a name.
bool starts_module(std::string_view bytes) {
  take_field(bytes, 1);
  take_field(bytes, 2);
  std::optional<std::string_view> computation = take_field(bytes, 3);
  if (!computation || !take_field(*computation, 1)) return false;
  std::optional<std::string_view> instruction = take_field(*computation, 2);
  return instruction && take_field(*instruction, 1) && take_field(*instruction, 2);
}

// How many messages lie around the module, each with the next as its first field.
std::optional<int> wrappers_of(std::string_view bytes) {
  constexpr int kMostWrappers = 2;
  std::optional<std::string_view> message = bytes;
  for (int wrappers = 0; message && wrappers <= kMostWrappers; ++wrappers) {
    if (starts_module(*message)) return wrappers;
    message = take_field(*message, 1);
  }
  return std::nullopt;
}

// Newer releases put the id of the computation above that of the instruction, but not everywhere.
std::uint32_t local_id(std::int64_t id) { return static_cast<std::uint32_t>(id); }

class Reader {
 public:
  Graph read(std::string_view module) && {
    enum : std::uint8_t {
      kName = 1,
      kEntryName = 2,
      kComputation = 3,
      kEntryId = 6,
      kSchedule = 7,
      kFrames = 17
    };
    std::string_view entry_name;
    std::optional<std::int64_t> entry_id;
    for (const Field& field : Fields(module)) {
      if (field.tag == kName) builder_.graph().title = field.text();
      if (field.tag == kEntryName) entry_name = field.bytes;
      if (field.tag == kEntryId) entry_id = field.integer();
      if (field.tag == kFrames) frames_ = StackFrames(field.bytes);
      if (field.tag == kSchedule)
        for (const Field& entry : Fields(field.bytes))
          schedules_[proto::find(entry.bytes, 1).integer()] = proto::find(entry.bytes, 2).bytes;
    }
    BodyId entry = kNone;
    for (const Field& field : Fields(module)) {
      if (field.tag != kComputation) continue;
      const auto [name, id, body] = read_computation(field.bytes);
      if (entry_id ? id == *entry_id : name == entry_name) entry = body;
    }
    if (entry == kNone)
      throw proto::Error{module.data() + module.size(),
                         "the entry computation is missing; is the file cut off?"};
    return std::move(module_).finish(entry);
  }

 private:
  struct Read {
    std::string_view name;
    std::int64_t id = 0;
    BodyId body = kNone;
  };

  Read read_computation(std::string_view bytes) {
    enum : std::uint8_t { kName = 1, kInstruction = 2, kId = 5, kRoot = 6 };
    Field name;
    std::int64_t id = 0, root = 0;
    std::vector<std::string_view> instructions;
    for (const Field& field : Fields(bytes)) {
      if (field.tag == kName) name = field;
      if (field.tag == kInstruction) instructions.push_back(field.bytes);
      if (field.tag == kId) id = field.integer();
      if (field.tag == kRoot) root = field.integer();
    }
    if (const auto schedule = schedules_.extract(id)) sort_by_schedule(instructions, schedule.mapped());
    Module::Computation computation = module_.begin_computation(builder_.intern(name.text()));
    op_of_id_ = decltype(op_of_id_)();  // `clear` would visit the buckets of the largest computation so far.
    for (const std::string_view instruction : instructions) read_instruction(computation, instruction);
    computation.root = op_with_id(root, bytes);
    module_.end_computation(computation);
    return {name.bytes, id, body_of_id_[id] = computation.body};
  }

  // The text of a compiled module lists the instructions in the order in which they run.
  static void sort_by_schedule(std::vector<std::string_view>& instructions, std::string_view sequence) {
    std::unordered_map<std::uint32_t, std::size_t> turn_of_id;
    for (const std::int64_t id : integers(sequence, 1))
      turn_of_id.try_emplace(local_id(id), turn_of_id.size());
    if (turn_of_id.size() != instructions.size()) return;
    std::vector<std::string_view> sorted(instructions.size());
    for (const std::string_view instruction : instructions) {
      const auto turn = turn_of_id.find(local_id(proto::find(instruction, kInstructionId).integer()));
      if (turn == turn_of_id.end() || !sorted[turn->second].empty()) return;
      sorted[turn->second] = instruction;
    }
    instructions = std::move(sorted);
  }

  [[nodiscard]] OpId op_with_id(std::int64_t id, std::string_view user) const {
    const auto found = op_of_id_.find(local_id(id));
    if (found == op_of_id_.end())
      throw proto::Error{user.data(),
                         "no instruction has the id " + std::to_string(id) + "; is the file damaged?"};
    return found->second;
  }

  void read_instruction(Module::Computation& computation, std::string_view bytes) {
    enum : std::uint8_t { kName = 1, kOpcode = 2, kShape = 3, kMetadata = 7, kParameterNumber = 9 };
    enum : std::uint8_t { kOperands = 36, kPredecessors = 37, kCalled = 38 };
    Instruction& it = instruction_;
    it.clear();
    for (std::vector<std::int64_t>* ids : {&operand_ids_, &predecessor_ids_, &called_ids_}) ids->clear();
    fields_.clear();
    std::string_view opcode, metadata;
    std::int64_t id = 0;
    for (const Field& field : Fields(bytes)) {
      if (field.tag == kName) it.record.name = builder_.intern(field.text());
      if (field.tag == kOpcode) it.record.op = builder_.intern(field.text()), opcode = field.bytes;
      if (field.tag == kShape) set_shape(field.bytes);
      if (field.tag == kMetadata) metadata = field.bytes;
      if (field.tag == kParameterNumber) it.parameter_number = static_cast<std::int32_t>(field.integer());
      if (field.tag == kInstructionId) id = field.integer();
      if (field.tag == kOperands) field.append_integers(operand_ids_, kMaxEdges);
      if (field.tag == kPredecessors) field.append_integers(predecessor_ids_, kMaxEdges);
      if (field.tag == kCalled) field.append_integers(called_ids_, kMaxNodes);
      if (field.tag > kMetadata) fields_.push_back(field);
    }
    if (opcode.empty())
      throw proto::Error{bytes.data(), "an instruction has no opcode; is the file damaged?"};
    for (const std::int64_t operand : operand_ids_) it.operands.push_back({{op_with_id(operand, bytes)}});
    add_called(opcode, bytes);
    for (const std::int64_t other : predecessor_ids_)
      it.operands.push_back(module_.control_operand(op_with_id(other, bytes)));
    add_attributes(opcode, fields_, builder_, it.attrs);
    if (!metadata.empty()) module_.set_origin(it, origin_of(metadata));
    op_of_id_[local_id(id)] = module_.add(computation, it);
  }

  void set_shape(std::string_view shape) {
    const auto [known, is_new] = shapes_.try_emplace(shape);
    if (is_new) known->second = {builder_.intern(spell_shape(shape)), builder_.intern(spell_layout(shape))};
    instruction_.record.type = known->second.first;
    if (known->second.second != kEmptyString)
      instruction_.attrs.push_back({builder_.intern("layout"), known->second.second});
  }

  // Gives each computation the role, and the place, that the text gives it.
  void add_called(std::string_view opcode, std::string_view instruction) {
    std::vector<std::string_view> roles{"to_apply"};
    if (opcode == "fusion" || opcode == "async-start") roles = {"calls"};
    if (opcode == "select-and-scatter") roles = {"select", "scatter"};
    if (opcode == "while") roles = {"condition", "body"}, std::ranges::reverse(called_ids_);
    if (opcode == "async-update" || opcode == "async-done") called_ids_.clear();
    if (opcode == "custom-call" || opcode == "conditional") roles.clear();
    if (opcode == "conditional" && !instruction_.operands.empty() &&
        builder_.graph().strings[module_.type_of(instruction_.operands[0].value.op)] == "pred[]")
      roles = {"true_computation", "false_computation"};
    for (std::size_t i = 0; i < called_ids_.size(); ++i) {
      const auto body = body_of_id_.find(called_ids_[i]);
      if (body == body_of_id_.end())
        throw proto::Error{instruction.data(), "no computation has the id " + std::to_string(called_ids_[i]) +
                                                   "; is the file damaged?"};
      const std::string role = i < roles.size() ? std::string(roles[i])
                                                : (opcode == "conditional" ? "branch" : "called") +
                                                      ("_computations[" + std::to_string(i) + "]");
      instruction_.uses.push_back({body->second, builder_.intern(role), Passing::kDirect, {}});
    }
  }

  const Origin& origin_of(std::string_view metadata) {
    enum : std::uint8_t { kOpName = 2, kFile = 3, kLine = 4, kFrame = 15 };
    const auto [known, is_new] = origins_.try_emplace(metadata);
    if (!is_new) return known->second;
    std::string source = proto::find(metadata, kFile).text();
    if (!source.empty()) source += ":" + std::to_string(proto::find(metadata, kLine).integer());
    if (source.empty()) source = frames_.source_of(proto::find(metadata, kFrame).bits);
    return known->second = module_.origin_of(proto::find(metadata, kOpName).text(), source);
  }

  static constexpr std::uint32_t kInstructionId = 35;

  Module module_;
  GraphBuilder& builder_ = module_.builder();
  Instruction instruction_;
  std::vector<Field> fields_;
  std::vector<std::int64_t> operand_ids_, predecessor_ids_, called_ids_;
  std::unordered_map<std::uint32_t, OpId> op_of_id_;  // Within one computation.
  std::unordered_map<std::int64_t, BodyId> body_of_id_;
  std::unordered_map<std::int64_t, std::string_view> schedules_;                // By computation.
  std::unordered_map<std::string_view, std::pair<StringId, StringId>> shapes_;  // Each with its layout.
  std::unordered_map<std::string_view, Origin> origins_;
  StackFrames frames_;
};

}  // namespace

bool starts_proto(std::string_view bytes) { return wrappers_of(bytes).has_value(); }

Graph read_proto(std::string_view message, std::string_view file, const std::string& name) {
  return proto::with_place(file, name, [&] {
    const std::optional<int> wrappers = wrappers_of(message);
    if (!wrappers) throw proto::Error{message.data(), "this is no HLO module"};
    for (int i = 0; i < *wrappers; ++i) message = proto::find(message, 1).bytes;
    return Reader().read(message);
  });
}

}  // namespace opweave::hlo
