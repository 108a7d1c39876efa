// The names and options of LiteRT's built-in ops.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "importers/tflite/flat_table.h"

namespace opweave::tflite {

// "CONV_2D" or "stablehlo.add"; "BUILTIN_300" for one that is newer than this table.
std::string op_name(std::int32_t builtin_code);
std::string element_name(std::int64_t tensor_type);

struct OpOptions {
  struct Subgraph {
    std::string_view role;
    std::int64_t index;
  };
  std::vector<std::pair<std::string_view, std::string>> attrs;
  std::vector<Subgraph> subgraphs;
};

OpOptions read_options(const FlatTable& op);

}  // namespace opweave::tflite
