#include "app/graphviz_names.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>

#include "core/error.h"
#include "core/platform/system.h"

namespace opweave {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 4> kEngines{"dot", "neato", "sfdp", "fdp"};

}  // namespace

std::string_view graphviz_engine(std::string_view program) {
  const auto* engine = std::ranges::find(kEngines, program.substr(program.rfind('/') + 1));
  return engine == kEngines.end() ? "" : *engine;
}

std::string graphviz_version_line(std::string_view program) {
  return std::string(program) + " - graphviz version 2.43.0 (compatible; this is opweave " OPWEAVE_VERSION
                                ")\n";
}

std::string automatic_output_name(const std::string& input, std::size_t index, std::string_view format) {
  std::string name = input == "-" ? "noname.gv" : input;
  if (index > 0) name += "." + std::to_string(index + 1);
  // png:cairo:gd gives .gd.cairo.png
  for (std::size_t colon = 0; (colon = format.rfind(':')) != std::string_view::npos;
       format = format.substr(0, colon))
    name.append(".").append(format.substr(colon + 1));
  return name.append(".").append(format);
}

void link_graphviz_names(std::span<const std::string> arguments) {
  if (arguments.size() != 1 || arguments[0].starts_with('-'))
    throw UsageError("link-graphviz takes one folder, to put first on PATH");
  if (program_path().empty()) throw MachineError("this system does not tell where the program is");
  try {
    const fs::path program = program_path(), folder = fs::absolute(arguments[0]);
    for (const std::string_view engine : kEngines) {
      const fs::path link = folder / engine;
      const bool is_ours = fs::is_symlink(link) && fs::read_symlink(link).filename() == program.filename();
      if (!is_ours && fs::exists(fs::symlink_status(link)))
        throw UsageError(link.string() + " exists, and is left as it is; name another folder");
    }
    fs::create_directories(folder);
    for (const std::string_view engine : kEngines) {
      fs::remove(folder / engine);
      fs::create_symlink(program, folder / engine);
    }
    std::printf("Linked dot, neato, sfdp and fdp. To use them, put this folder first on PATH:\n%s\n",
                folder.c_str());
  } catch (const fs::filesystem_error& error) {
    throw UsageError(arguments[0] + ": cannot write here: " + error.code().message() +
                     "; name another folder");
  }
}

}  // namespace opweave
