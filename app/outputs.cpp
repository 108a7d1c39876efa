#include "app/outputs.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/error.h"
#include "core/graph_json.h"
#include "render/output/graphviz.h"
#include "render/output/plain.h"
#include "render/output/png.h"
#include "render/output/vector.h"

namespace opweave {
namespace {

ImageOptions image_options(const OutputJob& job) {
  ImageOptions options;
  options.width = job.size.width;
  options.height = job.size.height;
  options.legend = job.legend;
  options.progress = job.pipeline.options().load.progress;
  return options;
}

Scene scene_of(const OutputJob& job) { return {job.drawing.graph, job.drawing.styled, job.drawing.layout}; }

void png(const OutputJob& job, const Sink& sink) {
  const Image image = render_image(scene_of(job), job.pipeline.fonts(), image_options(job));
  job.pipeline.warn(image.notices);
  write_png(image, sink);
}

void svg(const OutputJob& job, const Sink& sink) {
  write_svg(scene_of(job), job.pipeline.fonts(), image_options(job), sink);
}

void pdf(const OutputJob& job, const Sink& sink) {
  write_pdf(scene_of(job), job.pipeline.fonts(), image_options(job), sink);
}

void json(const OutputJob& job, const Sink& sink) { write_json(scene_of(job), job.pipeline.fonts(), sink); }

void dot_text(const OutputJob& job, const Sink& sink) { write_dot(scene_of(job), sink); }

void opw(const OutputJob& job, const Sink& sink) {
  const Drawing& drawing = job.drawing;
  write_opw(
      {drawing.graph, drawing.styled.size, drawing.layout, drawing.styles, &drawing.data, drawing.saved_view},
      sink);
}

void plain(const OutputJob& job, const Sink& sink) {
  write_plain(job.drawing.graph, job.drawing.styled, job.drawing.layout, sink);
}

void graph_json(const OutputJob& job, const Sink& sink) { write_graph_json(job.drawing.graph, sink); }

constexpr std::array kFormats{
    OutputFormat{"png", true, true, png},
    OutputFormat{"svg", true, true, svg},
    OutputFormat{"pdf", true, true, pdf},
    OutputFormat{"json", true, false, json},
    OutputFormat{"dot", true, false, dot_text},
    OutputFormat{"gv", true, false, dot_text},
    OutputFormat{"opw", true, false, opw},
    OutputFormat{"plain", true, false, plain},
    OutputFormat{"graph-json", false, false, graph_json},
};

const OutputFormat* find_format(std::string name) {
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const auto* found = std::ranges::find(kFormats, name, &OutputFormat::name);
  return found == kFormats.end() ? nullptr : found;
}

}  // namespace

std::string format_names(std::string_view separator) {
  std::string names;
  for (const OutputFormat& format : kFormats)
    names.append(names.empty() ? "" : separator).append(format.name);
  return names;
}

const OutputFormat& format_named(std::string_view name) {
  const OutputFormat* format = find_format(std::string(name.substr(0, name.find(':'))));
  if (format == nullptr) throw UsageError("expected one of " + format_names());
  return *format;
}

const OutputFormat& format_of_path(std::string_view path) {
  const OutputFormat* format = find_format(std::string(path.substr(path.rfind('.') + 1)));
  if (format == nullptr) throw UsageError("the extension must name a format: " + format_names());
  return *format;
}

}  // namespace opweave
