#include "importers/mlir/locations.h"

#include "importers/text/scanner.h"
#include "importers/text/strings.h"

namespace opweave::mlir {

// Every kind of location has its most telling part first, so this only ever follows the first string or
// alias: loc("name"(child)), callsite(callee at caller), fused[first, ...].
Location Locations::resolve(std::string_view text) const {
  static constexpr CharSet kPlain = CharSet("\"#").complement();
  static constexpr CharSet kLineAndColumn = kDigit.with(":");
  constexpr int kMostSteps = 32;
  Location location;
  for (int step = 0; step < kMostSteps; ++step) {
    Scanner in({"", text}, {});
    in.take(kPlain);
    if (in.at_end()) break;
    if (in.take('#')) {
      const std::string_view alias = in.take(kWord);
      const StringId found = aliases_.find(alias);
      if (found == kEmptyString) {
        if (alias.starts_with("loc")) location.undefined_alias = alias;
        break;
      }
      text = definitions_[found];
      continue;
    }
    const std::string_view word = in.take_quoted();
    if (in.peek() == ':') {
      location.source = unescape(word, ByteEscapes::kMlir).append(in.take(kLineAndColumn));
      break;
    }
    if (location.name.empty() && !word.ends_with(':')) location.name = unescape(word, ByteEscapes::kMlir);
    if (in.peek() != '(') break;
    text = in.rest();
  }
  return location;
}

}  // namespace opweave::mlir
