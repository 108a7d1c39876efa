#include <gmock/gmock.h>
#include <zlib.h>

#include <cstdlib>
#include <sstream>

#include "importers/data/data_file.h"
#include "importers/json/document.h"
#include "render/output/graphviz.h"
#include "render/output/opw.h"
#include "render/output/plain.h"
#include "render/output/png_stream.h"
#include "render/output/vector.h"
#include "render/scene/detail.h"
#include "tests/render/drawn.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view kGreenConv = "[[rule]]\nmatch = 'op:Conv'\nfill = '#12ab34'";
constexpr std::string_view kAwkward =
    "digraph { a [label=\"<x> & \\\"卷积\\\"\", tooltip=\"tip\", URL=\"javascript:alert(1)\"]; \"b\x01\" "
    "[URL=\"b.html\"]; a -> \"b\x01\" }";

template <class Write>
std::string written(Write write) {
  std::string bytes;
  write([&](std::string_view piece) { bytes += piece; });
  return bytes;
}

ImageOptions sized(int width, int height) {
  ImageOptions options;
  options.width = width;
  options.height = height;
  return options;
}

std::size_t count_of(const Image& image, Color color) {
  std::size_t count = 0;
  for (int y = 0; y < image.height; ++y)
    for (int x = 0; x < image.width; ++x) count += image.at(x, y) == color ? 1 : 0;
  return count;
}

TEST(Image, NodesLieWhereTheCameraSaysWithTextAndSoftEdges) {
  const Drawn drawn(kBlock, kGreenConv);
  ImageOptions options;
  options.view = drawn.camera_on("attn_conv", 2, {160, 60});
  options.legend = false;
  const Image image = render_image(drawn.scene, fonts(), options);
  EXPECT_EQ(image.at(5, 30), rgb(0x12ab34));
  const Color text = drawn.styled.node_looks[drawn.styled.bands[0].node_look[drawn.node("attn_conv")]].text;
  const std::size_t ink = count_of(image, text), ground = count_of(image, rgb(0x12ab34));
  EXPECT_GT(ink, 200);
  EXPECT_GT(ground, 7000);
  EXPECT_GT(160 * 60 - ink - ground, 200);
}

TEST(Image, TilesJoinWithoutASeamNearAndFar) {
  for (const int steps : {3, 2000}) {
    const Drawn drawn(unrolled(steps));
    ImageOptions options = sized(700, 500);
    const Image whole = render_image(drawn.scene, fonts(), options);
    options.tile_px = 190;
    const Image tiled = render_image(drawn.scene, fonts(), options);
    ASSERT_EQ(tiled.rgb.size(), 700 * 500 * 3);
    int worst = 0;
    for (std::size_t i = 0; i < whole.rgb.size(); ++i)
      worst = std::max(worst, std::abs(whole.rgb[i] - tiled.rgb[i]));
    EXPECT_LE(worst, 12) << steps << " steps";
    EXPECT_LT(count_of(whole, rgb(0xffffff)), 700 * 500 * 0.99);
  }
}

TEST(Image, TheCpuDrawsWhatOpenGlDoes) {
  const std::string shapes =
      R"(digraph { rankdir=LR; subgraph cluster_a { label=A; style="rounded,filled"; fillcolor="#3060c040"
    a [shape=diamond, style=filled, fillcolor="#ff000080"]; b [penwidth=4, fontsize=40] }
    a -> b [style=dashed, label=x]; a -> c -> b [penwidth=3, color="#00800080"]; c [shape=box, style=rounded] })";
  for (const std::string& content : {shapes, std::string(kBlock), unrolled(2000)}) {
    const Drawn drawn(content);
    ImageOptions options = sized(901, 703);
    options.renderer = RendererChoice::kCpu;
    const Image ours = render_image(drawn.scene, fonts(), options);
    options.renderer = RendererChoice::kOpenGl;
    const Image theirs = render_image(drawn.scene, fonts(), options);
    EXPECT_NE(ours.renderer, theirs.renderer);
    std::size_t far_off = 0;
    for (std::size_t i = 0; i < ours.rgb.size(); ++i) far_off += std::abs(ours.rgb[i] - theirs.rgb[i]) > 8;
    EXPECT_LT(far_off, ours.rgb.size() / 2000) << content.substr(0, 30);
  }
}

