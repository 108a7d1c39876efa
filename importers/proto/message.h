// A protocol buffer as a tree of named fields, whether it was text or binary.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "importers/text/scanner.h"

namespace opweave::proto {

// A field. It lies in an array, directly before all that it holds.
struct Message {
  // The fields of a message, or those of one name.
  class Range {
   public:
    Range(const Message& parent, std::string_view name)
        : at_(&parent + 1), end_(at_ + parent.descendants), name_(name) {
      skip_others();
    }
    [[nodiscard]] Range begin() const { return *this; }
    [[nodiscard]] static std::nullptr_t end() { return nullptr; }
    bool operator==(std::nullptr_t) const { return at_ == end_; }
    const Message& operator*() const { return *at_; }
    void operator++() {
      at_ += 1 + at_->descendants;
      skip_others();
    }

   private:
    void skip_others() {
      while (!name_.empty() && at_ != end_ && at_->name != name_) at_ += 1 + at_->descendants;
    }

    const Message *at_, *end_;
    std::string_view name_;
  };

  std::string_view name;
  std::string_view value;  // Of a scalar, as text. A long string is cut short.
  const char* where = nullptr;
  std::size_t descendants = 0;

  [[nodiscard]] Range fields() const { return {*this, {}}; }
  [[nodiscard]] Range all(std::string_view field) const { return {*this, field}; }
  // The last field of this name, or an empty message.
  const Message& operator[](std::string_view field) const {
    static constexpr Message kAbsent{};
    const Message* found = &kAbsent;
    for (const Message& candidate : all(field)) found = &candidate;
    return *found;
  }
  [[nodiscard]] bool exists() const { return where != nullptr; }
  // A scalar's value; the only field's, for one that wraps another; else a list of them.
  [[nodiscard]] std::string spelled() const;
};

// What the binary form leaves out. Fields that the schema does not list are stepped over.
struct SchemaField {
  enum Kind : std::uint8_t { kMessage, kString, kInteger, kUnsigned, kFloat, kDouble, kBool };
  std::string_view in_type;
  std::uint32_t tag;
  std::string_view name;
  Kind kind;
  std::string_view type{};  // Of a message.
};

// A parser offers each message of the top few levels to its consumer as soon as it is whole, and forgets
// those that the consumer takes. So a graph's nodes pass through the cache, and are never all in memory.
class Tree {
 public:
  // `level` is 1 for a field of the root. Returns whether it takes the message.
  using Consumer = std::function<bool(const Message& message, int level)>;

  Tree(Consumer consumer, int levels) : consumer_(std::move(consumer)), levels_(levels) {}

  // Reads fields until the text stops looking like them.
  const Message& parse_text(Scanner& in);
  // The entries of one type must be adjacent in `schema`. Throws proto::Error.
  const Message& parse_binary(std::string_view bytes, std::string_view type,
                              std::span<const SchemaField> schema);

 private:
  void parse_field(Scanner& in, int level);
  void parse_value(Scanner& in, std::string_view name, bool may_be_scalar, int level);
  std::string_view parse_strings(Scanner& in);
  void parse_fields(std::string_view bytes, std::string_view type, std::span<const SchemaField> schema,
                    int level);
  template <typename Parse>
  void add_message(std::string_view name, const char* where, int level, Parse parse_content);
  const Message& root();

  Consumer consumer_;
  int levels_;
  std::vector<Message> fields_{1};
  std::deque<std::string> values_;  // Those that the file does not spell as they are.
};

// `name {` or `name: {`
bool starts_text_field(std::string_view text, std::string_view name);

}  // namespace opweave::proto
