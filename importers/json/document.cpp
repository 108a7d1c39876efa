#include "importers/json/document.h"

#include <rapidjson/error/en.h>

#include <algorithm>
#include <cmath>

#include "core/large_arrays.h"
#include "importers/text/numbers.h"
#include "importers/text/strings.h"

namespace opweave::json {
namespace {

std::span<const Json::Member> members_of(const Json& value) {
  if (!value.IsObject() || value.MemberCount() == 0) return {};
  return {&*value.MemberBegin(), value.MemberCount()};
}

const Json::Member* find_member(const Json& object, std::string_view key) {
  for (const Json::Member& entry : members_of(object))
    if (text_of(entry.name) == key) return &entry;
  return nullptr;
}

}  // namespace

const Json& member(const Json& object, std::string_view key) {
  static const Json null;
  const Json::Member* found = find_member(object, key);
  return found == nullptr ? null : found->value;
}

std::string spell(const Json& value, int depth) {
  check_nesting(depth);
  if (value.IsString())
    return depth == 0 ? std::string(text_of(value)) : '"' + std::string(text_of(value)) + '"';
  if (value.IsBool()) return value.GetBool() ? "true" : "false";
  if (value.IsInt64()) return opweave::spell(std::int64_t{value.GetInt64()});
  if (value.IsNumber()) return opweave::spell(value.GetDouble());
  if (value.IsNull()) return "null";
  std::string items;
  const auto add = [&](const std::string& item) { items.append(items.empty() ? "" : ", ").append(item); };
  for (const Json::Member& entry : members_of(value))
    add(spell(entry.name, depth + 1) + ": " + spell(entry.value, depth + 1));
  if (value.IsObject()) return "{" + items + "}";
  for (const Json& item : value.GetArray()) add(spell(item, depth + 1));
  return "[" + items + "]";
}

Document::Document(Scanner& scanner) : scanner_(scanner), start_(scanner.offset()) {
  reserve_large(buffer_, scanner.rest().size());
  buffer_ = scanner.rest();
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseIterativeFlag |
                              rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseNanAndInfFlag;
  rapidjson::InsituStringStream stream(buffer_.data());
  if (document_.ParseStream<kFlags>(stream).HasParseError()) {
    const std::size_t offset = document_.GetErrorOffset();
    scanner.fail_at(start_ + offset, offset >= buffer_.size()
                                         ? "the JSON ends early; is the file cut off?"
                                         : std::string("invalid JSON: ") +
                                               rapidjson::GetParseError_En(document_.GetParseError()));
  }
  scanner.advance(stream.Tell());
  // RapidJSON turns half a surrogate pair, "\udc00", into three bytes that are no character.
  for (std::size_t at = 0; (at = buffer_.find('\xed', at)) != std::string::npos; ++at)
    if (at + 2 < buffer_.size() && (buffer_[at + 1] & 0xe0) == 0xa0)
      std::ranges::copy(std::string_view("\ufffd"), &buffer_[at]);
}

std::size_t Document::offset_of(const Json& object, std::string_view key) const {
  const Json::Member* place = find_member(object, key);
  if (place == nullptr && !members_of(object).empty()) place = members_of(object).data();
  return place == nullptr ? start_ : start_ + (place->name.GetString() - buffer_.data()) - 1;
}

void Document::fail(const Json& object, std::string_view key, const std::string& problem) const {
  scanner_.fail_at(offset_of(object, key), problem);
}

const Json& Document::typed(const Json& object, std::string_view key, bool (Json::*has_type)() const,
                            const char* type) const {
  const Json& value = member(object, key);
  if (!value.IsNull() && !(value.*has_type)()) fail(object, key, quoted(key) + " must be " + type);
  return value;
}

std::string_view Document::string(const Json& object, std::string_view key) const {
  const Json& value = typed(object, key, &Json::IsString, "a string");
  if (value.IsNull()) return {};
  if (value.GetStringLength() > kMaxTokenBytes)
    fail(object, key, "a token passes the limit of 64 MiB; shorten it");
  return text_of(value);
}

std::int64_t Document::integer(const Json& object, std::string_view key, std::int64_t fallback) const {
  // Some writers give every number a point.
  if (const Json& number = member(object, key); number.IsDouble() && std::abs(number.GetDouble()) < 1e15 &&
                                                std::trunc(number.GetDouble()) == number.GetDouble())
    return static_cast<std::int64_t>(number.GetDouble());
  const Json& value = typed(object, key, &Json::IsInt64, "a whole number");
  return value.IsNull() ? fallback : value.GetInt64();
}

bool Document::boolean(const Json& object, std::string_view key, bool fallback) const {
  const Json& value = typed(object, key, &Json::IsBool, "true or false");
  return value.IsNull() ? fallback : value.GetBool();
}

std::span<const Json> Document::array(const Json& object, std::string_view key) const {
  const Json& value = typed(object, key, &Json::IsArray, "a list");
  return value.IsNull() ? std::span<const Json>() : std::span(value.Begin(), value.Size());
}

std::span<const Json> Document::objects(const Json& object, std::string_view key) const {
  const std::span<const Json> items = array(object, key);
  if (!std::ranges::all_of(items, &Json::IsObject))
    fail(object, key, quoted(key) + " must be a list of objects");
  return items;
}

std::span<const Json::Member> Document::members(const Json& object, std::string_view key) const {
  return members_of(typed(object, key, &Json::IsObject, "an object"));
}

}  // namespace opweave::json
