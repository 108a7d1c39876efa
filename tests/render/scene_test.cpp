// What a frame shows, and what lies under the pointer. None of this needs OpenGL.
#include <gmock/gmock.h>

#include <random>

#include "render/scene/backdrop.h"
#include "render/scene/frame.h"
#include "tests/render/drawn.h"
#include "viewer/desktop/flight.h"

namespace opweave::testing {
namespace {

const Drawn& large() {
  static const Drawn drawn(unrolled(12'000), "[[rule]]\nmatch = 'name:t6000'\nfill = '#ff0000'");
  return drawn;
}

struct Frame {
  Frame(const Scene& scene, const Camera& camera, const Emphasis* emphasis = nullptr)
      : ground(select_frame(scene, camera, {emphasis, {}}, list)) {}
  [[nodiscard]] std::size_t glyphs() const {
    std::size_t count = 0;
    for (const DrawLayer& layer : list.layers()) count += layer.glyphs.size() / 4;
    return count;
  }
  [[nodiscard]] std::vector<BoxVertex> boxes() const {
    std::vector<BoxVertex> all;
    for (const DrawLayer& layer : list.layers())
      all.insert(all.end(), layer.boxes.begin(), layer.boxes.end());
    return all;
  }

  GlyphAtlas atlas{fonts()};
  DrawList list{atlas};
  Ground ground;
};

TEST(BoxIndex, FindsWhatALinearSearchFinds) {
  std::mt19937 random(7);
  const auto any_box = [&](Length largest) {
    const Point low{static_cast<Length>(random() % 2'000'000) - 1'000'000,
                    static_cast<Length>(random() % 2'000'000)};
    return Box{
        low,
        {low.x + static_cast<Length>(random() % largest), low.y + static_cast<Length>(random() % largest)}};
  };
  std::vector<Box> boxes(5000);
  for (Box& box : boxes) box = any_box(random() % 10 == 0 ? 900'000 : 3000);
  const BoxIndex index(boxes);
  for (int trial = 0; trial < 100; ++trial) {
    const Rect area = to_rect(any_box(300'000));
    std::vector<std::int32_t> expected, found = index.find(area);
    for (std::int32_t id = 0; id < boxes.size(); ++id)
      if (to_rect(boxes[id]).meets(area.grown(1))) expected.push_back(id);
    std::sort(found.begin(), found.end());
    ASSERT_EQ(found, expected) << "trial " << trial;
  }
}

TEST(Detail, GrowsFromTextureToBoxesToLabelsToTypesToAttributes) {
  const Drawn& drawn = large();
  const Camera whole = drawn.camera_on("w", 1).fitted(drawn.scene.bounds, {{0, 0}, {1920, 1080}}, 1);
  EXPECT_EQ(Frame(drawn.scene, whole).ground, Ground::kOverview);
  const Frame far(drawn.scene, drawn.camera_on("t6000", 0.12));
  EXPECT_EQ(far.ground, Ground::kBackdrop);
  EXPECT_EQ(far.glyphs(), 0);

  const Drawn small(kBlock);
  const auto glyphs_at = [&](double zoom) {
    const Frame frame(small.scene, small.camera_on("relu", zoom, {4000, 4000}));
    EXPECT_EQ(frame.ground, Ground::kPlain);
    return frame.glyphs();
  };
  EXPECT_LT(glyphs_at(0.19), glyphs_at(0.6));
  EXPECT_LT(glyphs_at(0.6), glyphs_at(1));
  EXPECT_LT(glyphs_at(1), glyphs_at(2.5));
}

TEST(Detail, NothingPopsAsTheZoomChanges) {
  const Drawn drawn(kBlock);
  const NodeLook& look = drawn.styled.node_looks[drawn.styled.bands[0].node_look[drawn.node("relu")]];
  const auto levels = [&](double zoom) {
    const Camera camera = drawn.camera_on("relu", zoom);
    const Detail detail(drawn.scene, camera);
    return std::vector{detail.types,
                       detail.attrs,
                       detail.text_opacity(14 * kPoint * camera.scale),
                       detail.arrow_opacity(8 * kPoint * camera.scale),
                       detail.fill(look, rgb(0xffffff)).g / 255.0,
                       detail.border(look).color.a / 255.0,
                       detail.line_px(kPoint)};
  };
  for (int step = 0; step < 700; ++step) {
    const double zoom = 0.002 * std::pow(1.01, step);
    ASSERT_THAT(levels(zoom), ::testing::Pointwise(::testing::DoubleNear(0.06), levels(zoom * 1.01)))
        << "zoom " << zoom;
  }
}

TEST(Detail, NoFrameOfAFlightPassesTheCapOrDropsAnything) {
  const Drawn& drawn = large();
  GlyphAtlas atlas(fonts());
  DrawList list(atlas);
  Emphasis everything_found;
  everything_found.found = nodes_of(Selection(drawn.graph.node_count(), 1));
  std::size_t most = 0;
  for (const Camera& camera : flight_path(drawn.scene, {1920, 1080})) {
    select_frame(drawn.scene, camera, {&everything_found, {}}, list);
    ASSERT_EQ(list.dropped(), 0) << "zoom " << camera.zoom();
    most = std::max(most, list.primitives());
  }
  EXPECT_LE(most, kMaxPrimitives);
  EXPECT_GT(most, 1000);
}

TEST(Detail, AMarkedNodeIsADotFromAfar) {
  const Drawn& drawn = large();
  const std::vector<BoxVertex> boxes = Frame(drawn.scene, drawn.camera_on("t6000", 0.01)).boxes();
  ASSERT_EQ(boxes.size(), 4);
  EXPECT_EQ(boxes[0].fill, rgb(0xff0000));
  EXPECT_GE(boxes[0].shape[0], 4);
}

TEST(Detail, AGroupIsNamedFromAfar) {
  std::string dot = "digraph { subgraph cluster_a { label=wide;";
  for (int i = 0; i < 900; ++i) dot += " n" + std::to_string(i) + " -> n" + std::to_string(i + 30) + ";";
  const Drawn drawn(dot + "}}");
  const Frame frame(drawn.scene, drawn.camera_on("n450", 0.1));
  EXPECT_EQ(frame.ground, Ground::kBackdrop);
  EXPECT_EQ(frame.glyphs(), 4);
}

TEST(Detail, TheFarCornerOfAHugeDrawingIsAsSteadyAsItsOrigin) {
  constexpr Length kFar = 2'000'000'000;
  const Drawn near("digraph { a [shape=box] }");
  Layout moved = near.layout;
  moved.centre[0] = {moved.centre[0].x + kFar, moved.centre[0].y + kFar};
  const Scene far(near.graph, near.styled, moved);
  Camera camera = near.camera_on("a", 4);
  camera.centre.x += 0.37;
  const std::vector<BoxVertex> expected = Frame(near.scene, camera).boxes();
  camera.centre = camera.centre + Vec{kFar, kFar};
  const std::vector<BoxVertex> found = Frame(far, camera).boxes();
  ASSERT_EQ(found.size(), expected.size());
  ASSERT_FALSE(found.empty());
  for (std::size_t i = 0; i < found.size(); ++i) EXPECT_NEAR(found[i].x, expected[i].x, 1e-3);
}

TEST(Backdrop, ShowsEachNodeInItsColourAndDimsWhatIsNotLit) {
  const Drawn& drawn = large();
  const Camera camera = drawn.camera_on("t6000", 0.15, {301, 301});
  Backdrop image;
  paint_backdrop(drawn.scene, camera, {{0, 0}, camera.size_px}, nullptr, image);
  EXPECT_EQ(image.pixels[150 * 301 + 150], rgb(0xff0000));
  const Selection nothing(drawn.graph.node_count());
  paint_backdrop(drawn.scene, camera, {{0, 0}, camera.size_px}, &nothing, image);
  EXPECT_GT(image.pixels[150 * 301 + 150].g, 180);
}

TEST(Pick, FindsNodesEdgesConnectorsAndTheInnermostGroup) {
  const Drawn drawn(kBlock);
  const Camera camera = drawn.camera_on("relu", 2);
  const auto at = [&](Vec world) { return drawn.scene.pick(camera, camera.to_screen(world)); };
  for (NodeId v = 0; v < drawn.graph.node_count(); ++v)
    EXPECT_EQ(at(to_vec(drawn.layout.centre[v])), (Item{Item::Kind::kNode, v}));
  const EdgeId last = drawn.graph.edge_count() - 1;
  Path path;
  path.trace(drawn.layout, last, {});
  EXPECT_EQ(at(path.pieces[path.pieces.size() / 2].at(0.5)), (Item{Item::Kind::kEdge, last}));
  EXPECT_EQ(at(to_vec(drawn.layout.group_boxes.at(1).box.low) + Vec{20, 20}),
            (Item{Item::Kind::kGroupBox, 1}));
  EXPECT_EQ(at({-5000, -5000}), Item{});

  const Camera close = large().camera_on("w", 1);
  EXPECT_EQ(large().scene.pick(close, close.to_screen(to_rect(large().layout.connectors.at(3).box).centre())),
            (Item{Item::Kind::kConnector, 3}));
}

TEST(Fonts, CharactersThatAFontLacksComeFromAnother) {
  const ShapedText shaped = fonts().shape("a卷积", {});
  ASSERT_EQ(shaped.glyphs.size(), 3);
  EXPECT_NE(shaped.glyphs[1].index, 0);
  EXPECT_NE(shaped.glyphs[1].face, shaped.glyphs[0].face);
  EXPECT_NEAR(shaped.width_em, 2.56, 0.1);
  EXPECT_GT(fonts().rasterise(shaped.glyphs[1].face, shaped.glyphs[1].index, 20, 0).width, 14);
}

}  // namespace
}  // namespace opweave::testing
