// A released interface to the writers of engine/writers.h. New programs use <opweave/opweave.h>.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "app/pipeline.h"
#include "engine/writers.h"
#include "render/output/sink.h"

namespace opweave {

struct OutputJob {
  const Drawing& drawing;  // Only its graph, unless the format needs a layout.
  Pipeline& pipeline;
  PixelSize size;
  bool legend = true;
};

struct OutputFormat {
  std::string_view name;  // After -T, and as a file's extension.
  bool needs_layout = true;
  bool is_picture = false;
  void (*write)(const OutputJob& job, const Sink& sink) = nullptr;
};

// Each throws UsageError, listing the formats. A name may have Graphviz's ":renderer" behind it.
const OutputFormat& format_named(std::string_view name);
const OutputFormat& format_of_path(std::string_view path);

}  // namespace opweave
