// Large bodies and equal blocks, which are laid out by themselves, and the sections of a training step.
#include <gtest/gtest.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <random>
#include <set>

#include "core/layout/layout.h"
#include "tests/core/layout/checks.h"
#include "tests/core/layout/samples.h"

namespace opweave::test {
namespace {

LayoutOptions options_of(Choice wrap, Choice fold = Choice::kAuto) {
  LayoutOptions options;
  options.backend = Backend::kCpu;
  options.effort = Effort::kFast;
  options.wrap = wrap;
  options.fold = fold;
  return options;
}

Layout checked(const LayoutInput& input, const LayoutOptions& options) {
  Layout layout = layered_layout(input, options);
  EXPECT_TRUE(is_valid(input, layout));
  return layout;
}

// Builds a graph whose nodes get the current group and phase.
struct Builder {
  LayoutInput input;
  GroupId group = kNone;
  std::uint8_t phase = 0;

  Builder() { input.in_pieces = true; }

  GroupId open(bool is_body = false) {
    input.group_parent.push_back(group);
    input.group_title.push_back({900, 200});
    input.is_body.push_back(is_body);
    return group = static_cast<GroupId>(input.is_body.size()) - 1;
  }
  void close() { group = input.group_parent[group]; }

  NodeId node(const std::vector<NodeId>& operands = {}) {
    const NodeId v = add_node(input);
    input.group.push_back(group);
    input.phase.push_back(phase);
    for (const NodeId operand : operands) input.tail.push_back(operand), input.head.push_back(v);
    return v;
  }

