// Custom syntax has no grammar to follow, so the parser decides by what comes next.
#pragma once

#include <string_view>

#include "importers/text/scanner.h"

namespace opweave::mlir {

inline constexpr CharSet kIdentifier = kWord.with(".$");
inline constexpr CharSet kValueName = kIdentifier.with("-");

// `%a, %b:2 =`, `"dialect.op"(`, `dialect.op` or one of the few ops that are written without a dialect.
bool starts_op(std::string_view text);
// Whether this `{` opens a region, and not a dictionary of attributes.
bool starts_region(std::string_view text);

// `#name = ` or `!name = `
bool starts_alias(std::string_view text);
// A module, a function or another op with a symbol, such as a global: what a file begins with.
bool starts_definition(std::string_view text);
// The module around a whole dump, and not that of a dialect.
bool starts_builtin_module(std::string_view text);

bool is_module(std::string_view op);
bool is_function(std::string_view op);
bool is_terminator(std::string_view op);

}  // namespace opweave::mlir
