// Reads all that follows an op's name, without knowing the op.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/graph_builder.h"
#include "importers/text/scanner.h"

namespace opweave::mlir {

// A `%name` in an op's text: an operand, or an argument of a region that follows.
struct Mention {
  StringId name = kEmptyString;
  std::int32_t result = 0;
  std::size_t offset = 0;
  bool is_bound = false;           // `%name = `
  bool is_bound_to_value = false;  // `%name = %next_mention`
  bool is_donated = false;         // `%name: type {tf.aliasing_output = 0}`
  std::string_view type;           // From `(%name: type`
  std::string_view block;          // From `^block(%name`
  std::string_view location;
};

struct OpText {
  struct Bracket {
    char partner;
    std::size_t offset;
  };

  std::vector<Bracket> open_brackets;  // While it is read.
  std::vector<Mention> mentions;
  std::vector<Attr> attrs;
  std::vector<std::string_view> types;          // After the last `->`, if there is one.
  std::vector<std::string_view> operand_types;  // From `: (types) ->`.
  std::vector<std::pair<std::size_t, std::string_view>> result_attrs;  // A function's, each with its result.
  std::string symbol;  // The first `@name`, or else `sym_name`.
  std::string words;   // What has no key: `LT`, `dense<1.0>`.
  std::string_view location;
  std::string_view last_word;
  bool is_private = false;
  bool has_arrow = false;
  bool converts = false;      // `: type to type`
  bool hides_region = false;  // `applies stablehlo.add`

  void clear();
};

// Leaves `in` behind the op. `read_region` is called at each region's `{`, and must read through its `}`.
// An op at the top level of the file ends with the line on which its region does.
void read_op_text(Scanner& in, GraphBuilder& builder, bool top_level, OpText& op,
                  const std::function<void()>& read_region);

// A type, or any other word with its `<...>`.
std::string_view take_atom(Scanner& in);

}  // namespace opweave::mlir
