// An exhibit in the making. A page has no threads, so it asks others for the long steps and comes back to
// them.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "render/task.h"
#include "viewer/model/exhibit.h"

namespace opweave {

// See engine/exchange.h.
struct Question {
  enum class Kind : std::uint8_t { kSource, kLayout };
  Kind kind = Kind::kSource;
  std::string body;
};

struct Reply {
  TaskProgress progress;
  bool is_done = false;
  std::string bytes, error;  // If a layout has neither, nobody could be asked.
};

// Fills the reply in over time, between two polls. Letting go of it withdraws the question.
using Remote = std::function<std::shared_ptr<const Reply>(const Question&)>;

class Loading {
 public:
  // `last` may be null. With an empty `remote`, all is done on a thread, which calls `wake` at its end.
  Loading(Recipe recipe, Redo redo, std::shared_ptr<const Exhibit> last, Remote remote,
          std::function<void()> wake);
  Loading(const Loading&) = delete;
  Loading& operator=(const Loading&) = delete;

  // Moves the work on. Returns whether it has ended.
  bool poll();
  // After that, once. Throws what the work threw.
  std::shared_ptr<const Exhibit> take() { return task_->take(); }
  void cancel();
  // Whether destroying it would have to wait for a thread.
  [[nodiscard]] bool is_running() const { return task_ && !task_->done(); }
  [[nodiscard]] TaskProgress progress() const;
  [[nodiscard]] std::shared_ptr<const Sketch> sketch() const { return board_.latest(); }

 private:
  // What the attempts so far have found out.
  struct Known {
    std::optional<Question> unasked;
    std::vector<std::shared_ptr<const Reply>> replies;
    std::size_t replies_used = 0;

    std::shared_ptr<const Source> source;
    Recipe recipe_as_read;
    std::vector<std::string> warnings;
  };

  void attempt();
  std::shared_ptr<const Source> read(Recipe& recipe, Context& context, bool expects_layout);
  Layout lay_out_somewhere(const LayoutInput& input, const LayoutOptions& options);
  // The reply to the attempt's next question. If there is none yet, it asks, and ends the attempt.
  const Reply& reply_to(Question::Kind kind, const std::function<std::string()>& body);

  Recipe recipe_;
  Redo redo_;
  std::shared_ptr<const Exhibit> last_;
  Remote remote_;
  std::function<void()> wake_;
  SketchBoard board_;
  Known known_;
  int polls_to_wait_ = 0;
  std::shared_ptr<const Reply> awaited_;
  std::unique_ptr<Task<std::shared_ptr<const Exhibit>>> task_;
};

}  // namespace opweave
