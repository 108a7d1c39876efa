#include "importers/proto/message.h"

#include <algorithm>

#include "importers/proto/wire.h"
#include "importers/text/numbers.h"
#include "importers/text/strings.h"

namespace opweave::proto {
namespace {

constexpr std::size_t kLongestString = 4096;

class TextParser {
 public:
  explicit TextParser(Scanner& in) : in_(in) {}

  void parse_field(Message& parent) {
    const NestingGuard nested(depth_);
    const std::string_view name =
        in_.next() == '[' ? in_.take_bracketed() : in_.expect_word("a field's name or '}'");
    const bool has_colon = in_.accept(':');
    if (in_.accept('[')) {
      for (bool first = true; !in_.accept(']'); first = false) {
        if (!first) in_.expect(',');
        parse_value(parent, name, true);
      }
    } else {
      parse_value(parent, name, has_colon);
    }
    if (!in_.accept(',')) in_.accept(';');
  }

 private:
  void parse_value(Message& parent, std::string_view name, bool may_be_scalar) {
    static constexpr CharSet kScalar = kWord.with("+-.");
    Message& field = parent.fields.emplace_back();
    field.name = name;
    field.where = name.data();
    const char first = in_.next();
    const std::size_t opening = in_.offset();
    if (in_.take('{') || in_.take('<')) {
      while (!in_.accept(first == '{' ? '}' : '>')) {
        if (in_.at_end()) in_.fail_unclosed(opening);
        parse_field(field);
      }
    } else if (!may_be_scalar) {
      in_.fail_expected("':' or '{'");
    } else if (first == '"' || first == '\'') {
      while (in_.next() == '"' || in_.peek() == '\'')
        field.value += unescape(in_.take_quoted().substr(0, kLongestString), ByteEscapes::kC);
    } else {
      field.value = in_.expect_word("a value", kScalar);
    }
  }

  Scanner& in_;
  int depth_ = 0;
};

void parse_fields(Message& message, std::string_view bytes, std::string_view type,
                  std::span<const SchemaField> schema, int depth) {
  check_nesting(depth);
  for (const Field& field : Fields(bytes)) {
    const auto known = std::ranges::find_if(
        schema, [&](const SchemaField& s) { return s.tag == field.tag && s.in_type == type; });
    if (known == schema.end()) continue;
    const auto add = [&](std::string value) {
      message.fields.push_back({known->name, field.bytes.data(), std::move(value), {}});
    };
    std::vector<std::int64_t> integers;
    std::vector<double> floats;
    if (known->kind == SchemaField::kMessage) {
      add({});
      parse_fields(message.fields.back(), field.bytes, known->type, schema, depth + 1);
    } else if (known->kind == SchemaField::kString) {
      add(repair_utf8(field.bytes.substr(0, kLongestString)));
    } else if (known->kind == SchemaField::kFloat) {
      field.append_floats(floats, kListedValues + 1);
    } else {
      field.append_integers(integers, kListedValues + 1);
    }
    for (const double number : floats) add(spell(number));
    for (const std::int64_t number : integers)
      add(known->kind == SchemaField::kInteger ? spell(number) : number != 0 ? "true" : "false");
  }
}

}  // namespace

const Message& Message::operator[](std::string_view field) const {
  static const Message absent;
  const auto found = std::ranges::find(fields.rbegin(), fields.rend(), field, &Message::name);
  return found == fields.rend() ? absent : *found;
}

std::vector<const Message*> Message::all(std::string_view field) const {
  std::vector<const Message*> found;
  for (const Message& candidate : fields)
    if (candidate.name == field) found.push_back(&candidate);
  return found;
}

std::string Message::spelled() const {
  if (fields.empty()) return value;
  if (fields.size() == 1) return fields[0].spelled();
  std::vector<std::string> items;
  for (std::size_t i = 0; i < std::min(fields.size(), kListedValues + 1); ++i)
    items.push_back(fields[i].spelled());
  return spell(items);
}

bool starts_text_field(std::string_view text, std::string_view name) {
  Scanner in({"", text}, {});
  if (!in.accept_word(name)) return false;
  in.accept(':');
  return in.accept('{');
}

Message parse_text(Scanner& in) {
  Message root;
  TextParser parser(in);
  while (kLetter(in.next())) {
    const std::size_t start = in.offset();
    in.take(kWord);
    const bool has_colon = in.accept(':');
    const bool is_field = in.next() == '{' || in.at_end() || (has_colon && !kLetter(in.peek()));
    in.seek(start);
    if (!is_field) break;
    parser.parse_field(root);
  }
  return root;
}

Message parse_binary(std::string_view bytes, std::string_view type, std::span<const SchemaField> schema) {
  Message root;
  parse_fields(root, bytes, type, schema, 0);
  return root;
}

}  // namespace opweave::proto
