// What the viewer asks of the program around it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/progress.h"
#include "render/output/opw.h"

namespace opweave {

struct Reporter {
  Progress progress;
  std::function<void(const std::string& message)> warn;
};

// Has the last word on what a layout is given.
using AdjustLayout = std::function<void(LayoutInput& input, LayoutOptions& options)>;

// These are called on other threads, several at a time, and throw as the command line's steps do.
struct ViewerHost {
  // Only the graph, unless the file is an .opw.
  std::function<SavedDrawing(const std::string& path, const Reporter& reporter)> open;
  std::function<DataTable(const std::string& path, const Graph& graph, const Reporter& reporter)> read_data;
  // The files of a timeline, with each folder replaced by what it holds.
  std::function<std::vector<std::string>(const std::vector<std::string>& paths)> list_files;
  std::function<StyleSource(const std::string& name_or_path)> read_style;
  std::function<Layout(const Graph& graph, const Styled& styled, Method method, const Progress& progress,
                       const AdjustLayout& adjust)>
      lay_out;
};

}  // namespace opweave
