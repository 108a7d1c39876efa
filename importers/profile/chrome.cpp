#include "importers/profile/chrome.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/error.h"
#include "core/limits.h"
#include "core/real_number.h"

namespace opweave::profile {
namespace {

using Kind = Event::Kind;

// RapidJSON's Stream, over pieces. It knows the line that it is on.
class PieceStream {
 public:
  using Ch = char;
  explicit PieceStream(const std::function<std::string_view()>& more) : more_(more) { refill(); }

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON names these.
  [[nodiscard]] char Peek() const { return at_ < piece_.size() ? piece_[at_] : '\0'; }
  char Take() {
    const char c = Peek();
    if (c == '\n') ++line_, line_start_ = Tell() + 1;
    if (at_ < piece_.size() && ++at_ == piece_.size()) refill();
    return c;
  }
  [[nodiscard]] std::size_t Tell() const { return before_ + at_; }
  static char* PutBegin() { return nullptr; }
  static void Put(char /*c*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }
  // NOLINTEND(readability-identifier-naming)

  [[nodiscard]] bool is_at_end() const { return piece_.empty(); }
  [[nodiscard]] std::string place() const {
    return std::to_string(line_) + ":" + std::to_string(Tell() - line_start_ + 1);
  }

 private:
  void refill() {
    before_ += piece_.size();
    at_ = 0;
    piece_ = more_();
  }

  const std::function<std::string_view()>& more_;
  std::string_view piece_;
  std::size_t at_ = 0, before_ = 0, line_ = 1, line_start_ = 0;
};

template <class Number>
Number number_in(std::string_view text, Number otherwise) {
  number_from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

// The members of an event and of its `args`, as text.
struct Members {
  std::string name, category, phase, start, duration, process, thread, mean_ms;
  std::string op, module, run, device, id, sequence, detail, long_name;

  std::string* of_event(std::string_view key) {
    return key == "name"        ? &name
           : key == "ts"        ? &start
           : key == "dur"       ? &duration
           : key == "ph"        ? &phase
           : key == "cat"       ? &category
           : key == "pid"       ? &process
           : key == "tid"       ? &thread
           : key == "averageMs" ? &mean_ms
                                : nullptr;
  }
  std::string* of_args(std::string_view key) {
    if (key == "External id" || key == "external id" || key == "node_index") return &id;
    if (key == "Input Dims" || key == "op_name") return &detail;
    return key == "hlo_op"            ? &op
           : key == "hlo_module"      ? &module
           : key == "run_id"          ? &run
           : key == "device_ordinal"  ? &device
           : key == "Sequence number" ? &sequence
           : key == "long_name"       ? &long_name
                                      : nullptr;
  }
};

// Events are the objects in the outermost array, or in the member `traceEvents`.
class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
 public:
  explicit Handler(Trace& trace) : trace_(trace) {}

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON names these.
  bool StartObject() { return open(); }
  bool EndObject(rapidjson::SizeType /*members*/) {
    if (depth_-- == list_depth_ + 1) keep_event();
    return !has_bad_time;
  }
  bool StartArray() {
    if (depth_ == 0 || (depth_ == 1 && names_list_)) list_depth_ = depth_ + 1;
    append("[");
    return open();
  }
  bool EndArray(rapidjson::SizeType /*items*/) {
    append("]");
    if (depth_-- == list_depth_) list_depth_ = kNoList;
    return true;
  }
  bool Key(const char* text, rapidjson::SizeType length, bool /*copy*/) {
    const std::string_view key(text, length);
    if (depth_ == 1) names_list_ = key == "traceEvents";
    if (depth_ == list_depth_ + 1) in_args_ = key == "args";
    member_ = depth_ == list_depth_ + 1               ? members_.of_event(key)
              : depth_ == list_depth_ + 2 && in_args_ ? members_.of_args(key)
                                                      : nullptr;
    return true;
  }
  // Numbers come as text too.
  bool String(const char* text, rapidjson::SizeType length, bool /*copy*/) {
    if (depth_ > list_depth_ + 2) append(" ");
    append({text, length});
    return true;
  }
  // NOLINTEND(readability-identifier-naming)

