// From a file to a drawing. The command line, the viewer and any binding all go this way.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/timings.h"
#include "core/graph.h"
#include "core/layout/layout.h"
#include "core/style/styled.h"
#include "importers/load.h"
#include "render/text/fonts.h"

namespace opweave {

struct PipelineOptions {
  LoadOptions load;  // Its `warn` and `progress` serve every step.
  LayoutOptions layout;
};

struct Drawing {
  Graph graph;
  Styled styled;
  Layout layout;
};

class Pipeline {
 public:
  explicit Pipeline(PipelineOptions options) : options_(std::move(options)) {}

  Graph read(const std::string& path);
  Drawing draw(Graph graph);

  void warn(const std::vector<std::string>& messages) const;
  [[nodiscard]] const PipelineOptions& options() const { return options_; }
  Fonts& fonts() { return fonts_; }
  Timings& timings() { return timings_; }

 private:
  PipelineOptions options_;
  Fonts fonts_;
  Timings timings_;
};

}  // namespace opweave
