#include "importers/matrix/matrix.h"

#include <algorithm>

#include "core/graph_builder.h"
#include "importers/text/strings.h"

namespace opweave {
namespace {

constexpr CharSet kNumbers = kDigit.with(" \t.eE+-"), kValues = kNumbers.with("DdNnAaIiFf");  // 1D3, NaN, Inf

// Returns false at the end.
bool skip_comments(Scanner& in) {
  while (in.next() == '%' || in.peek() == '#') in.take_line();
  return !in.at_end();
}

NodeId add_vertex(GraphBuilder& builder, const std::string& name) {
  const StringId id = builder.intern(name);
  return builder.add_node({.op = id, .name = id});
}

std::pair<std::int32_t, std::int32_t> read_pair(Scanner& in, bool has_value = false) {
  const std::int32_t first = in.expect_count("a node's number");
  in.take(kBlank);
  if (!kDigit(in.peek())) in.fail_expected("a second node's number");
  const std::int32_t second = in.expect_count("a node's number");
  const std::string_view value = kBlank(in.peek()) ? in.take(kValues) : "";
  if (has_value && in.at_end() && trim(value).empty()) in.fail_expected("the entry's value");
  if (!in.at_end() && in.peek() != '\n') in.fail_expected("the end of the line");
  return {first, second};
}

Graph finish(GraphBuilder& builder, std::string_view format) {
  Graph& graph = builder.graph();
  graph.format = format;
  graph.ops_top_level = graph.ops_total = graph.node_count();
  return std::move(builder).finish();
}

}  // namespace

bool starts_matrix_market(std::string_view text) { return text.starts_with("%%MatrixMarket"); }

Graph read_matrix_market(const Text& text, const LoadOptions& /*options*/) {
  Scanner in(text, {});
  return in.with_place([&] {
    const std::string_view header = in.take_line();
    if (header.find("coordinate") == std::string_view::npos)
      in.fail_at(text.start, "only the coordinate format is a graph; save the matrix as sparse");
    skip_comments(in);
    const std::int32_t rows = in.expect_count("the number of rows"),
                       columns = in.expect_count("the number of columns");
    const std::int32_t entries = in.expect_count("the number of entries");
    const std::int32_t first_column = rows == columns ? 0 : rows;
    check_node_count(std::int64_t{first_column} + columns);
    check_edge_count(entries);
    GraphBuilder builder;
    builder.graph().directed = header.find("general") != std::string_view::npos;
    for (std::int32_t i = 1; i <= first_column + columns; ++i)
      add_vertex(builder, i <= rows ? std::to_string(i) : "c" + std::to_string(i - rows));
    for (std::int32_t i = 0; i < entries; ++i) {
      skip_comments(in);
      const std::size_t start = in.offset();
      const auto [row, column] = read_pair(in, header.find("pattern") == std::string_view::npos);
      if (row < 1 || row > rows || column < 1 || column > columns)
        in.fail_at(start, "this entry lies outside the matrix");
      if (row != first_column + column) builder.add_edge(row - 1, first_column + column - 1);
    }
    if (skip_comments(in) && kDigit(in.peek())) in.fail("there are more entries than the header says");
    return finish(builder, "matrix-market");
  });
}

bool starts_edge_list(std::string_view text) {
  Scanner in({"", text}, {});
  if (!skip_comments(in) || in.take(kDigit).empty() || in.take(kBlank).empty() || in.take(kDigit).empty())
    return false;
  return std::ranges::all_of(in.take_line(), kNumbers);
}

Graph read_edge_list(const Text& text, const LoadOptions& /*options*/) {
  Scanner in(text, {});
  return in.with_place([&] {
    GraphBuilder builder;
    // Only the nodes' names are interned, so each one's id follows its node's.
    const auto node_of = [&](std::int32_t number) {
      const StringId name = builder.intern(std::to_string(number));
      if (name > builder.graph().node_count()) builder.add_node({.op = name, .name = name});
      return static_cast<NodeId>(name - 1);
    };
    while (skip_comments(in)) {
      const auto [tail, head] = read_pair(in);
      const NodeId from = node_of(tail);
      builder.add_edge(from, node_of(head));
    }
    return finish(builder, "edge-list");
  });
}

}  // namespace opweave
