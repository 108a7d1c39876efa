// The formats in which a document can be written.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/document.h"
#include "render/scene/detail.h"

namespace opweave {

struct WriteJob {
  const Document& document;  // It must have been drawn, if the format needs a layout.
  Context& context;
  Picture picture;
  // From the viewer.
  std::optional<Camera> camera{};  // A picture shows this view in place of the whole drawing.
  const Emphasis* emphasis = nullptr;
  std::optional<SavedView> saved_view{};
  bool keeps_view = false;  // A page starts as the document is, even if its graph calls for an overview.
};

struct Writer {
  std::string_view name;  // After -T, and as a file's extension.
  bool needs_layout = true;
  bool is_picture = false;
  void (*write)(const WriteJob& job, const Sink& sink) = nullptr;
  bool needs_opengl = false;  // Unless the CPU draws.
};

std::span<const Writer> all_writers();

// Each throws UsageError, listing the formats. A name may have Graphviz's ":renderer" behind it.
const Writer& writer_named(std::string_view name);
const Writer& writer_for_path(std::string_view path);

std::string format_names(std::string_view separator = ", ");

// The file takes its name only once it is complete.
void write_file(const WriteJob& job, const Writer& writer, const std::string& path);

}  // namespace opweave
