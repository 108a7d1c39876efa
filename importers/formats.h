// The table of formats, and how each is told from content.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "importers/archive/archive.h"
#include "importers/log/log.h"
#include "importers/profile/trace.h"

namespace opweave {

// The graphs that uncompressed content holds, in whichever format it has. Those of a log are read one by one.
class Contents {
 public:
  // Finds at least one graph, or throws InputError. `bytes` must outlive this.
  Contents(std::string_view bytes, std::string name, LoadOptions options);
  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;

  [[nodiscard]] std::size_t size() const { return graphs_.size() + stages_.size(); }
  // What the file calls a graph, if anything.
  [[nodiscard]] const std::string& title(std::size_t index) const {
    return stages_.empty() ? graphs_[index].title : stages_[index].title;
  }
  // Throws InputError. Each graph can be taken once.
  Graph take(std::size_t index);
  // With a warning if there are more.
  Graph take_first();
  // Null unless the graphs are the modules within a profiler's trace.
  [[nodiscard]] const std::shared_ptr<const profile::Trace>& trace() const { return trace_; }

 private:
  void open_trace(std::string_view bytes);
  bool find_on_line(std::size_t offset);
  bool keep(std::optional<Graph> graph);

  std::string name_;
  LoadOptions options_;
  std::optional<ArchivedGraph> archived_;
  std::string storage_;
  Log log_;
  std::vector<Stage> stages_;
  std::shared_ptr<const profile::Trace> trace_;
  std::vector<Graph> graphs_;  // Of the formats that are read at once.
};

// The warning for an input of which only one graph is wanted.
inline std::string only_the_first(const std::string& name, std::size_t graphs) {
  return name + ": holds " + std::to_string(graphs) + " graphs; only the first is used";
}

}  // namespace opweave
