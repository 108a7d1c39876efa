#include "importers/log/folder.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

namespace opweave {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";

// What the name of a compiler's file tells.
struct Dump {
  std::string program;  // Sorts in the order of compilation.
  std::string pass;     // Sorts likewise, within the program.
  int form = 0;         // Of the files of one pass, the lowest is read.
  std::string path{};
};

bool drop_suffix(std::string_view& name, std::string_view suffix) {
  if (!name.ends_with(suffix)) return false;
  name.remove_suffix(suffix.size());
  return true;
}

// model__0_forward_1.0/ir_pre_fusion.txt, in which the folder's last number counts the graphs.
std::optional<Dump> as_torch_dump(const fs::path& folder, std::string_view name) {
  constexpr std::array<std::string_view, 5> kNames{"fx_graph_readable.py", "fx_graph_runnable.py",
                                                   "fx_graph_transformed.py", "ir_pre_fusion.txt",
                                                   "ir_post_fusion.txt"};
  const auto index = std::ranges::find(kNames, name) - kNames.begin();
  if (index == std::ssize(kNames)) return std::nullopt;
  return Dump{(folder.parent_path() / folder.extension() / folder.filename()).string() +
                  (name.starts_with("fx") ? "/fx" : "/ir"),
              std::to_string(std::max<std::ptrdiff_t>(index, 1)), static_cast<int>(index)};
}

// module_0007.jit_f.before_optimizations.txt, then .0012.PIPELINE.after_A.before_B.txt for each pass, then
// .cpu_after_optimizations.txt. Reports, such as -buffer-assignment.txt, add to those names.
std::optional<Dump> as_xla_dump(const fs::path& folder, std::string_view name) {
  constexpr std::string_view kModule = "module_";
  const std::size_t module = name.find(kModule);
  const int form = drop_suffix(name, ".txt") ? 0 : drop_suffix(name, ".hlo.pb") ? 1 : -1;
  if (module == kNowhere || form < 0) return std::nullopt;
  const std::size_t end = name.find_first_not_of(kDigits, module + kModule.size());
  if (end == kNowhere || end == module + kModule.size() || name[end] != '.') return std::nullopt;
  const std::string program = (folder / name.substr(module, end - module)).string();
  if (name.ends_with(".before_optimizations")) return Dump{program, "a", form};
  if (name.ends_with("after_optimizations")) return Dump{program, "c" + std::string(name.substr(end)), form};
  for (std::size_t dot = end; dot != kNowhere; dot = name.find('.', dot + 1)) {
    const std::size_t next = name.find_first_not_of(kDigits, dot + 1);
    if (next != kNowhere && next > dot + 4 && name[next] == '.' && name.find(".before_", next) != kNowhere)
      return Dump{program, "b" + std::string(name.substr(dot)), form};
  }
  return std::nullopt;
}

std::optional<Dump> as_dump(const fs::path& path) {
  const std::string whole = path.filename();
  std::string_view name = whole;
  if (!drop_suffix(name, ".zst")) drop_suffix(name, ".gz");
  std::optional<Dump> dump = as_torch_dump(path.parent_path(), name);
  if (!dump) dump = as_xla_dump(path.parent_path(), name);
  if (dump) dump->path = path;
  return dump;
}

// With each number's length in front of it, so that 2 sorts before 10.
std::string sort_key(std::string_view name) {
  std::string key;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of(kDigits, at), name.size());
    const std::size_t first = std::min(name.find_first_not_of('0', at), end);
    if (end > at) key.append({'0', static_cast<char>(end - first)}).append(name.substr(first, end - first));
    if (end < name.size()) key += name[end];
    at = end + 1;
  }
  return key.append(1, '\0').append(name);
}

bool comes_first(const std::string& a, const std::string& b) { return sort_key(a) < sort_key(b); }

std::vector<std::string> in_order(std::vector<Dump> dumps) {
  std::ranges::sort(dumps, [](const Dump& a, const Dump& b) {
    if (a.program != b.program) return comes_first(a.program, b.program);
    if (a.pass != b.pass) return comes_first(a.pass, b.pass);
    return a.form != b.form ? a.form < b.form : a.path < b.path;
  });
  std::vector<std::string> paths;
  for (std::size_t i = 0; i < dumps.size(); ++i)
    if (i == 0 || dumps[i].program != dumps[i - 1].program || dumps[i].pass != dumps[i - 1].pass)
      paths.push_back(dumps[i].path);
  return paths;
}

}  // namespace

bool is_xplane(const std::string& path) { return path.ends_with(".xplane.pb"); }

std::vector<std::string> dumps_in_folder(const std::string& folder) {
  // torch_compile_debug/run/torchinductor/graph/ is three deep. A whole disk is not searched.
  constexpr int kDeepest = 4;
  std::vector<Dump> dumps;
  std::vector<std::string> files, deeper_files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    const bool is_hidden = entry->path().filename().string().starts_with('.');
    if (is_hidden || entry.depth() == kDeepest) entry.disable_recursion_pending();
    if (is_hidden || !entry->is_regular_file(error)) continue;
    if (std::optional<Dump> dump = as_dump(entry->path())) dumps.push_back(std::move(*dump));
    (entry.depth() == 0 ? files : deeper_files).push_back(entry->path());
  }
  if (!dumps.empty()) return in_order(std::move(dumps));
  if (files.empty()) files = std::move(deeper_files);
  // JAX's profiler also writes its times in other forms, which lack the graph.
  if (std::ranges::any_of(files, is_xplane)) std::erase_if(files, std::not_fn(is_xplane));
  std::ranges::sort(files, comes_first);
  return files;
}

bool is_next_pass(const std::string& before, const std::string& after) {
  const std::optional<Dump> first = as_dump(before), second = as_dump(after);
  return !first || !second || first->program == second->program;
}

}  // namespace opweave
