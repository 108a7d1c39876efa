#include "engine/style_files.h"

#include <filesystem>

#include "importers/input/bytes.h"
#include "importers/input/encoding.h"

namespace opweave {

StyleSource read_style_source(const std::string& name_or_path) {
  if (const BuiltInStyle* style = find_built_in_style(name_or_path))
    return {name_or_path, style == built_in_styles().data() ? "" : std::string(style->text)};
  std::error_code ignored;
  if (name_or_path.find_first_of("/.") == std::string::npos &&
      !std::filesystem::exists(name_or_path, ignored)) {
    std::string names;
    for (const BuiltInStyle& style : built_in_styles())
      names.append(names.empty() ? "" : ", ").append(style.name);
    throw InputError(name_or_path + ": no such file or built-in style; those are " + names);
  }
  const Bytes bytes = Bytes::read(name_or_path);
  std::string storage;
  return {name_or_path, std::string(clean_text(bytes.view(), storage))};
}

}  // namespace opweave
