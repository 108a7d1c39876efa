#include <gmock/gmock.h>

#include "core/dot/as_written.h"
#include "core/style/edge_ends.h"
#include "core/style/shapes.h"
#include "engine/style_files.h"
#include "importers/data/data_file.h"
#include "tests/render/drawn.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Looks {
  explicit Looks(std::string_view content, std::string_view rules = "", std::string_view csv = "")
      : graph(parse(content)),
        data(csv.empty() ? DataTable{} : parse_data(csv, "d.csv", graph, {})),
        styled(styled_with(graph, rules, &data)) {}

  [[nodiscard]] const NodeLook& node(std::string_view name, double zoom = 1) const {
    return styled.node_looks[styled.band_at(zoom).node_look[node_named(graph, name)]];
  }
  [[nodiscard]] const EdgeLook& edge_into(std::string_view name) const {
    return styled.edge_looks[styled.bands[0].edge_look[graph.first_operand[node_named(graph, name)]]];
  }
  [[nodiscard]] const Label& label(std::string_view name, double zoom = 1) const {
    return styled.labels[styled.band_at(zoom).node_label[node_named(graph, name)]];
  }
  [[nodiscard]] std::vector<std::string> texts(const Label& of) const {
    std::vector<std::string> runs;
    for (const TextRun& run : of.runs) runs.emplace_back(styled.strings[run.text]);
    return runs;
  }
  [[nodiscard]] Size size(std::string_view name) const { return styled.size[node_named(graph, name)]; }

  Graph graph;
  DataTable data;
  Styled styled;
};

TEST(Rules, ApplyInOrderAndOnlyToTheirMatches) {
  const Looks looks(kBlock,
                    "[[rule]]\nmatch = 'op:Conv*'\nfill = 'red'\ndash = 'dashed'\n[[rule]]\nmatch = "
                    "'op:Conv'\nfill = '#12ab34'\n");
  EXPECT_EQ(looks.node("attn_conv").fill, rgb(0x12ab34));
  EXPECT_EQ(looks.node("attn_conv").dash, Dash::kDashed);
  EXPECT_EQ(looks.node("up").fill, rgb(0xff0000));
  EXPECT_EQ(looks.node("relu"), Looks(kBlock).node("relu"));
}

TEST(Rules, TheDefaultColoursByClassAndExplainsOnlyWhatOccurs) {
  const Looks looks(kBlock);
  EXPECT_EQ(looks.node("attn_conv").fill, looks.node("up").fill);
  EXPECT_NE(looks.node("relu").fill, looks.node("up").fill);
  std::vector<std::string> legend;
  for (const LegendEntry& entry : looks.styled.legend) legend.push_back(entry.text);
  EXPECT_THAT(legend, ElementsAre("matmul, convolution", "activation", "elementwise", "input", "parameter",
                                  "output"));
}

TEST(Rules, TextStandsOutFromItsFill) {
  EXPECT_FALSE(is_dark(Looks(kBlock, "[[rule]]\nfill = 'navy'").node("relu").text));
  EXPECT_TRUE(
      is_dark(Looks(kBlock, "theme = {background = 'black', text = 'white'}\n[[rule]]\nfill = 'yellow'")
                  .node("relu")
                  .text));
}

TEST(Rules, TemplatesWrapAndShorten) {
  const Looks looks(kBlock,
                    "[[rule]]\nlabel = \"{op} {{{stride|name}}}\\n{time} ms\"\nlimit = 7\n[[rule]]\nmatch = "
                    "'op:Relu'\nwrap = 6",
                    "name,time\nup,40\n");
  EXPECT_THAT(looks.texts(looks.label("up")), ElementsAre("Con…ose {1}", "40 ms"));
  EXPECT_THAT(looks.texts(looks.label("relu")), ElementsAre("Relu", "{relu}", " ms"));
}

TEST(Rules, AValueIsNeverMarkup) {
  const Looks looks(R"(digraph { "<b>&amp;" })", "[[rule]]\nlabel = '<<i>{name}</i>>'");
  EXPECT_THAT(looks.texts(looks.label("<b>&amp;")), ElementsAre("<b>&amp;"));
}

