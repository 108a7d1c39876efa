#include "core/json_writer.h"

#include <rapidjson/writer.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

namespace opweave {
namespace {

// RapidJSON's output stream. It puts white space behind the comma or colon that the writer begins with.
struct SpacedText {
  using Ch = char;

  void Put(char c) {  // NOLINT(readability-identifier-naming)
    if (!space.empty() && c != ',' && c != ':') put_space();
    text += c;
  }
  void put_space() {
    for (const char blank : std::exchange(space, {})) text += blank;
  }
  static void Flush() {}  // NOLINT(readability-identifier-naming)

  std::string text;
  std::string_view space;
};

// opweave's files spell each control character but the newline as `\u001f`, where RapidJSON has `\u001F`
// or `\t`. Scripts compare these files as bytes.
void respell_escapes(std::string& text, std::size_t from) {
  constexpr std::string_view kLetters = "btfr", kCodes = "89cd";
  const std::string written = text.substr(from);
  text.resize(from);
  for (std::size_t at = 0; at < written.size(); ++at) {
    text += written[at];
    if (written[at] != '\\') continue;
    const std::size_t letter = kLetters.find(written[++at]);
    if (letter != std::string_view::npos) {
      text.append("u000") += kCodes[letter];
    } else if (written[at] == 'u') {
      text.append(written, at, 4) += static_cast<char>(std::tolower(written[at + 4]));
      at += 4;
    } else {
      text += written[at];
    }
  }
}

}  // namespace

struct JsonWriter::State {
  std::function<void(std::string_view)> sink;
  int line_depth = 0;
  int depth = 0;
  bool first_item = true;
  bool after_key = false;
  std::string line_start = "\n";
  SpacedText out;
  rapidjson::Writer<SpacedText> writer{out};

  void break_line() {
    line_start.resize(1 + 2 * static_cast<std::size_t>(depth), ' ');
    out.space = line_start;
  }

  // Chooses the white space before a key or a value.
  rapidjson::Writer<SpacedText>& next() {
    if (depth == 0) {
      writer.Reset(out);
    } else if (!std::exchange(after_key, false) && depth <= line_depth) {
      break_line();
    } else if (!first_item) {
      out.space = " ";
    }
    first_item = false;
    return writer;
  }

  // The text so far, ready for a token that needs no escapes. Appending that in one piece is faster than the
  // writer, which goes by characters.
  std::string& text_of_next(rapidjson::Type type) {
    next().RawValue("", 0, type);
    out.put_space();
    return out.text;
  }
};

JsonWriter::JsonWriter(std::function<void(std::string_view)> sink, int line_depth)
    : state_(std::make_shared<State>()) {
  state_->sink = std::move(sink);
  state_->line_depth = line_depth;
}

JsonWriter& JsonWriter::open(char bracket) {
  bracket == '{' ? state_->next().StartObject() : state_->next().StartArray();
  ++state_->depth;
  state_->first_item = true;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  constexpr std::size_t kPieceBytes = 1 << 18;
  State& state = *state_;
  if (state.depth-- <= state.line_depth && !state.first_item) state.break_line();
  bracket == '}' ? state.writer.EndObject() : state.writer.EndArray();
  state.first_item = false;
  if (state.depth == 0) state.out.Put('\n');
  if (state.depth == 0 || state.out.text.size() > kPieceBytes) {
    state.sink(state.out.text);
    state.out.text.clear();
  }
  return *this;
}

JsonWriter& JsonWriter::literal(std::string_view text) {
  state_->text_of_next(rapidjson::kNumberType) += text;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  state_->after_key = true;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  if (std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; })) {
    ((state_->text_of_next(rapidjson::kStringType) += '"') += text) += '"';
    return *this;
  }
  const std::size_t from = state_->out.text.size();
  state_->next().String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
  respell_escapes(state_->out.text, from);
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return null();
  std::array<char, 32> digits{};
  return literal({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number,
                                               std::chars_format::general, 6)
                                     .ptr});
}

}  // namespace opweave
