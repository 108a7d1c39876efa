// Takes apart the Python that fx prints. Every view is a part of the file, and so has a place.
#pragma once

#include <string>
#include <string_view>

#include "importers/load.h"
#include "importers/text/scanner.h"
#include "importers/text/strings.h"
#include "importers/torch/fx_module.h"

namespace opweave::torch {

class PythonText {
 public:
  PythonText(const Text& text, const LoadOptions& options) : text_(text), options_(options) {}

  // The start of `code`, up to the first of `stops` or a closing bracket that is outside strings and
  // brackets.
  [[nodiscard]] std::string_view until(std::string_view code, const CharSet& stops) const;
  // What the bracket at the start of `code` holds.
  [[nodiscard]] std::string_view inside(std::string_view code) const;

  // Calls `visit` with each item of a list with commas.
  template <typename Visit>
  void for_each_item(std::string_view list, Visit visit) const {
    static constexpr CharSet kEnd(",#");
    while (!(list = skip_space(list)).empty()) {
      const std::string_view item = until(list, kEnd);
      if (item.empty()) fail(list, "expected a value, but found " + quoted(list.substr(0, 1)));
      visit(trim(item));
      list = skip_space(list.substr(item.size()));
      if (list.starts_with(',')) list.remove_prefix(1);
    }
  }

  // Gives each node that `value` names to the call that `module` has begun. Returns whether there was one.
  bool add_operands(std::string_view value, FxModule& module);
  // The same, and a value without nodes becomes an argument.
  void add_value(std::size_t position, std::string_view keyword, std::string_view value, FxModule& module) {
    if (!add_operands(value, module)) module.add_argument(position, keyword, value);
  }

  // Warns at `end` if the text has left out a subgraph.
  Graph finish(FxModule&& module, std::string_view end);

  // Past space and comments.
  static std::string_view skip_space(std::string_view code);

  [[noreturn]] void fail(std::string_view where, const std::string& problem) const;
  [[noreturn]] void fail_undefined(std::string_view name) const;
  [[noreturn]] void fail_foreign(std::string_view where) const;
  // Only the first warning is passed on.
  void warn(std::string_view where, const std::string& problem);

  // `name` is no node. That is right for the words that Python prints for values.
  void note_unknown(std::string_view name);

  // While set, an unknown name is an error. Else it is taken for a constant, with a warning.
  bool names_are_nodes = false;

 private:
  // Just past the string that starts at `at`.
  [[nodiscard]] std::size_t end_of_string(std::string_view code, std::size_t at) const;

  Text text_;
  const LoadOptions& options_;
  bool has_warned_ = false;
};

}  // namespace opweave::torch
