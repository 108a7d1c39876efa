// Drives the real window with real pointer and key events, and looks at the screen.
#include <gmock/gmock.h>

#include <chrono>
#include <filesystem>

#include "tests/engine/documents.h"
#include "tests/render/drawn.h"
#include "tests/support/files.h"
#include "tests/viewer/desktop.h"
#include "viewer/desktop/viewer.h"

namespace opweave::testing {
namespace {

using ::testing::HasSubstr;

constexpr Color kGreen = rgb(0x12ab34);

const Desktop& desktop() {
  static const Desktop shared;
  return shared;
}

class WindowTest : public ::testing::Test {
 protected:
  void start(std::string_view content) {
    desktop();
    std::filesystem::remove_all(scratch_path("state"));
    setenv("XDG_STATE_HOME", scratch_path("state").c_str(), 1);
    Recipe recipe;
    recipe.picture.size = {1280, 800};
    if (!content.empty()) recipe.input.path = write_scratch("graph.json", content);
    recipe.styles =
        std::vector{StyleSource{"rules", "[[rule]]\nmatch = 'op:Conv or name:t40'\nfill = '#12ab34'\n"}};
    viewer.emplace(recipe);
    act("mousemove 3 400");
  }
  void TearDown() override { unsetenv("OPWEAVE_SCALE"); }

  // Until the window has nothing left to do. A busy machine only makes this take longer.
  void settle() {
    const auto give_up = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    for (int quiet = 0; quiet < 3 && open;) {
      if (std::chrono::steady_clock::now() > give_up)
        throw std::runtime_error("the window never came to rest");
      const std::int64_t before = viewer->frames_drawn();
      open = viewer->step(0.02);
      quiet = viewer->at_rest() && viewer->frames_drawn() == before ? quiet + 1 : 0;
    }
  }
  void act(const std::string& arguments) {
    Desktop::act(arguments);
    settle();
  }
  static std::string move_to(Vec at) {
    return "mousemove " + std::to_string(std::lround(at.x)) + " " + std::to_string(std::lround(at.y));
  }
  Workspace& workspace() { return viewer->workspace(); }
  const Exhibit& document() { return *workspace().document(); }
  const Camera& camera() { return workspace().navigator.camera(); }
  NodeId node(std::string_view name) { return node_named(document().graph(), name); }
  Rect on_screen(std::string_view name) {
    const Rect rect = camera().to_screen(document().scene.node_rect(node(name)));
    return {rect.low + viewer->map_px().low, rect.high + viewer->map_px().low};
  }
  int green_pixels() { return desktop().count(kGreen, viewer->map_px()); }

