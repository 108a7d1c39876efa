#include "viewer/model/settings.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/output_file.h"

namespace opweave {
namespace {

constexpr std::size_t kMostRecent = 12;

// Empty if there is no home.
std::filesystem::path settings_path() {
  if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state != '\0')
    return std::filesystem::path(state) / "opweave/viewer";
  const char* home = std::getenv("HOME");
  return home == nullptr ? "" : std::filesystem::path(home) / ".local/state/opweave/viewer";
}

}  // namespace

// Each line is a key, a space and a value. Other lines are passed over.
ViewerSettings ViewerSettings::load() {
  ViewerSettings settings;
  std::ifstream file(settings_path());
  for (std::string line; std::getline(file, line);) {
    settings.dark |= line == "theme dark";
    settings.minimap &= line != "minimap off";
    settings.legend &= line != "legend off";
    if (line.starts_with("recent /") && settings.recent.size() < kMostRecent)
      settings.recent.push_back(line.substr(line.find('/')));
  }
  return settings;
}

void ViewerSettings::save() const {
  try {
    std::filesystem::create_directories(settings_path().parent_path());
    OutputFile file(settings_path());
    file.write(dark ? "theme dark\n" : "theme light\n");
    file.write(minimap ? "minimap on\n" : "minimap off\n");
    file.write(legend ? "legend on\n" : "legend off\n");
    for (const std::string& path : recent) file.write("recent " + path + "\n");
    file.commit();
  } catch (const std::runtime_error&) {
    // A read-only home should not get in the way of looking at a graph.
  }
}

void ViewerSettings::add_recent(const std::string& path) {
  std::error_code error;
  const std::string absolute = std::filesystem::canonical(path, error);
  if (error || !std::filesystem::is_regular_file(absolute, error) || absolute.find('\n') != std::string::npos)
    return;
  std::erase(recent, absolute);
  recent.insert(recent.begin(), absolute);
  if (recent.size() > kMostRecent) recent.pop_back();
}

}  // namespace opweave