TEST(Rules, HoldWithinTheirZoomRangeAndLeaveRoomForEach) {
  const Looks looks(kBlock,
                    "[[rule]]\nmin_zoom = 2\nfill = 'red'\nlabel = '{op} of type {type} named {name}'");
  EXPECT_NE(looks.node("relu", 1.9).fill, rgb(0xff0000));
  EXPECT_EQ(looks.node("relu", 2).fill, rgb(0xff0000));
  EXPECT_GT(looks.size("relu").width, looks.label("relu", 2).size.width);
}

TEST(Rules, StyleTheEdgesThatLeaveAMatchAndHideThoseOfAHiddenNode) {
  const Looks looks(kBlock,
                    "[[rule]]\nmatch = 'op:Conv'\nedge_color = 'blue'\nedge_width = 3\nedge_label = "
                    "'{type}'\n[[rule]]\nmatch = 'name:up'\nvisible = false");
  EXPECT_EQ(looks.edge_into("relu").color, rgb(0x0000ff));
  EXPECT_FLOAT_EQ(looks.edge_into("relu").width, 3 * kPoint);
  EXPECT_THAT(
      looks.texts(
          looks.styled.labels[looks.styled.bands[0]
                                  .edge_label[looks.graph.first_operand[node_named(looks.graph, "relu")]]]),
      ElementsAre("f32[8,256]"));
  EXPECT_FALSE(looks.node("up").visible);
  EXPECT_FALSE(looks.edge_into("up").visible);
  EXPECT_TRUE(looks.edge_into("y").visible);
}

TEST(Rules, ScalesMapAColumnGetALegendAndMarkTheirPeaks) {
  const Looks looks(kBlock,
                    "[[rule]]\nfill_by = 'time'\nedge_width_by = 'time'\npalette = ['white', "
                    "'black']\nwidths = [1, 5]\nlog = true",
                    "name,time\nrelu,1\nup,100\nsum,10000\n");
  EXPECT_EQ(looks.node("relu").fill, rgb(0xffffff));
  EXPECT_NEAR(looks.node("up").fill.r, 127, 3);
  EXPECT_EQ(looks.node("sum").fill, rgb(0x000000));
  EXPECT_EQ(looks.node("x").fill, Looks(kBlock).node("x").fill);
  EXPECT_FLOAT_EQ(looks.edge_into("y").width, 5 * kPoint);
  EXPECT_THAT(looks.styled.marked, ::testing::Contains(node_named(looks.graph, "sum")));
  EXPECT_THAT(looks.styled.marked, ::testing::Not(::testing::Contains(node_named(looks.graph, "relu"))));
  const LegendEntry& scale = looks.styled.legend.back();
  EXPECT_EQ(scale.text + scale.low + ".." + scale.high, "time (log)1..10k");
}

TEST(Rules, ErrorsGiveThePlaceAndTheNearestKey) {
  const auto error = [](const char* rules) {
    return failure_of<InputError>([&] { const Looks looks(kBlock, rules); });
  };
  EXPECT_EQ(error("[[rule]]\nmatch = 'op:Conv'\nfil = 'red'"),
            "rules.toml:3:1: unknown key 'fil'; did you mean 'fill'?");
  EXPECT_THAT(error("[[rule]]\nshape = 'elipse'"),
              HasSubstr("rules.toml:2:9: unknown shape 'elipse'; did you mean 'ellipse'?"));
  EXPECT_THAT(error("[[rule]]\nfill = 'reddish'"), HasSubstr("rules.toml:2:8: 'reddish' is not a colour"));
  EXPECT_THAT(error("[[rule]]\nmatch = 'a and'"), HasSubstr("rules.toml:2:9: column 6 of the query"));
  EXPECT_THAT(error("[rule]\nfill = 'red'"), HasSubstr("double brackets"));
  EXPECT_THAT(error("[[rule]]\nfill_by = 'element'"),
              HasSubstr("rules.toml:1: no node has a field 'element'; the nearest is 'elements'"));
  EXPECT_THAT(error("version = 2"), HasSubstr("version 1 only"));
}

TEST(Rules, EveryBuiltInStyleApplies) {
  for (const BuiltInStyle& style : built_in_styles())
    EXPECT_EQ(Looks(kBlock, style.text).styled.size.size(), 7) << style.name;
  EXPECT_TRUE(is_dark(Looks(kBlock, find_built_in_style("dark")->text).node("relu").fill));
}

