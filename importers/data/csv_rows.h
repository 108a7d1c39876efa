// Splits CSV text into rows and cells, with libcsv.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "importers/data/csv.h"

namespace opweave {

// Appends the rows that are not blank, until there are `most_rows`. Lines must end in \n.
// Returns the line of a quote that is never closed, or 0.
int split_rows(std::string_view text, char separator, std::size_t most_rows, std::vector<CsvRow>& rows);

}  // namespace opweave
