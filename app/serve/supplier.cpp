#include "app/serve/supplier.h"

#include <filesystem>

#include "core/error.h"
#include "core/threads.h"
#include "engine/timeline.h"

namespace opweave {

Supplier::Supplier(Recipe recipe)
    : files_(recipe.profile_paths), recipe_(std::move(recipe)), timeline_(recipe_.timeline) {
  recipe_.prefers_timeline = true;
  files_.push_back(recipe_.data_path);
  for (const std::string& path : timeline_.empty() ? std::vector{recipe_.input.path} : timeline_)
    files_.push_back(split_dump_path(path).file);
  for (const StyleSource& style : recipe_.styles.value_or(std::vector<StyleSource>{}))
    files_.push_back(style.name);
  for (const std::string& file : files_) watch_.note(file);
}

void Supplier::look_at_files() {
  if (std::ranges::count_if(files_, [&](const std::string& file) { return watch_.has_changed(file); }) > 0)
    ++version_;
}

std::unique_lock<std::timed_mutex> Supplier::take_turn(const Progress& progress) {
  std::unique_lock lock(turn_, std::defer_lock);
  while (!lock.try_lock_for(std::chrono::milliseconds(100)))
    progress("the server is reading or laying out", 0);
  return lock;
}

Recipe Supplier::recipe_for(const SourceChoice& choice) const {
  const auto input = [&](int step) {
    if (step < kNone || step >= std::ssize(timeline_)) throw InputError("the timeline has no such step");
    return step == kNone ? Input{} : Input{timeline_[step]};
  };
  Recipe recipe = recipe_;
  recipe.profile_run = std::max(choice.run, 0);
  if (choice.step == kNone) return recipe;
  recipe.timeline = timeline_;
  recipe.input = input(choice.step);
  recipe.baseline = input(choice.baseline);
  return recipe;
}

std::string Supplier::source(SourceChoice choice, const Progress& progress) {
  const auto turn = take_turn(progress);
  const int version = version_;
  if (recipe_.input.empty()) throw InputError("this server was started without a file");
  if (latest_.choice == choice && latest_.version == version) return latest_.bytes;
  with_threads(recipe_.threads, [&] {
    // A pipe can be read only once, so that must not be given up halfway.
    for (Input* input : {&recipe_.input, &recipe_.baseline}) {
      std::error_code ignored;
      if (input->source || !(input->path == "-" || std::filesystem::is_fifo(input->path, ignored))) continue;
      Context context;
      input->source = source_of_file(input->path, recipe_, context);
    }
    Recipe recipe = recipe_for(choice);
    for (Input* input : {&recipe.input, &recipe.baseline})
      for (const Input* kept : {&recipe_.input, &recipe_.baseline})
        if (input->path == kept->path) *input = *kept;
    latest_ = {choice, version, pack_source(recipe, progress)};
    timeline_ = recipe.timeline;
  });
  return latest_.bytes;
}

std::string Supplier::layout(std::string_view request, const Progress& progress) {
  const auto turn = take_turn(progress);
  LayoutOptions here = recipe_.arrangement.options;
  here.progress = progress;
  std::string answer;
  with_threads(recipe_.threads, [&] { answer = answer_layout_request(request, here); });
  return answer;
}

}  // namespace opweave
