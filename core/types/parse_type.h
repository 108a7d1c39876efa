// Reads the text of a type in the spelling of any dialect. docs/formats.md lists the spellings.
#pragma once

#include <string_view>
#include <vector>

#include "core/types/value_type.h"

namespace opweave {

// The two things that a type's text cannot tell by itself.
struct TypeDialect {
  // Whether `f32` alone is a scalar, as in MLIR, or a tensor of unknown rank, as in ONNX.
  bool bare_element_is_scalar = false;
  // Whether `(a, b)` is one result that is a tuple, as in HLO, or the two results of an op.
  bool tuples_are_values = false;
};

// `format` is Graph::format.
TypeDialect type_dialect_of(std::string_view format);

// Never fails: what is not understood is unknown.
ValueType parse_type(std::string_view text, TypeDialect dialect = {});

// The texts `a` and `b` for `(a, b)`, and nothing for a type of another form.
std::vector<std::string_view> tuple_member_texts(std::string_view text);

}  // namespace opweave