TEST(Image, QuadsAndTheBackdropLookAlikeWhereOneTakesOver) {
  const Drawn drawn(unrolled(600));
  const auto darkness = [&](double node_px) {
    ImageOptions options;
    options.view = drawn.camera_on("t300", node_px / (drawn.scene.node_height * kNaturalScale), {500, 500});
    options.legend = false;
    double sum = 0;
    for (const std::uint8_t part : render_image(drawn.scene, fonts(), options).rgb) sum += 255 - part;
    return sum;
  };
  EXPECT_NEAR(darkness(6.99) / darkness(7.01), 1, 0.06);
}

TEST(Image, AnEmptyGraphIsABlankPng) {
  const Drawn drawn("digraph { bgcolor=yellow }");
  const Image image = render_image(drawn.scene, fonts(), sized(300, 2));
  EXPECT_EQ(count_of(image, rgb(0xffff00)), 600);
  EXPECT_EQ(written([&](const Sink& sink) { write_png(image, sink); }).substr(1, 23),
            std::string("PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\x2c\0\0\0\x02", 23));
}

TEST(PngFile, ItsBandsInflateAsOneStreamToThePixels) {
  constexpr int kWidth = 701, kHeight = 600, kRow = 3 * kWidth;
  std::vector<std::uint8_t> rgb;
  std::string rows;
  for (std::uint32_t i = 0; i < kRow * kHeight; ++i) {
    if (i % kRow == 0) rows += '\0';
    rows += static_cast<char>(rgb.emplace_back(i * i >> 14U));
  }
  const std::string png = written([&](const Sink& sink) {
    PngStream stream(kWidth, kHeight, sink);
    stream.add_rows(std::span(rgb).first(250 * kRow));
    stream.add_rows(std::span(rgb).subspan(250 * kRow));
  });
  const auto bytes = reinterpret_cast<const Bytef*>(png.data());
  const auto number_at = [&](std::size_t at) {
    return uLong{bytes[at]} << 24U | bytes[at + 1] << 16U | bytes[at + 2] << 8U | bytes[at + 3];
  };
  std::string packed;
  for (std::size_t at = 8; at < png.size(); at += 12 + number_at(at)) {
    EXPECT_EQ(crc32(0, bytes + at + 4, 4 + number_at(at)), number_at(at + 8 + number_at(at)));
    if (png.substr(at + 4, 4) == "IDAT") packed += png.substr(at + 8, number_at(at));
  }
  std::string unpacked(rows.size(), '?');
  uLongf size = unpacked.size();
  EXPECT_EQ(uncompress(reinterpret_cast<Bytef*>(unpacked.data()), &size,
                       reinterpret_cast<const Bytef*>(packed.data()), packed.size()),
            Z_OK);
  EXPECT_TRUE(unpacked == rows);
}

TEST(Image, DotsSizeAndDpiSetItsSize) {
  const auto width = [](const std::string& attrs) {
    return render_image(Drawn("digraph { " + attrs + " a [shape=box, width=9.78, height=1] }").scene, fonts())
        .width;
  };
  EXPECT_NEAR(width("dpi=50;"), width("") * 50.0 / 96, 1.5);
  EXPECT_NEAR(width("size=\"5,5\";"), 480, 1);
  EXPECT_NEAR(width("size=\"20,20!\";"), 1920, 1);
}

