#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace opweave {

// A test of one piece of text.
class Pattern {
 public:
  enum class Kind : std::uint8_t {
    kWhole,
    kGlob,     // Matches whole. `*` is any text and `?` any character.
    kRegex,    // Matches anywhere, unless anchored. RE2's syntax.
    kContains  // Matches anywhere, in either ASCII case.
  };

  Pattern() = default;
  // Throws std::invalid_argument for a regular expression that RE2 refuses.
  Pattern(Kind kind, std::string text);

  [[nodiscard]] bool matches(std::string_view subject) const;
  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  Kind kind_ = Kind::kWhole;
  std::string text_;
  std::shared_ptr<const re2::RE2> regex_;
};

}  // namespace opweave
