#include "app/outputs.h"

#include <array>
#include <utility>

namespace opweave {
namespace {

void write_as(const Writer& writer, const OutputJob& job, const Sink& sink) {
  const Drawing& drawing = job.drawing;
  Document document;
  document.shown = document.whole =
      show_whole(std::make_shared<const Analyses>(borrowed(drawing.graph)), borrowed(drawing.data));
  document.source = std::make_shared<const Source>(Source{document.whole});
  document.arrangement.options = job.pipeline.options().layout;
  document.styles = drawing.styles;
  document.styled = borrowed(drawing.styled);
  document.layout = borrowed(drawing.layout);
  document.saved_view = drawing.saved_view;
  writer.write({document, job.pipeline.context(), {job.size, job.legend}}, sink);
}

// OutputFormat::write is a plain function, so each writer needs one of its own.
constexpr std::size_t kMostWriters = 24;

template <std::size_t... Index>
std::array<OutputFormat, kMostWriters> make_formats(std::index_sequence<Index...> /*indices*/) {
  std::array<OutputFormat, kMostWriters> formats{
      OutputFormat{{}, true, false, [](const OutputJob& job, const Sink& sink) {
                     write_as(all_writers()[Index], job, sink);
                   }}...};
  for (std::size_t i = 0; const Writer& writer : all_writers()) {
    OutputFormat& format = formats.at(i++);
    format = {writer.name, writer.needs_layout, writer.is_picture, format.write};
  }
  return formats;
}

const OutputFormat& format_of(const Writer& writer) {
  static const auto formats = make_formats(std::make_index_sequence<kMostWriters>());
  return formats[&writer - all_writers().data()];
}

}  // namespace

const OutputFormat& format_named(std::string_view name) { return format_of(writer_named(name)); }

const OutputFormat& format_of_path(std::string_view path) { return format_of(writer_for_path(path)); }

}  // namespace opweave