TEST(Svg, HasAViewBoxRealTextTooltipsAndNoScripts) {
  const Drawn drawn(kAwkward);
  const std::string svg = written([&](const Sink& sink) { write_svg(drawn.scene, fonts(), {}, sink); });
  EXPECT_THAT(svg, HasSubstr("viewBox=\"0 0 "));
  EXPECT_THAT(svg, HasSubstr(">&lt;x&gt; &amp; &quot;卷积&quot;</text>"));
  EXPECT_THAT(svg, HasSubstr("class=\"node\"><title>tip</title>"));
  EXPECT_THAT(svg, HasSubstr("xlink:href=\"b.html\""));
  EXPECT_THAT(svg, Not(HasSubstr("javascript")));
  EXPECT_THAT(svg, Not(HasSubstr("\x01")));
}

TEST(Svg, LinksIdsAndTooltipsHaveTheNamesPutIn) {
  const Drawn drawn(R"(graph g { node [URL="\N.html", target="\G", id="n_\N"];
    subgraph cluster_c { href="\G.html"; a } a -- b [URL="\T/\H", tooltip="on \E"];
    "javascript:x" [URL="\N"] })");
  const std::string svg = written([&](const Sink& sink) { write_svg(drawn.scene, fonts(), {}, sink); });
  for (const char* wanted : {R"(<a xlink:href="a.html" target="g">)", R"(<g id="n_b")",
                             R"(href="cluster_c.html")", R"(href="a/b")", "<title>on a--b</title>"})
    EXPECT_THAT(svg, HasSubstr(wanted));
  EXPECT_THAT(svg, Not(HasSubstr("href=\"javascript")));
}

TEST(Svg, AViewHoldsOnlyWhatIsInIt) {
  const Drawn drawn(unrolled(100));
  ImageOptions options;
  options.view = drawn.camera_on("t50", 1, {300, 200});
  const std::string svg = written([&](const Sink& sink) { write_svg(drawn.scene, fonts(), options, sink); });
  EXPECT_THAT(svg, HasSubstr("<title>t50\ntanh\nf32[8]</title>"));
  EXPECT_THAT(svg, Not(HasSubstr("<title>t10\n")));
}

TEST(Pdf, ItsTextCanBeCopiedAndItsBytesDoNotVary) {
  const Drawn drawn(kAwkward);
  const auto pdf = [&] {
    return written([&](const Sink& sink) { write_pdf(drawn.scene, fonts(), {}, sink); });
  };
  EXPECT_THAT(pdf(), Not(HasSubstr("CreationDate")));
  ASSERT_EQ(std::system(("pdftotext '" + write_scratch("a.pdf", pdf()) + "'").c_str()), 0)
      << "install poppler-utils";
  EXPECT_THAT(read_file(scratch_path("a.txt")), HasSubstr("<x> & \"卷积\""));
}

TEST(Pdf, LigaturesAndMissingCharactersAreCopiedAsWritten) {
  const Drawn drawn("digraph { a [label=\"é office \U0010FF00\U0010FF01\", fontname=\"DejaVu Sans\"] }");
  write_scratch("b.pdf", written([&](const Sink& sink) { write_pdf(drawn.scene, fonts(), {}, sink); }));
  ASSERT_EQ(std::system(("pdftotext '" + scratch_path("b.pdf") + "'").c_str()), 0);
  EXPECT_THAT(read_file(scratch_path("b.txt")), HasSubstr("é office \U0010FF00\U0010FF01"));
}

// The page is too long for one stream.
TEST(Pdf, AReaderPaintsTheLastNodeWhereItBelongs) {
  std::string dot = "digraph { node [style=filled, fillcolor=\"#ff000080\", width=12] ";
  for (int i = 0; i < 1500; ++i) dot.append(std::to_string(i)).append(" -> ");
  const Drawn drawn(dot + "last; last [fillcolor=\"#0000ff80\", label=\"\", height=12] }");
  ImageOptions options;
  options.legend = false;
  const std::string path = write_scratch(
      "c.pdf", written([&](const Sink& sink) { write_pdf(drawn.scene, fonts(), options, sink); }));
  ASSERT_EQ(std::system(("pdftoppm -r 20 '" + path + "' >'" + scratch_path("c.ppm") + "' 2>&1").c_str()), 0);
  std::istringstream picture(read_file(scratch_path("c.ppm")));
  std::string magic;
  int width = 0, height = 0, levels = 0;
  picture >> magic >> width >> height >> levels;
  ASSERT_EQ(magic, "P6") << "the reader complains";
  const Camera camera = plan_page(drawn.scene, fonts(), options, false).camera;
  const Vec at =
      camera.to_screen(to_vec(drawn.layout.centre[drawn.node("last")])) * (height / camera.size_px.y);
  picture.ignore(1 + 3 * (std::lround(at.y) * width + std::lround(at.x)));
  for (const int expected : {127, 127, 255}) EXPECT_NEAR(picture.get(), expected, 1);
}

