#include "app/comparison.h"

#include <algorithm>
#include <cstring>
#include <filesystem>

namespace opweave {

StyleSource diff_style() { return {"diff", std::string(find_built_in_style("diff")->text)}; }

std::vector<std::string> list_dumps(const std::vector<std::string>& paths) {
  namespace fs = std::filesystem;
  std::vector<std::string> dumps;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      dumps.push_back(path);
      continue;
    }
    const auto first = std::ssize(dumps);
    for (const fs::directory_entry& entry : fs::directory_iterator(path, error))
      if (entry.is_regular_file(error) && !entry.path().filename().string().starts_with('.'))
        dumps.push_back(entry.path());
    std::sort(dumps.begin() + first, dumps.end(), [](const std::string& a, const std::string& b) {
      return strverscmp(a.c_str(), b.c_str()) < 0;
    });
  }
  if (dumps.size() < 2) throw UsageError("diff needs two files, or a folder with two or more");
  return dumps;
}

Drawing compare_dumps(const std::vector<std::string>& dumps, Pipeline& pipeline, Comparison& comparison) {
  const auto compare = [&](const Graph& old_graph, const Graph& new_graph) {
    const auto timed = pipeline.timings().measure("diff");
    return diff_graphs(old_graph, new_graph);
  };
  const Graph first = pipeline.read_graph(dumps.front());
  Graph last;
  for (std::size_t i = 1; i < dumps.size(); ++i) {
    Graph next = pipeline.read_graph(dumps[i]);
    if (dumps.size() > 2)
      comparison.steps.push_back({dumps[i - 1], dumps[i], compare(i == 1 ? first : last, next).counts});
    last = std::move(next);
  }
  const Diff diff = compare(first, last);
  comparison.counts = diff.counts;
  Drawing drawing = pipeline.adopt(merge_graphs(first, last, diff).graph);
  drawing.styles.insert(drawing.styles.begin(), diff_style());
  return drawing;
}

}  // namespace opweave