  // Four residual steps with a weight each. One of them takes a mask.
  NodeId block(NodeId x, NodeId mask, std::vector<NodeId>& saved) {
    for (int step = 0; step < 4; ++step) {
      saved.push_back(node({x, node()}));
      x = node({node({step == 1 ? node({saved.back(), mask}) : node({saved.back()})}), x});
    }
    return x;
  }
};

struct Network {
  LayoutInput input;
  std::vector<std::vector<GroupId>> groups_of_block;
};

Network network(int blocks, bool trains) {
  Builder builder;
  Network made;
  const NodeId mask = builder.node();
  NodeId x = builder.node({builder.node(), builder.node()});
  std::vector<NodeId> saved, gradients;
  for (int b = 0; b < blocks; ++b) {
    made.groups_of_block.push_back({builder.open()});
    x = builder.block(x, mask, saved);
    builder.close();
  }
  x = builder.node({x, builder.node()});
  builder.phase = 1;
  if (trains) x = builder.node({x});
  for (int b = blocks - 1; b >= 0 && trains; --b) {
    made.groups_of_block[b].push_back(builder.open());
    for (int step = 0; step < 4; ++step, saved.pop_back()) {
      const NodeId inner = builder.node({builder.node({x}), saved.back()});
      gradients.push_back(builder.node({inner, saved.back()}));
      x = builder.node({inner, x});
    }
    builder.close();
  }
  if (trains) builder.node({x, builder.node()});
  builder.phase = 2;
  for (const NodeId gradient : gradients) builder.node({builder.node({gradient, builder.node()})});
  made.input = std::move(builder.input);
  if (!trains) made.input.phase.clear();
  return made;
}

std::size_t count_looks(const Network& made, const Layout& layout) {
  std::set<std::vector<std::pair<Length, Length>>> looks;
  for (const std::vector<GroupId>& groups : made.groups_of_block) {
    std::vector<std::pair<Length, Length>> places;
    for (std::size_t v = 0; v < layout.centre.size(); ++v)
      if (std::ranges::count(groups, made.input.group[v]) > 0)
        places.emplace_back(layout.centre[v].x, layout.centre[v].y);
    for (auto place = places.rbegin(); place != places.rend(); ++place)
      *place = {place->first - places[0].first, place->second - places[0].second};
    looks.insert(places);
  }
  return looks.size();
}

TEST(Pieces, EqualBlocksLookIdenticalWhateverTheirLabelsAndTheDirection) {
  for (const Direction direction : {Direction::kDown, Direction::kRight, Direction::kUp, Direction::kLeft}) {
    for (const Choice wrap : {Choice::kOff, Choice::kOn}) {
      for (const bool trains : {false, true}) {
        Network made = network(60, trains);
        made.input.direction = direction;
        for (std::size_t v = 0; v < made.input.size.size(); v += 7) made.input.size[v].width += 60;
        const Layout layout = checked(made.input, options_of(wrap));
        EXPECT_EQ(layout.returns.empty(), !trains);
        EXPECT_EQ(count_looks(made, layout), 1U)
            << static_cast<int>(direction) << static_cast<int>(wrap) << trains;
        for (const std::vector<GroupId>& groups : made.groups_of_block)
          EXPECT_EQ(std::ranges::count(layout.group_boxes, groups[0], &GroupBox::group), 1);
      }
    }
  }
}

TEST(Pieces, ACopiedGraphIsTheOneThatWouldHaveBeenMade) {
  for (std::uint32_t seed = 0; seed < 4; ++seed) {
    std::mt19937 random(seed);
    LayoutInput input = network(60, seed % 2 == 0).input;
    for (Size& size : input.size) size.width += static_cast<Length>(random() % 300);
    for (Size& title : input.group_title) title.width += static_cast<Length>(random() % 3000);
    // A few blocks differ from the others in one edge.
    for (std::size_t e = 0; e < input.tail.size(); ++e) {
      input.trunk_class.push_back(random() % 400 == 0);
      input.weight.push_back(1 + (random() % 400 == 0));
      const bool has_label = input.group[input.head[e]] != kNone && input.head[e] == input.tail[e] + 2;
      input.label_size.push_back(has_label ? Size{200 + static_cast<Length>(random() % 200), 150} : Size{});
    }
    const LayoutOptions options = options_of(seed < 2 ? Choice::kOn : Choice::kOff);
    const Layout copied = checked(input, options);
    // Nothing is copied in a graph that could have ports.
    input.tail_port.resize(input.tail.size());
    EXPECT_TRUE(same_geometry(copied, layered_layout(input, options))) << "seed " << seed;
  }
}

TEST(Pieces, TheSmallStepsOfALongRecurrenceAreStampedWithTheirGradients) {
  constexpr int kSteps = 240, kForward = 6, kBackward = 12;
  Builder builder;
  NodeId x = builder.node();
  for (int i = 0; i < kSteps * kForward; ++i) x = builder.node({x});
  builder.phase = 1;
  for (int i = 0; i < kSteps * kBackward; ++i)
    x = i % kBackward == 0 ? builder.node({x, (kSteps - i / kBackward) * kForward - 1}) : builder.node({x});
  LayoutInput& input = builder.input;
  input.block = {kNone};
  for (int i = 0; i < kSteps * kForward; ++i) input.block.push_back(i / kForward);
  for (int i = 0; i < kSteps * kBackward; ++i) input.block.push_back(kSteps + i / kBackward);
  const Layout layout = checked(input, options_of(Choice::kOn));
  EXPECT_EQ(std::ranges::count(layout.report.passes, "stamp", &PassTime::name), 1);
}

TEST(Pieces, EveryPieceOfInkIsDrawnByOneEdge) {
  const LayoutInput input = network(12, true).input;
  const Layout layout = checked(input, options_of(Choice::kOff));
  // The end of a shared step lies on some step that is inked.
  std::vector<Box> inked;
  for (std::size_t i = 1; i < layout.points.size(); ++i)
    if (const Point a = layout.points[i - 1], b = layout.points[i];
        layout.step[i] == kLine || layout.step[i] == kCurve)
      inked.push_back({{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}});
  int shared = 0;
  for (std::size_t i = 0; i < layout.points.size(); ++i) {
    if (layout.step[i] != (kLine | kShared)) continue;
    ++shared;
    const Point p = layout.points[i];
    EXPECT_TRUE(std::ranges::any_of(inked, [&](const Box& box) {
      return box.low.x - 120 <= p.x && p.x <= box.high.x + 120 && box.low.y - 120 <= p.y &&
             p.y <= box.high.y + 120;
    }));
  }
  EXPECT_GT(shared, 0);
}

TEST(Pieces, ATrainingStepReadsForwardBackwardUpdate) {
  const LayoutInput input = network(40, true).input;
  const Layout layout = checked(input, options_of(Choice::kAuto));
  ASSERT_GT(layout.columns.size(), 3U);
  const auto place = [&](std::size_t v) {
    return std::pair{
        std::ranges::count_if(layout.columns,
                              [&](const Box& column) { return column.high.x < layout.centre[v].x; }),
        layout.centre[v].y};
  };
  auto last_of_fold = place(0);
  for (std::size_t v = 0; v < input.phase.size(); ++v) {
    EXPECT_EQ(layout.returns[v], input.phase[v] == 1);
    if (input.phase[v] < 2) last_of_fold = std::max(last_of_fold, place(v));
    EXPECT_TRUE(input.phase[v] < 2 || place(v) > last_of_fold);
  }
}

// A loop of `length` steps over `values` values, beside a short chain in a group of its own.
LayoutInput loop_beside_chain(int length, int values) {
  Builder builder;
  std::vector<NodeId> inputs(values);
  for (NodeId& input : inputs) input = builder.node();
  builder.open(true);
  NodeId x = builder.node();
  for (int i = 0; i < length; ++i) x = i < values ? builder.node({x, inputs[i]}) : builder.node({x});
  builder.close();
  builder.open();
  const NodeId sibling = builder.node({builder.node({inputs[0]})});
  builder.close();
  builder.node({x, sibling});
  builder.input.phase.clear();
  return builder.input;
}

TEST(Pieces, ALargeBodyIsOneWrappedBoxAndStretchesNoSibling) {
  const Layout layout = checked(loop_beside_chain(900, 3), options_of(Choice::kAuto));
  ASSERT_EQ(layout.group_boxes.size(), 2U);
  for (const auto& [group, box] : layout.group_boxes) {
    const Length height = box.high.y - box.low.y;
    EXPECT_TRUE(group == 0 ? height < 4 * (box.high.x - box.low.x) : height < 3 * kInch);
  }
  EXPECT_EQ(std::ranges::count(layout.connectors, 0, &Connector::tag), 0);
}

TEST(Pieces, ManyValuesCrossABorderAsOneCountedBus) {
  LayoutInput input = loop_beside_chain(400, 300);
  const auto buses = [&] {
    std::vector<int> counts;
    for (const Connector& connector : checked(input, options_of(Choice::kAuto)).connectors)
      if (connector.bus_count > 0) counts.push_back(connector.bus_count);
    return counts;
  };
  EXPECT_EQ(buses(), std::vector{300});
  // One of two operands is a tuple.
  input = loop_beside_chain(400, 2);
  input.value_count.resize(input.size.size());
  input.value_count[1] = 250;
  EXPECT_EQ(buses(), std::vector{250});
}

// Bodies within blocks within bodies, with edges from anywhere before, labels, ports and sometimes a cycle.
LayoutInput random_program(std::uint32_t seed) {
  std::mt19937 chance(seed);
  const auto below = [&](std::size_t end) { return static_cast<int>(chance() % end); };
  Builder builder;
  builder.node();
  const auto run = [&](int length, std::uint32_t own_seed) {
    std::mt19937 own(own_seed);
    for (int i = 0; i < length; ++i) {
      const auto count = static_cast<NodeId>(builder.input.size.size());
      std::vector<NodeId> operands{count - 1};
      if (own() % 3 == 0) operands.push_back(std::max(0, count - 1 - static_cast<int>(own() % (i + 1))));
      if (own() % 9 == 0) operands.push_back(own() % 2 == 0 ? 0 : below(count));
      builder.node(operands);
    }
  };
  for (builder.phase = 0; builder.phase < 3; ++builder.phase) {
    const int length = 18 + below(20);
    for (int part = 2 + below(9); part > 0; --part) {
      const int kind = below(4);
      builder.open(kind == 0);
      run(kind == 0 ? 60 + below(40) : length, kind == 0 ? chance() : seed);
      if (kind == 1) builder.open(true), run(62, seed), builder.close();
      builder.close();
      run(below(3), chance());
    }
  }
  LayoutInput& input = builder.input;
  if (seed % 2 == 0) input.phase.clear();
  if (seed % 5 == 0) input.tail[below(input.tail.size())] = below(input.size.size());
  input.direction = static_cast<Direction>(seed / 2 % 4);
  for (Size& size : input.size) size.width += below(100);
  for (std::size_t e = 0; e < input.tail.size() && seed % 3 == 0; ++e) {
    input.label_size.push_back(below(12) == 0 ? Size{500, 200} : Size{});
    input.head_port.push_back({.present = below(30) == 0, .area = {{100, -200}, {100, -200}}});
  }
  return input;
}

TEST(Pieces, RandomProgramsAreValidAndTheSameAtAnyThreadCount) {
  for (std::uint32_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const LayoutInput input = random_program(seed);
    const LayoutOptions options =
        options_of(seed % 4 == 1 ? Choice::kOff : Choice::kOn, seed % 7 == 0 ? Choice::kOn : Choice::kAuto);
    const Layout layout = checked(input, options);
    if (seed % 8 != 0) continue;
    const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
    EXPECT_TRUE(same_geometry(layout, layered_layout(input, options)));
  }
}

TEST(Sections, AForwardPassWithSharedTablesIsNotFoldedButAUNetIs) {
  // Three tables are made at the top, and used in the reverse order further down.
  LayoutInput tables = chain(80);
  for (int k = 0; k < 3; ++k) {
    NodeId table = add_node(tables, {0});
    for (int i = 0; i < 4 * k; ++i) table = add_node(tables, {table});
    tables.tail.push_back(table), tables.head.push_back(75 - 12 * k);
  }
  EXPECT_TRUE(checked(tables, options_of(Choice::kOff)).returns.empty());

  LayoutInput unet = chain(80);
  for (int k = 0; k < 4; ++k) unet.tail.push_back(4 + 9 * k), unet.head.push_back(75 - 9 * k);
  const Layout layout = checked(unet, options_of(Choice::kOff));
  ASSERT_FALSE(layout.returns.empty());
  for (int k = 0; k < 4; ++k) EXPECT_NEAR(layout.centre[4 + 9 * k].y, layout.centre[75 - 9 * k].y, 3 * kInch);
}

TEST(Sections, ARungFromTheTurnToTheTopLeavesTheHalvesSideBySide) {
  LayoutInput input = training_step(60);
  const Length height = checked(input, options_of(Choice::kOff)).extent.height;
  add_node(input, {235, static_cast<NodeId>(input.size.size()) - 1});
  const Layout layout = checked(input, options_of(Choice::kOff));
  ASSERT_EQ(layout.returns[235], 0);
  EXPECT_LT(layout.extent.height, height * 5 / 4);
}

TEST(Wrap, AScopeThatIsEnteredAgainGetsAnotherBox) {
  Builder builder;
  const GroupId first = builder.open();
  builder.close();
  const GroupId second = builder.open();
  NodeId x = builder.node();
  for (int visit = 0; visit < 4; ++visit) {
    builder.group = visit % 2 == 0 ? first : second;
    for (int i = 0; i < 5 + visit; ++i) x = builder.node({x});
  }
  builder.input.phase.clear();
  const Layout layout = checked(builder.input, options_of(Choice::kAuto));
  ASSERT_EQ(layout.columns.size(), 1U);
  EXPECT_EQ(std::ranges::count(layout.group_boxes, first, &GroupBox::group), 2);
}

TEST(Wrap, ColumnsAreEvenAndNarrowDespiteAWideOptimiser) {
  const LayoutInput input = training_step(700, true);
  const Layout layout = checked(input, options_of(Choice::kAuto));
  ASSERT_GT(layout.columns.size(), 5U);
  for (std::size_t c = 0; c + 1 < layout.columns.size(); ++c) {
    EXPECT_GT(layout.columns[c].high.y, layout.extent.height * 7 / 10);
    EXPECT_LT(layout.columns[c].high.x - layout.columns[c].low.x, layout.extent.width / 4);
  }
}

}  // namespace
}  // namespace opweave::test
