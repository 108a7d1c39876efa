// Writes the module opweave._option_types, to the path that it is given, from the engine's table of options.
#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "engine/options.h"

namespace {

using opweave::Option;

std::string literals(const std::string& words) {
  std::istringstream in(words);
  std::vector<std::string> all;
  for (std::string word; in >> word;) all.push_back('"' + word + '"');
  return fmt::format("Literal[{}]", fmt::join(all, ", "));
}

std::string type_of(const Option& option) {
  switch (option.takes) {
    case Option::Takes::kSwitch:
    case Option::Takes::kOffSwitch:
      return "bool";
    case Option::Takes::kWord:
      return option.words.empty() ? "str" : literals(option.words);
    case Option::Takes::kOnOff:
      return literals(option.words) + " | bool";
    case Option::Takes::kWhole:
      return "int";
    case Option::Takes::kNumber:
      return "float";
    case Option::Takes::kTexts:
      return "str | Sequence[str]";
    case Option::Takes::kPaths:
      return "StrPath | Sequence[StrPath]";
    case Option::Takes::kData:
      return "StrPath | Mapping[str, Any]";
    case Option::Takes::kSize:
      return "Size";
    case Option::Takes::kMapping:
      return "Mapping[str, object]";
    case Option::Takes::kLevel:
      break;
  }
  return "Literal[0, 1, 2] | bool";
}

std::string members(bool bare) {
  std::string text;
  for (const Option& option : opweave::all_options())
    if (!option.keyword.empty() && option.has(Option::kBare) == bare)
      text += fmt::format("    {}: {} | None\n    r\"\"\"{}: {}.\"\"\"\n", option.keyword, type_of(option),
                          option.flag, option.help);
  return text;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  std::ofstream file(argv[1]);
  file << fmt::format(R"py("""The options' types. The build writes this file from engine/option_table.cpp."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

StrPath = str | os.PathLike[str]
Size = tuple[int, int] | str


class LayoutOptions(TypedDict, total=False):
    """The options of a layout. Each is the command line's flag of that name; None leaves it out."""

{}

class Options(LayoutOptions, total=False):
    """The options of a drawing. Views apply in the order of their keywords."""

{}    look: bool | None
    """False leaves out the adapter's style."""
)py",
                      members(true), members(false));
  return file.flush().good() ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}