TEST(Json, HasGraphvizsShapeAndResolvedStyles) {
  const Drawn drawn(kBlock, kGreenConv);
  const std::string text = written([&](const Sink& sink) { write_json(drawn.scene, fonts(), sink); });
  Scanner scanner({"out.json", text}, {});
  const json::Document document(scanner);
  const auto objects = document.objects(document.root(), "objects");
  ASSERT_EQ(document.integer(document.root(), "_subgraph_cnt", 0), 2);
  ASSERT_EQ(objects.size(), 2 + 7);
  EXPECT_EQ(json::spell(json::member(objects[0], "nodes")), "[3, 4, 5]");
  const json::Json& conv = objects[2 + drawn.node("attn_conv")];
  EXPECT_EQ(document.string(conv, "name"), "attn_conv");
  EXPECT_EQ(document.string(conv, "fillcolor"), "#12ab34");
  EXPECT_EQ(document.string(conv, "label"), "Conv");
  EXPECT_NEAR(std::stod(std::string(document.string(conv, "pos"))),
              drawn.layout.centre[drawn.node("attn_conv")].x / kPoint, 0.001);
  EXPECT_EQ(document.string(document.objects(conv, "_ldraw_").back(), "text"), "Conv");
  const json::Json& edge = document.objects(document.root(), "edges")[0];
  EXPECT_EQ(document.integer(edge, "head", 0), 2 + drawn.node("attn_conv"));
  EXPECT_TRUE(document.string(edge, "pos").starts_with("e,"));
  EXPECT_EQ(document.string(document.objects(edge, "_hdraw_").back(), "op"), "P");
}

TEST(DotOutput, ReadsBackAsTheSameGraphWithPositions) {
  const Drawn drawn(read_file(source_path("examples/pipeline.dot")));
  const Graph again = parse(written([&](const Sink& sink) { write_dot(drawn.scene, sink); }));
  EXPECT_EQ(edges_of(again), edges_of(drawn.graph));
  EXPECT_EQ(groups_of(again, node_named(again, "head")), "cluster_model");
  EXPECT_EQ(attr_of(again, "batch", "label"), "<x> images|<y> labels");
  EXPECT_THAT(attr_of(again, "loss", "pos"), HasSubstr(","));
}

TEST(Plain, GivesInchesWithYUpAndStopsAtTheArrowhead) {
  const Drawn drawn("digraph { node [shape=box, fixedsize=true, width=1, height=0.4]; a -> \"b c\" }");
  std::istringstream plain(
      written([&](const Sink& sink) { write_plain(drawn.graph, drawn.styled, drawn.layout, sink); }));
  std::string graph, a, b, edge;
  for (std::string* line : {&graph, &a, &b, &edge}) std::getline(plain, *line);
  double a_y = 0, b_y = 0, end_y = 0;
  ASSERT_EQ(std::sscanf(a.c_str(), "node a %*f %lf 1 0.4 a", &a_y), 1) << a;
  ASSERT_EQ(std::sscanf(b.c_str(), "node \"b c\" %*f %lf", &b_y), 1) << b;
  EXPECT_NEAR(a_y - b_y, 0.9, 0.05);
  const std::string points = edge.substr(0, edge.find(" solid"));
  end_y = std::stod(points.substr(points.rfind(' ')));
  EXPECT_NEAR(end_y, b_y + 0.2 + 10.0 / 72, 0.002);
}

