// Finds the jaxprs in a log.
#include <algorithm>

#include "importers/jaxpr/jaxpr.h"
#include "importers/jaxpr/lookahead.h"
#include "importers/text/strings.h"

namespace opweave::jaxpr {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos, kWindowBytes = 4096;

// Where in `line` a jaxpr begins, perhaps behind a logger's prefix.
std::size_t start_on(std::string_view line) {
  line = line.substr(0, kWindowBytes);
  const std::size_t brace = std::min(line.find("{ lambda"), line.find("{lambda"));
  const std::size_t let = brace == kNowhere ? brace : line.rfind("let ", brace);
  const std::size_t first_let =
      let != kNowhere && let >= 4 && line.substr(let - 4, 4) == "let " ? let - 4 : let;
  return let != kNowhere && !name_of_definition(line.substr(first_let)).empty() ? first_let : brace;
}

// Whether `in` follows the last body of `text`, perhaps with a comment behind it.
bool ends_in_keyword(std::string_view text) {
  Scanner in({"", text, text.rfind('}') + 1}, {.hash = true});
  return in.accept_word("in") && in.next() == '\0';
}

}  // namespace

std::vector<Stage> find_stages(Log& log, std::size_t offset) {
  std::size_t column = start_on(log.line_at(offset));
  if (column == kNowhere) return {};
  std::size_t counted =
      log.line_start(offset) + column;  // Braces are counted from the stage's start to here.
  std::vector<Stage> stages{{read_text, counted, log.blank_prefix(counted), {}}};
  std::int64_t depth = 0;
  for (std::size_t at = counted;
       (at = find_text(log.text(), "{ lambda", log.text().find('\n', at))) != kNowhere;) {
    // A nested body is indented, and one that uses a hoisted body follows that body's `in`.
    const std::string_view line = log.line_at(at);
    if ((column == 0 && line.starts_with(' ')) || start_on(line) == kNowhere) continue;
    const std::size_t start = log.offset_of(line) + start_on(line);
    const std::string_view between = log.text().substr(counted, log.offset_of(line) - counted);
    depth += std::ranges::count(between, '{') - std::ranges::count(between, '}');
    counted = log.offset_of(line);
    if (depth != 0 || ends_in_keyword(between)) continue;
    stages.back().end = std::min(stages.back().end, counted);
    column = start - counted;
    stages.push_back({read_text, start, log.blank_prefix(start), {}});
  }
  return stages;
}

}  // namespace opweave::jaxpr
