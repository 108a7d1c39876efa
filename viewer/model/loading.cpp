#include "viewer/model/loading.h"

#include "engine/exchange.h"

namespace opweave {
namespace {

struct Unanswered : std::exception {};

// A smaller layout is over before an answer could arrive.
bool is_worth_asking(const LayoutInput& input, const LayoutOptions& options) {
  constexpr std::size_t kLayered = 3000, kOther = 300;
  return input.size.size() + input.tail.size() >= (options.method == Method::kLayered ? kLayered : kOther);
}

}  // namespace

Loading::Loading(Recipe recipe, Redo redo, std::shared_ptr<const Exhibit> last, Remote remote,
                 std::function<void()> wake)
    : recipe_(std::move(recipe)),
      redo_(redo),
      last_(std::move(last)),
      remote_(std::move(remote)),
      wake_(std::move(wake)) {
  // Work that holds a page up waits until a frame has said that it is under way.
  constexpr NodeId kMostWithoutNotice = 20'000;
  const bool is_long =
      redo == Redo::kFile ? !recipe_.is_served : last_->whole->graph().node_count() > kMostWithoutNotice;
  if (remote_ && is_long)
    polls_to_wait_ = 2;
  else
    attempt();
}

void Loading::attempt() {
  known_.replies_used = 0;
  task_ = std::make_unique<Task<std::shared_ptr<const Exhibit>>>(
      [this](const Progress& progress) {
        Making making{.redo = redo_, .watch = [this](const auto&... what) { board_.post(what...); }};
        if (remote_) {
          making.read = std::bind_front(&Loading::read, this);
          making.layouter = std::bind_front(&Loading::lay_out_somewhere, this);
        }
        return make_exhibit(recipe_, last_.get(), making, progress);
      },
      wake_);
}

const Reply& Loading::reply_to(Question::Kind kind, const std::function<std::string()>& body) {
  if (known_.replies_used == known_.replies.size()) {
    known_.unasked = {kind, body()};
    throw Unanswered();
  }
  const Reply& reply = *known_.replies[known_.replies_used++];
  if (!reply.error.empty()) throw InputError(reply.error);
  return reply;
}

std::shared_ptr<const Source> Loading::read(Recipe& recipe, Context& context, bool expects_layout) {
  if (!known_.source) {
    Context reading{context.on_progress,
                    [&](const std::string& message) { known_.warnings.push_back(message); }};
    if (recipe.is_served) {
      const Reply& reply =
          reply_to(Question::Kind::kSource, [&] { return SourceChoice::of(recipe).query(); });
      known_.source = unpack_source(reply.bytes, recipe, reading);
      known_.replies.clear();
      known_.replies_used = 0;
      // Rules that were edited in the page stay until their files change.
      const auto& styles = known_.source->served->styles;
      if (!last_ || !last_->source->served || last_->source->served->styles != styles) recipe.styles = styles;
    } else {
      known_.source = read_source(recipe, reading, expects_layout);
    }
    known_.recipe_as_read = recipe;
  }
  recipe = known_.recipe_as_read;
  context.warn(known_.warnings);
  return known_.source;
}

Layout Loading::lay_out_somewhere(const LayoutInput& input, const LayoutOptions& options) {
  if (!is_worth_asking(input, options)) return lay_out(input, options);
  const Reply& reply = reply_to(Question::Kind::kLayout, [&] { return pack_layout_request(input, options); });
  return reply.bytes.empty() ? lay_out(input, options) : unpack_layout(reply.bytes, input);
}

bool Loading::poll() {
  if (polls_to_wait_ > 0 && --polls_to_wait_ == 0) attempt();
  if (awaited_ && awaited_->is_done) {
    known_.replies.push_back(std::move(awaited_));
    attempt();
  }
  if (!task_ || !task_->done()) return false;
  if (!known_.unasked) return true;
  task_.reset();
  awaited_ = remote_(*known_.unasked);
  known_.unasked.reset();
  return false;
}

void Loading::cancel() {
  awaited_.reset();
  polls_to_wait_ = 0;
  if (task_) task_->cancel();
}

TaskProgress Loading::progress() const {
  if (awaited_) return awaited_->progress;
  return task_ ? task_->progress() : TaskProgress{redo_ == Redo::kFile ? "read" : "structure"};
}

}  // namespace opweave