TEST(Rules, TheKeptFileOfVersion1StillReadsAlsoAsWindowsSavesIt) {
  std::string utf16 = "\xff\xfe";
  for (const char c : read_file(source_path("tests/render/fixtures/style_v1.toml")))
    utf16.append(c == '\n' ? std::string("\r\0", 2) : "").append({c, '\0'});
  const Looks looks(kBlock, read_style_source(write_scratch("style.toml", utf16)).text);
  EXPECT_EQ(looks.node("attn_conv").fill, rgb(0x12ab34));
  EXPECT_EQ(looks.styled.shapes[looks.node("attn_conv").shape].figure, Figure::kEllipse);
  EXPECT_EQ(looks.styled.theme.background, rgb(0xfffff0));
}

TEST(Dot, SizesFollowGraphviz) {
  const Looks looks(
      "digraph { a; b [shape=box, fixedsize=true, width=1, height=0.4, label=\"a label that is too long\"]; "
      "c [shape=point]; d [shape=doublecircle] }");
  EXPECT_EQ(looks.size("a"), (Size{750, 500}));
  EXPECT_EQ(looks.size("b"), (Size{1000, 400}));
  EXPECT_LE(looks.label("b").size.width, 1000);
  EXPECT_EQ(looks.size("c"), (Size{50, 50}));
  EXPECT_EQ(looks.size("d"), (Size{611, 611}));
}

TEST(Dot, ColoursStylesAndArrows) {
  const Looks looks(
      R"(digraph { a [style="filled,dashed", color="0.0 1.0 1.0"]; b [style=filled, fillcolor="#00ff0080:blue", fontcolor=Gray50];
    a -> b [dir=both, arrowhead=odot, arrowtail=crow, style=bold]; c [style=invis] })");
  EXPECT_EQ(looks.node("a").fill, rgb(0xff0000));
  EXPECT_EQ(looks.node("a").dash, Dash::kDashed);
  EXPECT_EQ(looks.node("b").fill, (Color{0, 128, 128, 192}));
  EXPECT_EQ(looks.node("b").text, rgb(0x7f7f7f));
  EXPECT_FALSE(looks.node("c").visible);
  EXPECT_EQ(looks.edge_into("b").head.parts[0], (Arrow{ArrowShape::kDot, true}));
  EXPECT_EQ(looks.edge_into("b").tail.parts[0].shape, ArrowShape::kCrow);
  EXPECT_FLOAT_EQ(looks.edge_into("b").width, 2 * kPoint);
  EXPECT_EQ(Looks("graph { a -- b }").edge_into("b").head.count, 0);
}

TEST(Dot, ArrowheadsStackAndHalve) {
  const Arrows arrows = parse_arrows("lteeoldiamondnone");
  EXPECT_EQ(arrows.count, 2);
  EXPECT_EQ(arrows.parts[0], (Arrow{ArrowShape::kTee, false, true, false}));
  EXPECT_EQ(arrows.parts[1], (Arrow{ArrowShape::kDiamond, true, true, false}));
  EXPECT_EQ(parse_arrows("open"), parse_arrows("vee"));
  EXPECT_EQ(parse_arrows("nonsense"), parse_arrows("normal"));
}

TEST(Dot, WhatCannotBeDrawnAsWrittenIsReported) {
  EXPECT_THAT(Looks("digraph { a [shape=blob]; b [color=3]; c [image=\"x.png\"] }").styled.warnings,
              ElementsAre(HasSubstr("shape 'blob'"), HasSubstr("color '3'"),
                          HasSubstr("image 'x.png' is not loaded")));
}

TEST(Dot, LabelsAtEndsAndBesideNodesLieClearOfThemWithinTheDrawing) {
  const Drawn drawn("digraph { a [xlabel=outside]; a -> b [headlabel=head, taillabel=tail] }");
  ASSERT_EQ(drawn.styled.side_labels.size(), 3);
  for (const Vec centre : drawn.scene.side_label_centres) {
    EXPECT_TRUE(drawn.scene.bounds.contains(centre));
    EXPECT_TRUE(drawn.scene.node_index.find({centre, centre}).empty());
  }
  EXPECT_GT(drawn.scene.side_label_centres[1].y, drawn.scene.side_label_centres[2].y);
}

