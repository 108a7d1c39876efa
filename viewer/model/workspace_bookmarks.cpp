// How a Workspace tells where the user is, and gets there again.
#include "viewer/model/workspace.h"

namespace opweave {

std::vector<Setting> Workspace::bookmark() const {
  if (!document_) return {};
  Bookmark mark;
  mark.look = Look::of(*document_);
  if (!recipe_.timeline.empty()) mark.pass = pass();
  mark.shows_changes = !recipe_.baseline.empty();
  if (!navigator.shows_whole()) mark.camera = SavedView{navigator.goal().centre, navigator.goal().zoom()};
  const Item selected = explorer_->selected();
  mark.node = selected_source();
  if (selected.kind == Item::Kind::kGroupBox)
    mark.box = document_->shown->key_of_group[document_->layout->group_boxes[selected.id].group];
  mark.search = explorer_->search().text;
  return mark.spelled();
}

void Workspace::restore(const std::vector<Setting>& bookmark) {
  attempt([&] { pursuit_ = {Bookmark::read(bookmark)}; });
}

// Each stage may have to wait for a document. One that fails leaves a notice, and the next goes on.
bool Workspace::pursue_bookmark() {
  if (!pursuit_ || !document_ || loading_) return false;
  const Bookmark& mark = pursuit_->mark;
  if (!std::exchange(pursuit_->has_tried_pass, true) && mark.pass &&
      (*mark.pass != pass() || mark.shows_changes == recipe_.baseline.empty())) {
    shows_changes_ = !mark.shows_changes;
    show_pass(*mark.pass, mark.shows_changes);
  }
  if (loading_) return true;
  const auto has_look = [&](const Exhibit& exhibit) {
    return Look::of(exhibit).spelled() == mark.look.spelled();
  };
  if (!std::exchange(pursuit_->has_tried_look, true) && !has_look(*document_)) {
    if (const std::shared_ptr<const Exhibit> known = history_.find(has_look)) {
      return_to(*known);
    } else {
      mark.look.apply(*document_, recipe_);
      rebuild(Redo::kStructure);
      return true;
    }
  }
  if (mark.search != explorer_->search().text) explorer_->run_search(mark.search);
  const std::vector<NodeId>& node_of = document_->shown->node_of;
  const bool has_node = mark.node != kNone && mark.node < std::ssize(node_of) && node_of[mark.node] != kNone;
  explorer_->select(has_node ? Item{Item::Kind::kNode, node_of[mark.node]} : Item{});
  focus_ = has_node ? mark.node : kNone;
  if (mark.box) select_box(*mark.box);
  if (mark.camera)
    navigator.place(mark.camera->centre, mark.camera->zoom);
  else
    navigator.set_world(document_->scene.bounds);
  pursuit_.reset();
  return true;
}

}  // namespace opweave