  // A TPU's ops have no `hlo_op`. Elsewhere such events only repeat those that have one.
  std::deque<Event> device_ops;
  bool has_bad_time = false;

 private:
  static constexpr int kNoList = 2 * kMaxNesting;

  bool open() { return ++depth_ <= kMaxNesting; }
  void append(std::string_view text) {
    constexpr std::size_t kLongest = 1 << 16;
    if (member_ != nullptr && member_->size() < kLongest) *member_ += text.substr(0, kLongest);
  }

  [[nodiscard]] std::optional<Kind> kind() const {
    const Members& m = members_;
    if (!m.mean_ms.empty()) return Kind::kLayer;
    if (m.phase != "X") return std::nullopt;
    if (!m.op.empty() || m.long_name.starts_with('%')) return Kind::kInstruction;
    if (m.category == "cpu_op" || m.category == "Operator") return Kind::kTorchOp;
    if (m.category == "user_annotation") return Kind::kTorchLabel;
    if (m.category == "kernel" || m.category == "gpu_memcpy" || m.category == "gpu_memset")
      return Kind::kTorchKernel;
    if (m.category == "Node" && m.name.ends_with("_kernel_time")) return Kind::kOnnxNode;
    return m.category == "Session" && m.name == "model_run" ? std::optional(Kind::kOnnxRun) : std::nullopt;
  }

  void keep_event() {
    Members& m = members_;
    member_ = nullptr;
    if (const std::optional<Kind> own = kind()) {
      StringTable& strings = trace_.strings;
      if (own == Kind::kOnnxNode) m.name.resize(m.name.rfind("_kernel_time"));
      const Event event{
          .start = number_in(m.start, 0.0),
          .duration = own == Kind::kLayer ? 1000 * number_in(m.mean_ms, 0.0) : number_in(m.duration, 0.0),
          .id = number_in<std::int64_t>(m.id, -1),
          .sequence = number_in<std::int64_t>(m.sequence, -1),
          .name = own == Kind::kTorchKernel ? kEmptyString : strings.intern(m.op.empty() ? m.name : m.op),
          .thread = strings.intern(m.thread.append(" ").append(m.process)),
          .module = strings.intern(m.module),
          .run = strings.intern(m.run.append(" ").append(m.device).append(" ").append(m.process)),
          .detail = strings.intern(m.detail),
          .kind = *own};
      has_bad_time = !(std::abs(event.start) < 1e30 && event.duration < 1e30);
      // PyTorch gives a negative time to an op that had not ended when the profiler stopped.
      if (event.duration >= 0)
        (own == Kind::kInstruction && m.op.empty() ? device_ops : trace_.events).push_back(event);
    }
    m = {};
  }

  Trace& trace_;
  Members members_;
  std::string* member_ = nullptr;  // The one that is being read.
  int depth_ = 0, list_depth_ = kNoList;
  bool names_list_ = false, in_args_ = false;
};

}  // namespace

Trace read_chrome_trace(const std::function<std::string_view()>& more, const std::string& name) {
  constexpr unsigned kFlags = rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag |
                              rapidjson::kParseTrailingCommasFlag | rapidjson::kParseStopWhenDoneFlag;
  Trace trace;
  trace.file = name;
  PieceStream stream(more);
  Handler handler(trace);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, handler);
  if (result.IsError())
    throw InputError(
        name + ":" + stream.place() + ": " +
        (handler.has_bad_time ? "this event's time is not a finite number"
         : stream.is_at_end() ? "the trace is cut off; let the profiler finish writing it"
         : result.Code() == rapidjson::kParseErrorTermination
             ? "the JSON is nested more than 1,000 levels deep"
             : std::string("the JSON is damaged: ") + rapidjson::GetParseError_En(result.Code())));
  if (trace.events.empty()) trace.events = std::move(handler.device_ops);
  return trace;
}

}  // namespace opweave::profile
