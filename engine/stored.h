// A document as an .opw file, and the source that such a file gives back.
#pragma once

#include "engine/document.h"

namespace opweave {

// Whether a view has removed nodes. Those stay out of an .opw file.
bool removes_nodes(const Document& document);

struct LeftOut {
  bool folded = false;  // What is collapsed or rolled up. If the file holds such nodes, `warn` is told so.
  bool weights = false;
};

// Requires a document that has been drawn.
void save_document(const Document& document, LeftOut left_out, const std::optional<SavedView>& view,
                   const Warn& warn, const Sink& sink);

// Throws InputError, naming `file`, if the options that it stores cannot be read.
std::shared_ptr<const Source> source_of_saved(SavedDrawing saved, const std::string& file);

}  // namespace opweave
