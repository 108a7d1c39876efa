// Changes to what is shown, in terms of the items on the screen. Each does nothing where it makes no sense.
#pragma once

#include <string>

#include "viewer/model/workspace.h"

namespace opweave {

// Whether `item` is a node that stands for a group and can be expanded.
bool is_collapsed(const Workspace& workspace, Item item);
// The group that `item` is the box of, or lies in; or kNone.
GroupId group_around(const Workspace& workspace, Item item);
// The innermost rolled repeat that `item` is or lies in; or kNone.
std::int32_t repeat_around(const Workspace& workspace, Item item);

void collapse(Workspace& workspace, Item item);
// A collapsed group, or else the repeat that `item` is the box of.
void expand(Workspace& workspace, Item item);
// If the selected node is a closed box that holds a match of the search, opens the way to that match and
// selects it.
void open_to_match(Workspace& workspace);
// Selects a node of the source, after opening the boxes round it.
void open_to(Workspace& workspace, NodeId source);
// Searches for the node at which NaNs begin, by the column `nan_count`, and goes there.
void go_to_first_nan(Workspace& workspace);
// The groups around the selection, outermost first.
std::vector<GroupId> breadcrumb(const Workspace& workspace);
// Closes the open group within `group`, or at the top level for kNone, that holds the selection.
void close_below(Workspace& workspace, GroupId group);
// The node that shows the gradient of the weight that `v` shows, or the other way round; or kNone.
NodeId gradient_partner(const Workspace& workspace, NodeId v);
// 0 expands all groups.
void set_depth(Workspace& workspace, int depth);
void expand_one_level(Workspace& workspace);

void toggle_rolled(Workspace& workspace);
std::int32_t shown_instance(const Workspace& workspace, std::int32_t repeat);
void show_instance(Workspace& workspace, std::int32_t repeat, std::int32_t instance);
// Of the repeat around the selection, or else of the first.
void step_instance(Workspace& workspace, int by);
// The instances in which some op has other attributes than it has in most instances.
std::vector<std::int32_t> unusual_instances(const Exhibit& exhibit, std::int32_t repeat);

// Hiding the same again shows it.
void hide_matches(Workspace& workspace, const std::string& query);
// Shows only what lies within three edges, in place of any earlier focus.
void focus_on(Workspace& workspace, NodeId v);

}  // namespace opweave
