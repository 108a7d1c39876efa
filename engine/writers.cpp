#include "engine/writers.h"

#include <algorithm>
#include <array>

#include "core/graph_json.h"
#include "core/style/numbers.h"
#include "core/style/rich_text.h"
#include "engine/keyed_map.h"
#include "engine/landmarks.h"
#include "engine/node_table.h"
#include "engine/output_set.h"
#include "engine/stored.h"
#include "engine/web_page.h"
#include "render/gl/cards.h"
#include "render/output/graphviz.h"
#include "render/output/gzip.h"
#include "render/output/image_map.h"
#include "render/output/pixel_formats.h"
#include "render/output/plain.h"
#include "render/output/png_stream.h"
#include "render/output/postscript.h"
#include "render/output/vector.h"

namespace opweave {
namespace {

ImageOptions image_options(const WriteJob& job) {
  ImageOptions options;
  options.width = job.picture.size.width;
  options.height = job.picture.size.height;
  options.view = job.camera;
  options.emphasis = job.emphasis;
  options.legend = job.picture.legend;
  options.progress = job.context.on_progress;
  options.device = job.document.arrangement.options.device;
  options.renderer = job.picture.renderer;
  return options;
}

Scene scene_of(const WriteJob& job) {
  return {job.document.graph(), *job.document.styled, *job.document.layout};
}

// `paint` is given the scene and its options. A DOT file's picture holds no words but its own, unless it is a
// view from the viewer. Names of steps show from afar, which only a PNG or such a view is.
template <class Paint>
void with_picture(const WriteJob& job, bool in_pixels, Paint paint) {
  ImageOptions options = image_options(job);
  if (!job.camera && KeyedMap::suits(job.document, job.picture)) {
    const KeyedMap map(job.document, job.context);
    options.key = &map.key();
    return paint(map.scene(), options);
  }
  Scene scene = scene_of(job);
  if (job.camera || (in_pixels && scene.graph.format != "dot")) add_step_landmarks(job.document, scene);
  paint(scene, options);
}

void report(const WriteJob& job, const Image& image) {
  job.context.warn(image.notices);
  job.context.timings.renderer = image.renderer == kCpuRenderer ? "cpu" : "gl";
}

void png(const WriteJob& job, const Sink& sink) {
  with_picture(job, true, [&](const Scene& scene, const ImageOptions& options) {
    report(job, render_png(scene, job.context.fonts, options, sink));
  });
}

template <auto Write, int LongestSide>
void pixels(const WriteJob& job, const Sink& sink) {
  with_picture(job, true, [&](const Scene& scene, ImageOptions options) {
    const Vec size = plan_page(scene, job.context.fonts, options, true).camera.size_px;
    if (const double share = LongestSide / std::max(size.x, size.y); share < 1) {
      const std::string limit = "this format holds at most " + with_commas(LongestSide) + " pixels on a side";
      if (options.width > 0 || options.view) throw UsageError(limit + "; choose a smaller --size, or PNG");
      job.context.warn(limit + ", so the picture was shrunk; PNG holds more");
      options.width = std::max(static_cast<int>(size.x * share), 1);
      options.height = std::max(static_cast<int>(size.y * share), 1);
    }
    const Image image = render_image(scene, job.context.fonts, options);
    report(job, image);
    Write(image, sink);
  });
}

void image_map(const WriteJob& job, const Sink& sink) {
  with_picture(job, true, [&](const Scene& scene, const ImageOptions& options) {
    write_image_map(scene, job.context.fonts, options, sink);
  });
}

template <auto Write>
void vector_picture(const WriteJob& job, const Sink& sink) {
  with_picture(job, false, [&](const Scene& scene, const ImageOptions& options) {
    Write(scene, job.context.fonts, options, sink);
  });
}

void svgz(const WriteJob& job, const Sink& sink) {
  write_gzipped([&](const Sink& svg) { vector_picture<write_svg>(job, svg); }, sink);
}

void json(const WriteJob& job, const Sink& sink) { write_json(scene_of(job), job.context.fonts, sink); }

void dot_text(const WriteJob& job, const Sink& sink) { write_dot(scene_of(job), sink); }

void xdot(const WriteJob& job, const Sink& sink) { write_xdot(scene_of(job), job.context.fonts, sink); }

void canon(const WriteJob& job, const Sink& sink) { write_canon(scene_of(job), sink); }

void opw_file(const WriteJob& job, const Sink& sink) {
  save_document(job.document, {.folded = job.picture.drawn_only},
                job.saved_view ? job.saved_view : job.document.saved_view, job.context.on_warning, sink);
}

template <auto Write>
void plain(const WriteJob& job, const Sink& sink) {
  Write(job.document.graph(), *job.document.styled, *job.document.layout, sink);
}

void graph_json(const WriteJob& job, const Sink& sink) { write_graph_json(job.document.graph(), sink); }

constexpr std::array kWriters{
    Writer{"png", true, true, png, true},
    Writer{"svg", true, true, vector_picture<write_svg>},
    Writer{"pdf", true, true, vector_picture<write_pdf>},
    Writer{"json", true, false, json},
    Writer{"dot", true, false, dot_text},
    Writer{"gv", true, false, dot_text},
    Writer{"opw", true, false, opw_file},
    Writer{"plain", true, false, plain<write_plain>},
    Writer{"graph-json", false, false, graph_json},
    Writer{"jpg", true, true, pixels<write_jpeg, kLongestJpegSide>, true},
    Writer{"gif", true, true, pixels<write_gif, kLongestGifSide>, true},
    Writer{"webp", true, true, pixels<write_webp, kLongestWebpSide>, true},
    Writer{"svgz", true, true, svgz},
    Writer{"ps", true, true, vector_picture<write_ps>},
    Writer{"eps", true, true, vector_picture<write_eps>},
    Writer{"cmapx", true, true, image_map},
    Writer{"xdot", true, false, xdot},
    Writer{"canon", true, false, canon},
    Writer{"plain-ext", true, false, plain<write_plain_ext>},
    Writer{"csv", false, false,
           [](const WriteJob& job, const Sink& sink) { write_csv(*job.document.shown, sink); }},
    Writer{"html", true, false, write_page},
};

// Graphviz's other names for them.
constexpr auto kAliases =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"jpeg", "jpg"},
                                                                  {"jpe", "jpg"},
                                                                  {"htm", "html"},
                                                                  {"ps2", "ps"},
                                                                  {"xdot1.4", "xdot"},
                                                                  {"xdot_json", "json"}});