Layout laid_out(const Looks& looks) {
  return lay_out_as_written(looks.graph, make_layout_input(looks.graph, looks.styled),
                            [](const LayoutInput& input) { return layered_layout(input); });
}

TEST(Dot, ACompoundEdgeRunsFromClusterToCluster) {
  const Layout layout =
      laid_out(Looks("digraph { compound=true; subgraph cluster_a { a } subgraph cluster_b { b } a -> b "
                     "[ltail=cluster_a, lhead=cluster_b] }"));
  EXPECT_NEAR(layout.points.front().y, layout.group_boxes.at(0).box.high.y, 2);
  EXPECT_NEAR(layout.points.back().y, layout.group_boxes.at(1).box.low.y, 2);
}

TEST(Dot, RatioStretchesTheGaps) {
  for (const double ratio : {0.4, 2.0}) {
    const Layout layout = laid_out(Looks("digraph { ratio=" + std::to_string(ratio) + "; a -> {b c} }"));
    EXPECT_NEAR(1.0 * layout.extent.height / layout.extent.width, ratio, 0.1 * ratio);
  }
}

TEST(Dot, EscapesAndEntities) {
  const Looks looks(R"(digraph G { a [label="\N of \G\lx &lt; y & &Omega;\r"] })");
  EXPECT_THAT(looks.texts(looks.label("a")), ElementsAre("a of G", "x < y & Ω"));
  EXPECT_EQ(looks.label("a").runs[0].align, Align::kLeft);
  EXPECT_EQ(looks.label("a").runs[1].align, Align::kRight);
}

TEST(Dot, RecordFieldsAndTableCellsArePorts) {
  const Looks looks(R"(digraph { r [shape=record, label="<l> left|{top|<b> bottom}"];
    t [shape=plain, label=<<table><tr><td colspan="2" bgcolor="red">wide</td></tr><tr><td>p</td><td port="Q"><b>q</b></td></tr></table>>];
    r:b -> t:Q:e })");
  EXPECT_THAT(looks.texts(looks.label("r")), ElementsAre("left", "top", "bottom"));
  EXPECT_THAT(looks.texts(looks.label("t")), ElementsAre("wide", "p", "q"));
  const std::vector<Panel>& panels = looks.label("t").panels;
  ASSERT_EQ(panels.size(), 4);
  EXPECT_EQ(panels[1].fill, rgb(0xff0000));
  EXPECT_EQ(panels[1].box.high.x, panels[3].box.high.x);
  const LayoutInput input = make_layout_input(looks.graph, looks.styled);
  EXPECT_EQ(input.tail_port.at(0).area, looks.label("r").fields.at(1).box);
  EXPECT_EQ(input.head_port.at(0).area.low.x, panels[3].box.high.x);
}

TEST(Dot, ARecordsFieldsMayHoldMarkup) {
  const Looks looks(
      R"(digraph { r [shape=record, label=<{<b>Class</b>|x: a \| b<br align="left"/>|f()}>] })");
  const Label& label = looks.label("r");
  EXPECT_THAT(looks.texts(label), ElementsAre("Class", "x: a | b", "f()"));
  EXPECT_TRUE(looks.styled.fonts[label.runs[0].font].bold);
  EXPECT_EQ(label.dividers.size(), 2);
}

TEST(Dot, TablesHaveRulesSidesAndHiddenCells) {
  const Looks looks(R"(digraph { t [label=<<table border="0"><tr><td>a</td></tr><hr/>
    <tr><td border="1" sides="b">b</td></tr><tr><td style="invis">c</td></tr></table>>] })");
  const Label& label = looks.label("t");
  EXPECT_THAT(looks.texts(label), ElementsAre("a", "b"));
  ASSERT_EQ(label.dividers.size(), 1);
  EXPECT_GT(label.dividers[0].low.y, label.runs[0].at.y);
  EXPECT_LT(label.dividers[0].high.y, label.runs[1].at.y);
  EXPECT_EQ(std::ranges::count_if(label.panels, [](const Panel& panel) { return panel.border_width > 0; }),
            1);
  EXPECT_GT(label.panels.back().box.low.y, label.runs[1].at.y);
}

