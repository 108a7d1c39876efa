// What a stretch of printed jaxpr begins with. The printer quotes nothing and reserves no words (variables
// are called `in`, `inf` and `add` in any long program), so the parser has to look ahead.
#pragma once

#include <string_view>

#include "importers/text/scanner.h"

namespace opweave::jaxpr {

// `{ lambda`
bool starts_body(std::string_view text);
// The name in `let name = { lambda`, which is a function's and may hold anything. Empty for any other text.
std::string_view name_of_definition(std::string_view text);
// `in (a, b)`, which closes a body's equations.
bool starts_results(std::string_view text);
// `name=`
bool starts_parameter(std::string_view text);
// `a b:f32[2] =` on one line.
bool starts_binders(std::string_view text);
// Where the `<-` or `+=` stands in a line such as `a[0] <- b`, which reads or writes a mutable array.
std::size_t find_reference_sign(std::string_view text);
inline bool starts_reference_access(std::string_view text) {
  return find_reference_sign(text) != std::string_view::npos;
}
// Pallas prints the operands of this primitive as views of references: `dma_start(p0) a[:2] -> b[...]
// s[...]`.
bool takes_views(std::string_view primitive);
// A literal that is spelled like a variable.
bool is_named_literal(std::string_view word);

}  // namespace opweave::jaxpr