  std::optional<Viewer> viewer;
  bool open = true;
};

TEST_F(WindowTest, OpensZoomsAtThePointerPansAndFits) {
  start(kBlock);
  const int at_first = green_pixels();
  EXPECT_GT(at_first, 500);
  const Camera whole = camera();
  const Vec conv = on_screen("attn_conv").centre();
  act(move_to(conv) + " click --repeat 2 --delay 1 4");
  EXPECT_NEAR(camera().scale / whole.scale, 1.25 * 1.25, 1e-6);
  EXPECT_LT(length(on_screen("attn_conv").centre() - conv), 1);
  act("mousedown 1 " + move_to(conv + Vec{100, 60}) + " mouseup 1 mousemove 3 400");
  EXPECT_LT(length(on_screen("attn_conv").centre() - conv - Vec{100, 60}), 1.5);
  EXPECT_EQ(workspace().explorer()->selected(), Item{});
  EXPECT_GT(green_pixels(), 2 * at_first);
  act("key f");
  EXPECT_EQ(camera(), whole);
}

TEST_F(WindowTest, AClickSelectsAndAKeyHighlights) {
  start(kBlock);
  const Color highlight = document().styled->theme.highlight;
  EXPECT_EQ(desktop().count(highlight, viewer->map_px()), 0);
  act(move_to(on_screen("up").centre()) + " click 1 mousemove 3 400");
  EXPECT_EQ(workspace().explorer()->selected_node(), node("up"));
  EXPECT_GT(desktop().count(highlight, on_screen("up").grown(8)), 100);
  act("key d");
  EXPECT_EQ(workspace().explorer()->lit_nodes().size(), 3);
  EXPECT_EQ(green_pixels(), 0);
  act("key Escape keydown shift " + move_to(on_screen("w").centre()) + " click 1 keyup shift");
  EXPECT_EQ(workspace().explorer()->highlight(), Highlight::kPaths);
  EXPECT_GT(green_pixels(), 500);
}

TEST_F(WindowTest, SearchesAsYouTypeFliesToTheResultAndMarksTheMinimap) {
  start(unrolled(300));
  act("key slash type name:t4");
  EXPECT_EQ(workspace().explorer()->search().results.size(), 1);
  act("type '?'");
  EXPECT_EQ(workspace().explorer()->search().results.size(), 10);
  act("key Return");
  EXPECT_EQ(workspace().explorer()->selected_node(), node("t40"));
  EXPECT_LT(length(on_screen("t40").centre() - viewer->map_px().centre()), 1);
  EXPECT_GT(desktop().count(document().styled->theme.highlight, viewer->minimap_px()), 20);
  act("key n");
  EXPECT_EQ(workspace().explorer()->selected_node(), node("t41"));
  act("key alt+Left");
  EXPECT_LT(length(on_screen("t40").centre() - viewer->map_px().centre()), 1);
  const double x = camera().centre.x;
  act(move_to(viewer->minimap_px().high - Vec{5, 20}) + " click 1");
  EXPECT_GT(camera().centre.x, x + document().scene.bounds.width() / 2);
}

TEST_F(WindowTest, PlotsTheMemoryAndAClickOnTheCurveSelectsItsOp) {
  start(layers());
  constexpr Color kCurve = rgb(0xf57c33);
  const Rect side{{viewer->map_px().high.x, 0}, {1280, 800}};
  EXPECT_EQ(desktop().count(kCurve, side), 0);
  act("key shift+m");
  EXPECT_GT(desktop().count(kCurve, side), 10'000);
  act(move_to({side.centre().x, viewer->map_px().low.y + 120}) + " click 1");
  EXPECT_NEAR(workspace().explorer()->selected_node(), document().graph().node_count() / 2.0, 2);
}

TEST_F(WindowTest, ExportsTheViewAndAsksBeforeReplacingAFile) {
  start(kBlock);
  const std::string path = write_scratch("view.svg", "old");
  act("key ctrl+e key ctrl+a type --delay 1 " + path);
  act("key Return");
  EXPECT_EQ(read_file(path), "old");
  act("key Return");
  EXPECT_THAT(read_file(path), HasSubstr("#12ab34"));
  act("key ctrl+e key ctrl+a type --delay 1 " + scratch_path("view.png"));
  act("key Return");
  const std::string png = read_file(scratch_path("view.png"));
  ASSERT_GT(png.size(), 1000);
  EXPECT_EQ(static_cast<unsigned char>(png[18]) * 256 + static_cast<unsigned char>(png[19]),
            viewer->map_px().width());
}

TEST_F(WindowTest, OpensByDialogAndByDropAndShowsAnErrorOverTheOpenGraph) {
  start("");
  act("key ctrl+o key ctrl+a type --delay 1 " + write_scratch("block.json", kBlock));
  act("key Return");
  ASSERT_TRUE(workspace().document());
  const auto drop = [&](std::string_view name, std::string_view content) {
    desktop().drop(write_scratch(name, content), [&] { viewer->step(0.01); });
    settle();
  };
  drop("broken.dot", "digraph { a -> ");
  EXPECT_THAT(workspace().notices.at(0).text, HasSubstr("broken.dot:1:"));
  EXPECT_GT(green_pixels(), 500);
  drop("other.dot", "digraph { \"卷积\" -> b }");
  EXPECT_EQ(document().graph().node_count(), 2);
}

TEST_F(WindowTest, AnIdleWindowDrawsNothing) {
  start(kBlock);
  act("key slash");
  const std::int64_t before = viewer->frames_drawn();
  for (int i = 0; i < 10; ++i) viewer->step(0.05);
  EXPECT_EQ(viewer->frames_drawn(), before);
}

TEST_F(WindowTest, TheThemeAndTheHelpAnswerTheirKeys) {
  start(kBlock);
  const Vec corner = viewer->map_px().low + Vec{5, 5};
  EXPECT_EQ(desktop().pixel(corner), rgb(0xffffff));
  act("key question");
  EXPECT_NE(desktop().pixel(corner), rgb(0xffffff));
  act("key Escape key t");
  EXPECT_EQ(desktop().pixel(corner), rgb(0x14181f));
  act("key ctrl+q");
  EXPECT_FALSE(open);
}

TEST_F(WindowTest, RulesApplyAsTheyAreTypedAndAreNotLostOnQuitting) {
  start(kBlock);
  act("key s");
  act("mousemove 1100 500 click 1 key ctrl+End type --delay 1 'border = \"red\"'");
  EXPECT_EQ(document().styled->node_looks[document().styled->bands[0].node_look[node("attn_conv")]].border,
            rgb(0xff0000));
  act("key ctrl+q");
  EXPECT_TRUE(open);
}

TEST_F(WindowTest, ADoubleClickExpandsACollapsedGroup) {
  start(kBlock);
  act("key shift+c");
  ASSERT_EQ(document().graph().node_count(), 5);
  EXPECT_EQ(green_pixels(), 0);
  act(move_to(on_screen("encoder").centre()) + " click --repeat 2 --delay 1 1");
  EXPECT_EQ(document().graph().node_count(), 6);
}

TEST_F(WindowTest, BackAndTheOverviewsKeyReturnToADrawingOfAnotherSize) {
  start(unrolled(300));
  const NodeId whole = document().whole->graph().node_count(), first = document().graph().node_count();
  act("key 0");
  const NodeId second = document().graph().node_count();
  ASSERT_EQ(std::max(first, second), whole);
  ASSERT_LT(std::min(first, second), 60);
  act("key alt+Left");
  EXPECT_EQ(document().graph().node_count(), first);
  act("key 0");
  EXPECT_EQ(document().graph().node_count(), second);
  act("key 0");
  EXPECT_EQ(document().graph().node_count(), first);
}

TEST_F(WindowTest, ANodeOfAForceLayoutCanBeDragged) {
  start(kBlock);
  act("key 8");
  const Vec conv = on_screen("attn_conv").centre(), other = on_screen("y").centre();
  act(move_to(conv) + " click 1 " + move_to(conv + Vec{12, 0}));
  act("mousedown 1 " + move_to(conv + Vec{72, 30}) + " mouseup 1");
  EXPECT_LT(length(on_screen("attn_conv").centre() - conv - Vec{60, 30}), 2);
  EXPECT_LT(length(on_screen("y").centre() - other), 1);
  EXPECT_TRUE(document().arrangement.pinned.contains(node("attn_conv")));
}

TEST_F(WindowTest, AllIsLargerOnAHiDpiScreen) {
  start("digraph { Conv }");
  const double toolbar = viewer->map_px().low.y, width = on_screen("Conv").width();
  setenv("OPWEAVE_SCALE", "2", 1);
  act("mousemove 4 400");
  EXPECT_NEAR(viewer->map_px().low.y, 2 * toolbar, 3);
  EXPECT_NEAR(on_screen("Conv").width(), 2 * width, 1);
  act(move_to(on_screen("Conv").centre()) + " click 1");
  EXPECT_EQ(workspace().explorer()->selected_node(), 0);
}

TEST(NoDisplay, IsAnErrorThatSuggestsRendering) {
  desktop();
  const std::string display = std::getenv("DISPLAY");
  unsetenv("DISPLAY");
  EXPECT_THAT(failure_of<MachineError>([] { const Viewer viewer(Recipe{}); }), HasSubstr("--render"));
  setenv("DISPLAY", display.c_str(), 1);
}

}  // namespace
}  // namespace opweave::testing
