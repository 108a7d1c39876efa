#include "importers/proto/transcript.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "core/real_number.h"
#include "importers/text/strings.h"

namespace opweave::proto {
namespace {

enum WireType : std::uint8_t { kVarint = 0, kFixed64 = 1, kLengthFirst = 2, kFixed32 = 5 };

// A length is written before it is known, so it always takes this many bytes.
constexpr std::size_t kLengthBytes = 5;
constexpr std::size_t kKeptNumbers = 1024, kKeptBytes = 4096;

// Resolves C's escapes into bytes, which need not be text.
void append_bytes(std::string_view text, std::size_t at_most, std::string& bytes) {
  constexpr std::string_view kLetters = "abfnrtv", kControls = "\a\b\f\n\r\t\v";
  while (!text.empty() && bytes.size() < at_most) {
    const bool is_escape = text[0] == '\\' && text.size() > 1;
    if (is_escape) text.remove_prefix(1);
    const bool is_hex = is_escape && text[0] == 'x';
    unsigned code = 0;
    const auto digits =
        std::from_chars(text.data() + (is_hex ? 1 : 0), text.data() + std::min<std::size_t>(text.size(), 3),
                        code, is_hex ? 16 : 8);
    if (is_escape && digits.ec == std::errc()) {
      bytes += static_cast<char>(code);
      text.remove_prefix(digits.ptr - text.data());
      continue;
    }
    const std::size_t letter = is_escape ? kLetters.find(text[0]) : std::string_view::npos;
    bytes += letter == std::string_view::npos ? text[0] : kControls[letter];
    text.remove_prefix(1);
  }
}

class Transcriber {
 public:
  using Fields = std::span<const SchemaField>;

  Transcriber(Scanner& in, Fields schema, std::string_view bulk_type, Transcript& out)
      : in_(in), schema_(schema), bulk_type_(bulk_type), out_(out) {
    for (const SchemaField& field : schema) fields_within_.push_back(fields_of(field.type));
  }

  void transcribe(std::string_view type) {
    const Fields fields = fields_of(type);
    while (kLetter(in_.next())) {
      const std::size_t start = in_.offset();
      const bool is_known = std::ranges::count(fields, in_.take(kWord), &SchemaField::name) > 0;
      const bool is_field = is_known || in_.next() == '{';
      in_.seek(start);
      if (!is_field) return;
      field(fields);
    }
  }

 private:
  [[nodiscard]] Fields fields_of(std::string_view type) const {
    const auto first = std::ranges::find(schema_, type, &SchemaField::in_type);
    return {first,
            std::find_if(first, schema_.end(), [&](const SchemaField& s) { return s.in_type != type; })};
  }

  void field(Fields fields) {
    const std::size_t start = in_.offset();
    const std::string_view name = in_.expect_word("a field's name or '}'");
    const auto found = std::ranges::find(fields, name, &SchemaField::name);
    const SchemaField* known = found == fields.end() ? nullptr : &*found;
    in_.accept(':');
    if (in_.accept('[')) {
      for (bool first = true; !in_.accept(']'); first = false) {
        if (!first) in_.expect(',');
        value(known, start);
      }
    } else {
      value(known, start);
    }
    if (in_.next() == ',' || in_.peek() == ';') in_.advance(), in_.next();
  }

  void value(const SchemaField* known, std::size_t start) {
    repeats_ = known == last_ ? repeats_ + 1 : 0;
    last_ = known;
    const char first = in_.next();
    const bool is_message = first == '{' || first == '<', is_string = first == '"' || first == '\'';
    if (known != nullptr && is_message != (known->kind == SchemaField::kMessage))
      in_.fail_expected(is_message ? "a value" : "'{'");
    if (known != nullptr && is_string != (known->kind == SchemaField::kString))
      in_.fail_expected(is_string ? "a number" : "a string");
    is_message ? message(known, start) : is_string ? strings(known) : scalar(known);
  }

  void message(const SchemaField* known, std::size_t start) {
    const NestingGuard nested(depth_);
    const std::size_t opening = in_.offset();
    const char closing = in_.peek() == '{' ? '}' : '>';
    if (known != nullptr) out_.open(known->tag, start);
    for (in_.advance(); !in_.accept(closing);) {
      if (in_.at_end()) in_.fail_unclosed(opening);
      field(known == nullptr ? Fields() : fields_within_[known - schema_.data()]);
    }
    if (known != nullptr) out_.close();
    last_ = nullptr;
  }

