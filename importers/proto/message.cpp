#include "importers/proto/message.h"

#include <algorithm>

#include "importers/proto/wire.h"
#include "importers/text/numbers.h"
#include "importers/text/strings.h"

namespace opweave::proto {
namespace {

constexpr std::size_t kLongestString = 4096;

std::vector<std::string> spell_numbers(const Field& field, SchemaField::Kind kind) {
  std::vector<std::int64_t> integers;
  std::vector<double> floats;
  if (kind == SchemaField::kFloat) {
    field.append_floats(floats, kListedValues + 1);
  } else if (kind == SchemaField::kDouble) {
    field.append_doubles(floats, kListedValues + 1);
  } else {
    field.append_integers(integers, kListedValues + 1);
  }
  std::vector<std::string> spelled;
  for (const double number : floats) spelled.push_back(spell(number));
  for (const std::int64_t number : integers) {
    if (kind == SchemaField::kBool) spelled.emplace_back(number != 0 ? "true" : "false");
    if (kind == SchemaField::kInteger) spelled.push_back(spell(number));
    if (kind == SchemaField::kUnsigned) spelled.push_back(std::to_string(static_cast<std::uint64_t>(number)));
  }
  return spelled;
}

}  // namespace

std::string Message::spelled() const {
  if (descendants == 0) return std::string(value);
  std::vector<std::string> items;
  for (const Message& field : fields())
    if (items.size() <= kListedValues) items.push_back(field.spelled());
  return items.size() == 1 ? items[0] : spell(items);
}

template <typename Parse>
void Tree::add_message(std::string_view name, const char* where, int level, Parse parse_content) {
  if (level > kMaxNesting) check_nesting(level);
  const std::size_t index = fields_.size(), first_value = level <= levels_ ? values_.size() : 0;
  fields_.push_back({name, {}, where});
  parse_content();
  fields_[index].descendants = fields_.size() - index - 1;
  if (level > levels_ || !consumer_(fields_[index], level)) return;
  fields_.resize(index);
  values_.resize(first_value);
}

const Message& Tree::root() {
  fields_[0].descendants = fields_.size() - 1;
  return fields_[0];
}

const Message& Tree::parse_text(Scanner& in) {
  while (kLetter(in.next())) {
    const std::size_t start = in.offset();
    in.take(kWord);
    const bool has_colon = in.accept(':');
    const bool is_field = in.next() == '{' || (in.peek() == '<' && kSpace(in.peek(1))) || in.at_end() ||
                          (has_colon && !kLetter(in.peek()));
    in.seek(start);
    if (!is_field) break;
    parse_field(in, 1);
  }
  return root();
}

// At the field's name, and leaves `in` at what follows the field.
void Tree::parse_field(Scanner& in, int level) {
  const std::string_view name = in.peek() == '[' ? in.take_bracketed() : in.take(kWord);
  if (name.empty()) in.fail_expected("a field's name or '}'");
  const bool has_colon = in.accept(':');
  if (in.accept('[')) {
    for (bool first = true; !in.accept(']'); first = false) {
      if (!first) in.expect(',');
      in.next();
      parse_value(in, name, true, level);
    }
  } else {
    parse_value(in, name, has_colon, level);
  }
  if (in.next() == ',' || in.peek() == ';') in.advance(), in.next();
}

void Tree::parse_value(Scanner& in, std::string_view name, bool may_be_scalar, int level) {
  static constexpr CharSet kScalar = kWord.with("+-.");
  const char first = in.peek();
  if (first == '{' || first == '<') {
    add_message(name, name.data(), level, [&] {
      const std::size_t opening = in.offset();
      for (in.advance(), in.next(); !in.take(first == '{' ? '}' : '>');) {
        if (in.at_end()) in.fail_unclosed(opening);
        parse_field(in, level + 1);
      }
    });
  } else if (may_be_scalar) {
    const bool is_string = first == '"' || first == '\'';
    fields_.push_back(
        {name, is_string ? parse_strings(in) : in.expect_word("a value", kScalar), name.data()});
  } else {
    in.fail_expected("':' or '{'");
  }
}

// Adjacent strings are one.
std::string_view Tree::parse_strings(Scanner& in) {
  const auto string_follows = [&] { return in.next() == '"' || in.peek() == '\''; };
  const std::string_view first = in.take_quoted();
  if (!string_follows() && first.size() <= kLongestString && first.find('\\') == std::string_view::npos)
    return first;
  std::string& joined = values_.emplace_back(unescape(first.substr(0, kLongestString), ByteEscapes::kC));
  while (string_follows()) joined += unescape(in.take_quoted().substr(0, kLongestString), ByteEscapes::kC);
  return joined;
}

const Message& Tree::parse_binary(std::string_view bytes, std::string_view type,
                                  std::span<const SchemaField> schema) {
  parse_fields(bytes, type, schema, 1);
  return root();
}

void Tree::parse_fields(std::string_view bytes, std::string_view type, std::span<const SchemaField> schema,
                        int level) {
  const auto first = std::ranges::find(schema, type, &SchemaField::in_type);
  const auto last =
      std::find_if(first, schema.end(), [&](const SchemaField& s) { return s.in_type != type; });
  for (const Field& field : Fields(bytes)) {
    const auto known = std::ranges::find(first, last, field.tag, &SchemaField::tag);
    if (known == last) continue;
    const char* where = field.bytes.data();
    if (known->kind == SchemaField::kMessage) {
      add_message(known->name, where, level,
                  [&] { parse_fields(field.bytes, known->type, schema, level + 1); });
    } else if (known->kind == SchemaField::kString) {
      const std::string_view text = field.bytes.substr(0, kLongestString);
      fields_.push_back({known->name, is_utf8(text) ? text : values_.emplace_back(repair_utf8(text)), where});
    } else {
      for (std::string& number : spell_numbers(field, known->kind))
        fields_.push_back({known->name, values_.emplace_back(std::move(number)), where});
    }
  }
}

bool starts_text_field(std::string_view text, std::string_view name) {
  Scanner in({"", text}, {});
  if (!in.accept_word(name)) return false;
  in.accept(':');
  return in.accept('{') || (in.accept('<') && kSpace(in.peek()));
}

}  // namespace opweave::proto
