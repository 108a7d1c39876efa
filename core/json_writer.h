// Streams JSON text.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace opweave {

// The items of containers down to `line_depth` get a line each; deeper ones share their container's.
// The text reaches `sink` in large pieces, and is complete once the outermost container is closed.
class JsonWriter {
 public:
  JsonWriter(std::function<void(std::string_view)> sink, int line_depth)
      : sink_(std::move(sink)), line_depth_(line_depth) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  JsonWriter& value(std::string_view text);
  // Six significant digits; null unless finite.
  JsonWriter& value(double number);
  template <std::integral T>
  JsonWriter& value(T number) {
    if constexpr (std::same_as<T, bool>) return literal(number ? "true" : "false");
    return literal(std::to_string(number));
  }
  JsonWriter& null() { return literal("null"); }

  template <typename T>
  JsonWriter& field(std::string_view name, const T& content) {
    return key(name).value(content);
  }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  JsonWriter& literal(std::string_view text);
  void separate();
  void break_line();

  std::function<void(std::string_view)> sink_;
  std::string buffer_;
  int line_depth_;
  int depth_ = 0;
  bool first_item_ = true;
  bool after_key_ = false;
};

}  // namespace opweave
