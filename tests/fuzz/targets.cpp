#include "tests/fuzz/targets.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "app/data_file.h"
#include "core/diff/diff.h"
#include "core/query/query.h"
#include "core/style/layout_input.h"
#include "core/style/sheet.h"
#include "core/views/roll.h"
#include "importers/load.h"
#include "importers/text/strings.h"
#include "render/output/opw.h"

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

}  // namespace

void fuzz(std::string_view target, std::string_view bytes) {
  try {
    if (target == "graph" || target == "labels") {
      const Graph graph = load_bytes(bytes, "in");
      if (graph.node_count() <= kMostNodesToStudy) target == "graph" ? study(graph) : style(graph);
    } else if (target == "opw") {
      style(read_opw(bytes, "in").graph);
    } else if (target == "query") {
      NodeFields fields(small_graph());
      require(std::ssize(select_nodes(parse_query(bytes), fields)) == small_graph().node_count(),
              "a selection has the wrong size");
    } else if (target == "style") {
      style(small_graph(), {{{parse_style_sheet(repair_utf8(bytes), "in")}}});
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
