#include "importers/profile/xplane.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/error.h"
#include "importers/hlo/hlo_proto.h"
#include "importers/proto/wire.h"

namespace opweave::profile {
namespace {

using proto::Field;
using proto::Fields;

// The numbers of the fields, by message.
constexpr std::uint32_t kSpacePlane = 1;
constexpr std::uint32_t kPlaneLine = 3, kPlaneEventKind = 4, kPlaneStatKind = 5;
constexpr std::uint32_t kEntryKey = 1, kEntryValue = 2;
constexpr std::uint32_t kName = 2, kLineStartNs = 3, kLineEvent = 4, kKindDisplayName = 4, kKindStat = 5;
constexpr std::uint32_t kKindId = 1, kEventOffsetPs = 2, kEventDurationPs = 3, kEventStat = 4;
constexpr std::uint32_t kStatReference = 7;

class XplaneReader {
 public:
  XplaneReader(std::string_view bytes, const std::string& name) : file_(bytes) { trace_.file = name; }

  Trace read() && {
    for (const Field& field : Fields(file_))
      if (field.tag == kSpacePlane) read_plane(field.bytes);
    // Without a device's "XLA Ops", whose events may repeat those of its streams.
    if (!trace_.events.empty()) device_ops_.clear();
    trace_.events.insert(trace_.events.end(), device_ops_.begin(), device_ops_.end());
    add_modules();
    return std::move(trace_);
  }

 private:
  struct Tags {
    std::string op, module, program, run, device;
    std::string_view code;
  };
  struct EventKind {
    std::string name;
    Tags tags;
  };

  void read_stat(std::string_view stat, Tags& tags) {
    Field value;
    std::string_view key;
    for (const Field& field : Fields(stat))
      field.tag == kKindId ? void(key = stat_name(field.bits)) : void(value = field);
    if (key == "Hlo Proto") tags.code = value.bytes;
    std::string* const text = key == "hlo_op"           ? &tags.op
                              : key == "hlo_module"     ? &tags.module
                              : key == "program_id"     ? &tags.program
                              : key == "run_id"         ? &tags.run
                              : key == "device_ordinal" ? &tags.device
                                                        : nullptr;
    if (text == nullptr) return;
    *text = value.tag == kStatReference         ? std::string(stat_name(value.bits))
            : value.kind == Field::Kind::kBytes ? value.text()
                                                : std::to_string(value.bits);
  }

  [[nodiscard]] std::string_view stat_name(std::uint64_t id) const {
    const auto found = stat_names_.find(id);
    return found == stat_names_.end() ? std::string_view() : found->second;
  }

  void read_plane(std::string_view plane) {
    stat_names_.clear();
    kinds_.clear();
    ++planes_;
    for (const Field& field : Fields(plane))
      if (field.tag == kPlaneStatKind)
        stat_names_[proto::find(field.bytes, kEntryKey).bits] =
            proto::find(proto::find(field.bytes, kEntryValue).bytes, kName).text();
    for (const Field& field : Fields(plane))
      if (field.tag == kPlaneEventKind)
        read_kind(proto::find(field.bytes, kEntryValue).bytes,
                  kinds_[proto::find(field.bytes, kEntryKey).bits]);
    for (const Field& field : Fields(plane))
      if (field.tag == kPlaneLine) read_line(field.bytes);
  }

  void read_kind(std::string_view message, EventKind& kind) {
    for (const Field& field : Fields(message)) {
      if ((field.tag == kName && kind.name.empty()) || field.tag == kKindDisplayName)
        kind.name = field.text();
      if (field.tag == kKindStat) read_stat(field.bytes, kind.tags);
    }
    // It is named `jit_step(12)`, with the program's id.
    if (!kind.tags.code.empty()) code_[kind.name] = kind.tags.code;
  }

  void read_line(std::string_view line) {
    const bool lists_ops = proto::find(line, kName).bytes == "XLA Ops";
    const double start = static_cast<double>(proto::find(line, kLineStartNs).integer()) / 1e3;
    const StringId thread = trace_.strings.intern(std::to_string(++lines_));
    for (const Field& entry : Fields(line)) {
      if (entry.tag != kLineEvent) continue;
      const EventKind& kind = kinds_[proto::find(entry.bytes, kKindId).bits];
      Tags tags = kind.tags;
      Event event{.start = start, .thread = thread};
      for (const Field& field : Fields(entry.bytes)) {
        if (field.tag == kEventOffsetPs) event.start += static_cast<double>(field.bits) / 1e6;
        if (field.tag == kEventDurationPs) event.duration = static_cast<double>(field.bits) / 1e6;
        if (field.tag == kEventStat) read_stat(field.bytes, tags);
      }
      if (tags.op.empty() && !lists_ops) continue;
      event.name = trace_.strings.intern(tags.op.empty() ? kind.name : tags.op);
      event.module = trace_.strings.intern(tags.module + "(" + tags.program + ")");
      // Each device's share counts as a run of its own.
      event.run = trace_.strings.intern(tags.run + " " + tags.device + " " + std::to_string(planes_));
      (lists_ops ? device_ops_ : trace_.events).push_back(event);
    }
  }

  void add_modules() {
    std::map<StringId, double> time;
    for (const Event& event : trace_.events) time[event.module] += event.duration;
    std::vector<std::pair<StringId, double>> ran(time.begin(), time.end());
    std::ranges::stable_sort(ran, std::greater{}, &std::pair<StringId, double>::second);
    for (const auto& entry : ran) {
      const std::string_view module = trace_.strings[entry.first];
      const auto found = std::ranges::find_if(code_, [&](const auto& code) {
        return module.ends_with("()") ? code.first.starts_with(module.substr(0, module.size() - 1))
                                      : code.first.ends_with(module);
      });
      if (found == code_.end()) continue;
      trace_.modules.push_back(hlo::read_proto(found->second, file_, trace_.file));
      code_.erase(found);
    }
  }

  std::string_view file_;
  Trace trace_;
  std::deque<Event> device_ops_;
  std::map<std::string, std::string_view> code_;
  int planes_ = 0, lines_ = 0;
  // Of the current plane.
  std::unordered_map<std::uint64_t, std::string> stat_names_;
  std::unordered_map<std::uint64_t, EventKind> kinds_;
};

}  // namespace

// A plane's name comes first, or after its id.
bool starts_xplane(std::string_view bytes) {
  constexpr std::size_t kHeadBytes = 32;
  const std::string_view head = bytes.substr(0, kHeadBytes);
  const std::size_t name =
      std::min({head.find("/host:"), head.find("/device:"), head.find("Task Environment")});
  return bytes.starts_with('\n') && name != std::string_view::npos && name >= 4 && head[name - 2] == '\x12';
}

Trace read_xplane(std::string_view bytes, const std::string& name) {
  return proto::with_place(bytes, name, [&] { return XplaneReader(bytes, name).read(); });
}

}  // namespace opweave::profile
