#include "importers/text/trailer.h"

namespace opweave {

void skip_trailer(Scanner& scanner, const LoadOptions& options) {
  scanner.next();
  const std::size_t start = scanner.offset();
  bool has_braces = false;
  for (std::int64_t depth = 0; !scanner.at_end(); scanner.advance()) {
    if (scanner.peek() == '{') {
      ++depth;
      has_braces = true;
    } else if (scanner.peek() == '}' && --depth < 0) {
      scanner.fail("this '}' closes nothing: the graph ended before " + scanner.place(start));
    }
  }
  if (options.warn && (has_braces || scanner.since(start).find("->") != std::string_view::npos))
    options.warn(scanner.place(start) +
                 ": the text from here on follows the end of the graph, and is left out");
}

}  // namespace opweave
