#include "tests/fuzz/targets.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "core/diff/diff.h"
#include "core/query/query.h"
#include "core/style/layout_input.h"
#include "core/style/sheet.h"
#include "core/views/roll.h"
#include "importers/data/data_file.h"
#include "importers/load.h"
#include "importers/profile/profile.h"
#include "importers/text/strings.h"
#include "render/output/graphviz.h"
#include "render/output/opw.h"
#include "render/output/plain.h"
#include "render/output/sections.h"
#include "render/output/vector.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

constexpr NodeId kMostNodesToStudy = 5000;

struct Monospace final : TextMeasurer {
  double width_em(std::string_view text, const Font& /*font*/) override {
    return 0.6 * static_cast<double>(text.size());
  }
};

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

const Graph& small_graph() {
  static const Graph graph =
      load_bytes("{ lambda ; a:f32[2]. let\n b:f32[2] = mul[k=1] a 2.0:f32[]\n in (b,) }", "fixed");
  return graph;
}

void style(const Graph& graph, const StyleOptions& options = {}) {
  Monospace measurer;
  require(make_layout_input(graph, style_graph(graph, measurer, options)).size.size() == graph.op.size(),
          "a node has no size");
}

void study(const Graph& graph) {
  for (StringId id = 0; id < graph.strings.size(); ++id)
    require(is_utf8(graph.strings[id]), "a string is not UTF-8");
  require(roll_repeats(graph, find_repeats(graph)).graph.node_count() <= graph.node_count(),
          "rolling up added nodes");
  const Diff diff = diff_graphs(graph, small_graph());
  require(merge_graphs(graph, small_graph(), diff).graph.node_count() ==
              graph.node_count() + diff.count(Change::kAdded),
          "the diff lost a node");
}

// A checksum and compression hide an .opw file's columns from a fuzzer, so here its bytes are edits to the
// columns of a valid file.
std::string edited_opw(std::string_view edits) {
  static const std::string original = read_file(source_path("tests/render/fixtures/residual_v1.opw"));
  const SectionReader reader(original, "original", kOpwVersion);
  std::vector<std::pair<std::string_view, std::string>> sections;
  for (const std::string_view name : reader.names())
    reader.read(name, sections.emplace_back(name, "").second);
  constexpr std::size_t kEditBytes = 8;  // Section, kind, place (2), value (4).
  for (; edits.size() >= kEditBytes; edits.remove_prefix(kEditBytes)) {
    const auto byte = [&](int at) { return static_cast<unsigned char>(edits[at]); };
    std::string& content = sections[byte(0) % sections.size()].second;
    const std::size_t place = (byte(2) + 256 * byte(3)) % (content.size() + 1), word = place / 4 * 4;
    const std::string_view value = edits.substr(4, 4);
    if (byte(1) % 4 == 0) content.replace(word, 4, value);
    if (byte(1) % 4 == 1) content.replace(place, 1, value.substr(0, 1));
    if (byte(1) % 4 == 2) content.insert(word, value);
    if (byte(1) % 4 == 3) content.resize(word);
  }
  SectionWriter writer;
  for (const auto& [name, content] : sections) writer.add(name, content);
  std::string bytes;
  writer.finish(kOpwVersion, [&](std::string_view part) { bytes += part; });
  return bytes;
}

void draw(const SavedDrawing& saved) {
  static Fonts fonts;
  Styled styled = style_graph(saved.graph, fonts, {parse_styles(saved.styles), &saved.data});
  styled.size = saved.size;
  const Scene scene(saved.graph, styled, saved.layout);
  const Sink nowhere = [](std::string_view) {};
  write_svg(scene, fonts, {}, nowhere);
  write_json(scene, fonts, nowhere);
  write_plain(saved.graph, styled, saved.layout, nowhere);
}

void place(std::string_view bytes) {
  static const Analyses compiled(load(source_path("tests/importers/fixtures/profiled.hlo")));
  const std::optional<profile::Trace> trace = profile::parse_trace(bytes, "in");
  if (!trace) return;
  const ProfileSummary summary = place_profile(*trace, compiled, 0, {}).summary;
  require(summary.matched_us <= summary.total_us * 1.001, "more time was placed than there is");
}

}  // namespace

void fuzz(std::string_view target, std::string_view bytes) {
  try {
    if (target == "graph" || target == "labels") {
      const Graph graph = load_bytes(bytes, "in");
      if (graph.node_count() <= kMostNodesToStudy) target == "graph" ? study(graph) : style(graph);
    } else if (target == "opw") {
      draw(read_opw(bytes, "in"));
    } else if (target == "columns") {
      draw(read_opw(edited_opw(bytes), "in"));
    } else if (target == "query") {
      NodeFields fields(small_graph());
      require(std::ssize(select_nodes(parse_query(bytes), fields)) == small_graph().node_count(),
              "a selection has the wrong size");
    } else if (target == "style") {
      style(small_graph(), {{{parse_style_sheet(repair_utf8(bytes), "in")}}});
    } else if (target == "trace") {
      place(bytes);
    } else {
      require(target == "data", "there is no such fuzz target");
      const DataTable data = parse_data(bytes, "in", small_graph(), {});
      style(small_graph(), {{}, &data});
    }
  } catch (const InputError&) {
    return;
  }
}

}  // namespace opweave::testing
