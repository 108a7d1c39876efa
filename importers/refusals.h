// Known formats that are not read, and how to convert each.
#pragma once

#include <optional>
#include <string_view>

namespace opweave {

// Each gives the message for a file in such a format.

// By its first few kilobytes.
std::optional<std::string_view> binary_refusal(std::string_view bytes);
// By the text from the start of a line on.
std::optional<std::string_view> text_refusal(std::string_view text);
// By the name of an entry of a zip archive. Of several messages, the one with the least `rank` holds.
struct ArchiveRefusal {
  std::size_t rank;
  std::string_view message;
};
ArchiveRefusal archive_refusal(std::string_view entry);

}  // namespace opweave
