// Everything that a key or a menu can do, as one table, from which the menus and the help follow.
#pragma once

#include <span>

#include "viewer/panels/panels.h"

namespace opweave {

struct ViewerCommand {
  const char* menu;  // Empty: only in the help.
  const char* label;
  const char* keys;        // As the help spells them.
  const char* characters;  // Any of these runs it.
  KeyPress key, other_key;
  bool needs_document;
  void (*run)(const Ui& ui);
  bool (*is_on)(const Ui& ui) = nullptr;
};

std::span<const ViewerCommand> viewer_commands();

// A page has no use for some.
bool is_offered(const Ui& ui, const ViewerCommand& command);

// Runs the commands of this frame's keys.
void take_keys(const Ui& ui);

// Turns a highlight of the selected node on, or off if it is on.
void toggle_highlight(const Ui& ui, Highlight highlight);

}  // namespace opweave
