// Streams JSON text, with RapidJSON.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace opweave {

// The items of containers down to `line_depth` get a line each; deeper ones share their container's.
// The text reaches `sink` in large pieces, and is complete once the outermost container is closed.
class JsonWriter {
 public:
  JsonWriter(std::function<void(std::string_view)> sink, int line_depth);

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

  struct State;
  std::shared_ptr<State> state_;  // A copy writes to the same text.
};

}  // namespace opweave
