#pragma once

#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

// Judges what follows a complete graph. Log lines pass, and a warning names text with braces, which may be
// another dump. A brace that closes nothing fails: the graph ended before its author meant it to.
void skip_trailer(Scanner& scanner, const LoadOptions& options);

}  // namespace opweave