const Writer* find_writer(std::string_view name) {
  std::string own_name = lowered(name);
  for (const auto& [alias, usual] : kAliases)
    if (own_name == alias) own_name = usual;
  const auto found = std::ranges::find(kWriters, own_name, &Writer::name);
  return found == kWriters.end() ? nullptr : &*found;
}

}  // namespace

std::span<const Writer> all_writers() { return kWriters; }

std::string format_names(std::string_view separator) {
  std::string names;
  for (const Writer& writer : kWriters) names.append(names.empty() ? "" : separator).append(writer.name);
  return names;
}

const Writer& writer_named(std::string_view name) {
  const Writer* writer = find_writer(name.substr(0, name.find(':')));
  if (writer == nullptr) throw UsageError("expected one of " + format_names());
  return *writer;
}

const Writer& writer_for_path(std::string_view path) {
  const Writer* writer = find_writer(path.substr(path.rfind('.') + 1));
  if (writer == nullptr) throw UsageError("the extension must name a format: " + format_names());
  return *writer;
}

void write_file(const WriteJob& job, const Writer& writer, const std::string& path) {
  OutputSet files;
  const Sink file = files.open(path);
  // Every write is a chance to notice that the work was cancelled.
  writer.write(job, [&](std::string_view bytes) {
    job.context.begin("write");
    file(bytes);
  });
  files.commit();
}

}  // namespace opweave
