#include "app/outputs.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/error.h"
#include "core/graph_json.h"
#include "render/output/plain.h"
#include "render/output/png.h"

namespace opweave {
namespace {

void png(const OutputJob& job, const Sink& sink) {
  ImageOptions options;
  options.width = job.size.width;
  options.height = job.size.height;
  options.progress = job.pipeline.options().load.progress;
  const Scene scene(job.drawing.graph, job.drawing.styled, job.drawing.layout);
  const Image image = render_image(scene, job.pipeline.fonts(), options);
  job.pipeline.warn(image.notices);
  write_png(image, sink);
}

void plain(const OutputJob& job, const Sink& sink) {
  write_plain(job.drawing.graph, job.drawing.styled, job.drawing.layout, sink);
}

void graph_json(const OutputJob& job, const Sink& sink) { write_graph_json(job.drawing.graph, sink); }

constexpr std::array kFormats{
    OutputFormat{"png", true, true, png},
    OutputFormat{"plain", true, false, plain},
    OutputFormat{"graph-json", false, false, graph_json},
};

const OutputFormat* find_format(std::string name) {
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const auto* found = std::ranges::find(kFormats, name, &OutputFormat::name);
  return found == kFormats.end() ? nullptr : found;
}

}  // namespace

std::string format_names() {
  std::string names;
  for (const OutputFormat& format : kFormats) names.append(names.empty() ? "" : ", ").append(format.name);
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
