#include "importers/formats.h"

#include "importers/dot/dot.h"
#include "importers/input/encoding.h"

namespace opweave {

std::vector<Graph> read_any_format(std::string_view bytes, const std::string& name,
                                   const LoadOptions& options) {
  std::string storage;
  const std::string_view text = clean_text(bytes, storage);
  if (starts_dot(text, false)) return read_dot({name, text}, options);
  throw InputError(name + ":1:1: this is not a graph in a known format; opweave reads DOT");
}

}  // namespace opweave
