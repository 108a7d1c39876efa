// What the viewer does only in a page: it asks others to read and to lay out, and keeps its place in a URL.
#include <gmock/gmock.h>

#include <random>

#include "engine/exchange.h"
#include "tests/engine/documents.h"
#include "tests/engine/networks.h"
#include "tests/support/files.h"
#include "viewer/model/restructure.h"

namespace opweave::testing {
namespace {

using ::testing::HasSubstr;

class PageTest : public ::testing::Test {
 protected:
  static void SetUpTestSuite() { setenv("XDG_STATE_HOME", scratch_path("state").c_str(), 1); }

  void serve(std::string_view content) {
    served.input.path = write_scratch("served.json", content);
    Recipe recipe;
    recipe.input.path = "not yet known";
    recipe.is_served = recipe.prefers_overview = true;
    workspace.navigator.resize({800, 600}, 1);
    workspace.start(recipe);
    settle();
  }

  std::shared_ptr<const Reply> answer(const Question& question) {
    const auto reply = std::make_shared<Reply>();
    latest = reply;
    layouts += question.kind == Question::Kind::kLayout ? 1 : 0;
    reply->is_done = answers;
    try {
      reply->bytes = question.kind == Question::Kind::kLayout ? answer_layout_request(question.body, {})
                                                              : pack_source(served, {});
    } catch (const InputError& error) {
      reply->error = error.what();
    }
    return reply;
  }

  void settle() {
    for (int quiet = 0; quiet < 4; quiet = workspace.progress() || workspace.is_restoring() ? 0 : quiet + 1) {
      workspace.poll(++now);
      workspace.navigator.advance(now);
      std::this_thread::yield();
    }
  }

  Recipe served;
  bool answers = true;
  int layouts = 0;
  std::weak_ptr<const Reply> latest;
  double now = 0;
  Workspace workspace{nullptr, [this](const Question& question) { return answer(question); }};
};

TEST_F(PageTest, OnlyALargeLayoutIsAskedForAndItIsTheLocalOne) {
  serve(transformer(120));
  EXPECT_EQ(layouts, 0);
  workspace.toggle_overview();
  settle();
  EXPECT_EQ(layouts, 1);
  EXPECT_EQ(workspace.document()->layout->points, Made(transformer(120)).document.layout->points);
}

TEST_F(PageTest, CancellingWithdrawsTheQuestion) {
  serve(layers());
  answers = false;
  workspace.reload();
  while (latest.expired()) workspace.poll(++now);
  workspace.cancel();
  EXPECT_TRUE(latest.expired());
  EXPECT_FALSE(workspace.progress());
}

TEST_F(PageTest, TheServersErrorIsShown) {
  serve("digraph { a -> }");
  ASSERT_EQ(workspace.notices.size(), 1);
  EXPECT_THAT(workspace.notices[0].text, HasSubstr("served.json:1:"));
}

TEST_F(PageTest, ABookmarkLeadsBackToWhereItWasMade) {
  serve(layers());
  const std::vector<Setting> start = workspace.bookmark();
  hide_matches(workspace, "op:relu");
  settle();
  collapse(workspace, {Item::Kind::kNode, node_named(workspace.document()->graph(), "l2.add")});
  settle();
  workspace.rearrange([](Arrangement& arrangement) { arrangement.options.method = Method::kForce; });
  settle();
  workspace.explorer()->run_search("matmul");
  workspace.explorer()->visit(node_named(workspace.document()->graph(), "l4.mul"));
  settle();
  const std::vector<Setting> mark = workspace.bookmark();
  const std::vector<Point> centres = workspace.document()->layout->centre;

  workspace.restore(start);
  settle();
  EXPECT_EQ(workspace.bookmark(), start);
  // After a reload, the history holds nothing to go back to.
  workspace.reload();
  workspace.restore(mark);
  settle();
  EXPECT_EQ(workspace.bookmark(), mark);
  EXPECT_EQ(workspace.document()->layout->centre, centres);
}

TEST_F(PageTest, NoBookmarkLosesTheGraph) {
  serve(transformer(4));
  const std::array keys{"overview", "collapse", "opened", "closed", "repeat", "stack", "node",    "box",
                        "at",       "pass",     "focus",  "radius", "budget", "style", "color_by"};
  const std::array values{"",     "repeats", "0",       "2",       "-5",       "1_1",
                          "0_-7", "0_999",   "-1_-1_3", "-1_0_-1", "99_99_99", "1e99"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 150; ++trial) {
    std::vector<Setting> mark{trial % 2 == 0 ? Setting{"overview", ""} : Setting{"collapse", "repeats"}};
    for (int i = 0; i <= trial % 3; ++i)
      mark.push_back({keys[random() % keys.size()], values[random() % values.size()]});
    workspace.restore(mark);
    settle();
    ASSERT_GT(workspace.document()->graph().node_count(), 0) << trial;
  }
}

TEST(Exchange, ALayoutRequestKeepsAllThatDotCanSay) {
  Recipe recipe;
  Context context;
  recipe.input.source = source_of_bytes(
      R"(digraph { rankdir=LR; splines=ortho; ordering=out; nodesep=1; subgraph cluster_a { label=A; a; b }
         r [shape=record, label="<p>p|<q>q"]; a -> r:p [label=x, minlen=2]; b -> r:q:s [weight=9];
         r -> a [constraint=false]; r -> c; a -> d; { rank=same; c; d } })",
      "in", recipe, context);
  Making making;
  making.layouter = [](const LayoutInput& input, const LayoutOptions& options) {
    return unpack_layout(answer_layout_request(pack_layout_request(input, options), {}), input);
  };
  const Document there = make_document(recipe, context, making), here = make_document(recipe, context);
  EXPECT_EQ(there.layout->points, here.layout->points);
  EXPECT_EQ(there.layout->label_centre, here.layout->label_centre);
  EXPECT_EQ(there.layout->extent, here.layout->extent);
}

}  // namespace
}  // namespace opweave::testing