std::string saved(const Drawn& drawn, const Layout& layout) {
  const DataTable data = parse_data("name,time\nw,2.5\n", "d.csv", drawn.graph, {});
  return written([&](const Sink& sink) {
    write_opw({drawn.graph,
               drawn.styled.size,
               layout,
               {{"mine.toml", std::string(kGreenConv)}},
               &data,
               SavedView{{10, 20}, 0.5, 1}},
              sink);
  });
}

TEST(Opw, GivesBackAllThatWasSaved) {
  for (const std::string& content :
       {std::string(kBlock), unrolled(300),
        std::string("graph { {rank=same; w; b} b -- w [label=<x>]; w -- b; subgraph cluster_c { c } }")}) {
    const Drawn drawn(content);
    Layout bundled = drawn.layout;
    bundled.bundled = true;
    const std::string bytes = saved(drawn, bundled);
    const SavedDrawing read = read_opw(bytes, "a.opw");
    EXPECT_EQ(as_json(read.graph), as_json(drawn.graph));
    EXPECT_EQ(read.graph.uses, drawn.graph.uses);
    EXPECT_TRUE(read.layout.bundled);
    EXPECT_EQ(read.layout.points, drawn.layout.points);
    EXPECT_EQ(read.data.columns.at(0).number[drawn.node("w")], 2.5);
    EXPECT_EQ(written([&](const Sink& sink) {
                write_opw({read.graph, read.size, read.layout, read.styles, &read.data, read.view}, sink);
              }),
              bytes);
  }
}

TEST(Opw, ACutOffDamagedOrNewerFileIsRefusedByName) {
  const Drawn drawn(kBlock);
  const std::string whole = saved(drawn, drawn.layout);
  const auto error = [](const std::string& bytes) {
    return failure_of<InputError>([&] { read_opw(bytes, "a.opw"); });
  };
  for (std::size_t size = 2; size < whole.size(); ++size) {
    ASSERT_TRUE(is_opw(whole.substr(0, size)));
    ASSERT_THAT(error(whole.substr(0, size)),
                HasSubstr("a.opw: byte " + std::to_string(size) + ": this .opw file is cut off"));
    std::string flipped = whole;
    flipped[size] ^= 0x10;
    ASSERT_THAT(error(flipped), HasSubstr("a.opw: byte ")) << size;
  }
  std::string newer = whole;
  newer[8] = 3;
  EXPECT_THAT(error(newer), HasSubstr("has version 3, newer than the 2"));
}

TEST(Opw, PartsThatDoNotFitAreRefusedThoughTheChecksumHolds) {
  const Drawn drawn(kBlock);
  const auto error = [&](auto spoil) {
    Layout layout = drawn.layout;
    spoil(layout);
    return failure_of<InputError>([&] { read_opw(saved(drawn, layout), "a.opw"); });
  };
  EXPECT_THAT(error([](Layout& layout) { layout.centre.pop_back(); }), HasSubstr("'layout.centre'"));
  EXPECT_THAT(error([](Layout& layout) { layout.step.back() = kControl; }), HasSubstr("'layout.step'"));
  EXPECT_THAT(error([](Layout& layout) { layout.group_boxes[0].group = 99; }),
              HasSubstr("'layout.group_boxes'"));
}

TEST(Opw, TheKeptFileOfVersion1StillOpens) {
  const SavedDrawing read =
      read_opw(read_file(source_path("tests/render/fixtures/residual_v1.opw")), "v1.opw");
  EXPECT_EQ(read.graph.node_count(), 6);
  const NodeId weight = node_named(read.graph, "weight");
  EXPECT_EQ(groups_of(read.graph, weight), "block");
  EXPECT_EQ(read.data.columns.at(0).number[weight], 2.5);
  Styled styled = style_graph(read.graph, fonts(), {parse_styles(read.styles), &read.data});
  styled.size = read.size;
  const Scene scene(read.graph, styled, read.layout);
  EXPECT_GT(count_of(render_image(scene, fonts()), rgb(0x12ab34)), 500);
}

}  // namespace
}  // namespace opweave::testing