  // Adjacent strings are one.
  void strings(const SchemaField* known) {
    const auto string_follows = [&] { return in_.next() == '"' || in_.peek() == '\''; };
    const std::string_view first = in_.take_quoted();
    if (!string_follows() && (known == nullptr || first.find('\\') == std::string_view::npos))
      return known == nullptr ? void() : out_.add_text(known->tag, first);
    const std::size_t at_most = known == nullptr ? 0 : known->in_type == bulk_type_ ? kKeptBytes : SIZE_MAX;
    bytes_.clear();
    append_bytes(first, at_most, bytes_);
    while (string_follows()) append_bytes(in_.take_quoted(), at_most, bytes_);
    if (known != nullptr) out_.add_text(known->tag, bytes_);
  }

  void scalar(const SchemaField* known) {
    static constexpr CharSet kScalar = kWord.with("+-.");
    const std::size_t start = in_.offset();
    const std::string_view word = in_.expect_word("a value", kScalar);
    if (known == nullptr || (repeats_ >= kKeptNumbers && known->in_type == bulk_type_)) return;
    if (out_.add_number(known->tag, known->kind, word)) return;
    const std::int64_t named = index_in(known->type, word);
    if (named < 0) in_.fail_at(start, quoted(word) + " is no value for " + quoted(known->name));
    out_.add_integer(known->tag, named);
  }

  Scanner& in_;
  Fields schema_;
  std::string_view bulk_type_;
  Transcript& out_;
  std::vector<Fields> fields_within_;  // By entry of the schema.
  const SchemaField* last_ = nullptr;
  std::size_t repeats_ = 0;
  std::string bytes_;
  int depth_ = 0;
};

}  // namespace

void Transcript::add_varint(std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes_ += static_cast<char>(number | 0x80);
  bytes_ += static_cast<char>(number);
}

void Transcript::open(std::uint32_t tag, std::size_t place) {
  if (places_.empty() || places_.back().second != place) places_.emplace_back(bytes_.size(), place);
  add_varint(tag << 3 | kLengthFirst);
  open_.push_back(bytes_.append(kLengthBytes, '\0').size());
}

void Transcript::close() {
  const std::size_t start = open_.back(), length = bytes_.size() - start;
  open_.pop_back();
  if (length > UINT32_MAX) throw LimitError("a message passes the limit of 4 GiB");
  for (std::size_t i = 0; i < kLengthBytes; ++i)
    bytes_[start - kLengthBytes + i] =
        static_cast<char>((length >> 7 * i & 0x7f) | (i + 1 < kLengthBytes ? 0x80 : 0));
}

void Transcript::add_integer(std::uint32_t tag, std::int64_t number) {
  add_varint(tag << 3 | kVarint);
  add_varint(number);
}

void Transcript::add_text(std::uint32_t tag, std::string_view text) {
  add_varint(tag << 3 | kLengthFirst);
  add_varint(text.size());
  bytes_ += text;
}

bool Transcript::add_number(std::uint32_t tag, SchemaField::Kind kind, std::string_view word) {
  const char* const end = word.data() + word.size();
  if (kind == SchemaField::kFloat || kind == SchemaField::kDouble) {
    double real = 0;
    const auto read = real_from_chars(word.data(), end, real);
    if (read.ec == std::errc::invalid_argument ||
        (read.ptr != end && word.substr(read.ptr - word.data()) != "f"))
      return false;
    const bool is_double = kind == SchemaField::kDouble;
    add_varint(tag << 3 | (is_double ? kFixed64 : kFixed32));
    const std::uint64_t bits = is_double ? std::bit_cast<std::uint64_t>(real)
                                         : std::bit_cast<std::uint32_t>(static_cast<float>(real));
    for (int i = 0; i < (is_double ? 8 : 4); ++i) bytes_ += static_cast<char>(bits >> 8 * i);
    return true;
  }
  const bool is_negative = word.starts_with('-');
  std::uint64_t size = 0;
  const auto read = std::from_chars(word.data() + (is_negative ? 1 : 0), end, size);
  if (read.ec != std::errc() || read.ptr != end) return false;
  add_integer(tag, static_cast<std::int64_t>(is_negative ? 0 - size : size));
  return true;
}

std::size_t Transcript::place_of(const char* where) const {
  const auto after = std::ranges::upper_bound(places_, static_cast<std::size_t>(where - bytes_.data()), {},
                                              [](const auto& entry) { return entry.first; });
  return after == places_.begin() ? 0 : after[-1].second;
}

void transcribe_text(Scanner& in, std::string_view type, std::span<const SchemaField> schema,
                     std::string_view bulk_type, Transcript& out) {
  Transcriber(in, schema, bulk_type, out).transcribe(type);
}

std::int64_t index_in(std::string_view words, std::string_view word) {
  for (std::int64_t index = 0; !words.empty(); ++index, words.remove_prefix(words.find(' ') + 1))
    if (words.starts_with(word) && words.find(' ') == word.size()) return index;
  return -1;
}

}  // namespace opweave::proto