TEST(Dot, TextIsUnderlinedRaisedAndLowered) {
  const Looks looks("digraph { a [label=<<u>x</u><sup>2</sup><sub>i</sub>>] }");
  const Label& label = looks.label("a");
  EXPECT_LT(label.runs.at(1).at.y, label.runs[0].at.y);
  EXPECT_GT(label.runs.at(2).at.y, label.runs[0].at.y);
  ASSERT_EQ(label.dividers.size(), 1);
  EXPECT_GT(label.dividers[0].low.y, label.runs[0].at.y);
  EXPECT_NEAR(label.dividers[0].high.x, label.runs[1].at.x, 1);
}

TEST(Dot, AnEdgeToAFieldBehindOthersKeepsOffTheirText) {
  const Looks looks(R"(digraph { r [shape=record, label="a|{top|<inner> in|<last> last}|b"];
    s -> r:inner; s -> r:last; s -> round:se })");
  const std::vector<Port> ports = make_layout_input(looks.graph, looks.styled).head_port;
  const Box inner = looks.label("r").fields.at(0).box, last = looks.label("r").fields.at(1).box;
  EXPECT_LT(ports.at(0).area.high.x, inner.low.x + (inner.high.x - inner.low.x) / 4);
  EXPECT_EQ(ports.at(1).area.low.y, last.high.y);
  const Size round = looks.styled.size.back();
  EXPECT_NEAR(
      std::hypot(2.0 * ports.at(2).area.low.x / round.width, 2.0 * ports.at(2).area.low.y / round.height), 1,
      0.01);
}

TEST(Dot, EdgesEndOnAPolygonsSides) {
  const Drawn drawn("digraph { t [shape=triangle, width=2, height=2]; a -> t; b -> t; c -> t }");
  Layout layout = drawn.layout;
  end_edges_on_polygons(drawn.graph, drawn.styled, layout);
  EXPECT_NE(layout.points, drawn.layout.points);
  for (EdgeId e = 0; e < 3; ++e) {
    const Point end = layout.points[layout.first_point[e + 1] - 1], centre = layout.centre[0];
    EXPECT_NEAR(2 * std::abs(end.x - centre.x), end.y - (centre.y - kInch), 3) << e;
  }
}

TEST(Dot, ANumberIsAnEntryOfTheColourScheme) {
  const Looks looks(R"(digraph { a [style=filled, colorscheme=Blues3, fillcolor=3, color="/blues3/1"] })");
  const NodeLook& look = looks.styled.node_looks[looks.styled.bands[0].node_look[0]];
  EXPECT_EQ(look.fill, rgb(0x3182bd));
  EXPECT_EQ(look.border, rgb(0xdeebf7));
  EXPECT_THAT(looks.styled.warnings, ElementsAre());
  EXPECT_EQ(parse_color("/blues3/4"), std::nullopt);
}

TEST(Dot, AnUnbalancedRecordIsDrawnAsTextWithAWarning) {
  const Looks looks(R"(digraph { r [shape=record, label="{a|b"] })");
  EXPECT_THAT(looks.texts(looks.label("r")), ElementsAre("{a|b"));
  EXPECT_THAT(looks.styled.warnings, ElementsAre(HasSubstr("unbalanced")));
}

TEST(Dot, AttributesReachTheLayout) {
  const Looks looks(
      "digraph { rankdir=LR; nodesep=1; splines=ortho; {rank=same; b; c} a -> b [weight=5, minlen=2]; a -> c "
      "[constraint=false, label=x] }");
  const LayoutInput input = make_layout_input(looks.graph, looks.styled);
  EXPECT_EQ(input.direction, Direction::kRight);
  EXPECT_EQ(input.node_gap, kInch);
  EXPECT_EQ(input.edge_shape, EdgeShape::kOrthogonal);
  EXPECT_EQ(input.rank_sets.at(0).nodes.size(), 2);
  EXPECT_THAT(input.weight, ElementsAre(5, 1));
  EXPECT_THAT(input.min_length, ElementsAre(2, 1));
  EXPECT_THAT(input.constraint, ElementsAre(1, 0));
  EXPECT_GT(input.label_size.at(1).width, 0);
}

}  // namespace
}  // namespace opweave::testing
