#include "importers/matrix/matrix.h"

#include <algorithm>

#include "importers/plain/plain_graph.h"
#include "importers/text/strings.h"

namespace opweave {
namespace {

constexpr CharSet kValues = kDigit.with(" \t.eE+-DdNnAaIiFf");  // 1D3, NaN, Inf

// Returns false at the end.
bool skip_comments(Scanner& in) {
  while (in.next() == '%' || in.peek() == '#') in.take_line();
  return !in.at_end();
}

NodeId add_vertex(GraphBuilder& builder, const std::string& name) {
  const StringId id = builder.intern(name);
  return builder.add_node({.op = id, .name = id});
}

std::pair<std::int32_t, std::int32_t> read_pair(Scanner& in, bool has_value) {
  const std::int32_t first = in.expect_count("a node's number");
  in.take(kBlank);
  if (!kDigit(in.peek())) in.fail_expected("a second node's number");
  const std::int32_t second = in.expect_count("a node's number");
  const std::string_view value = kBlank(in.peek()) ? in.take(kValues) : "";
  if (has_value && in.at_end() && trim(value).empty()) in.fail_expected("the entry's value");
  if (!in.at_end() && in.peek() != '\n') in.fail_expected("the end of the line");
  return {first, second};
}

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(),
                         [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
  return lower;
}

}  // namespace

bool starts_matrix_market(std::string_view text) {
  static constexpr CharSet kBeforeName("% ");
  Scanner in({"", text}, {});
  if (!in.take(kBeforeName).starts_with('%') || in_lower_case(in.take(kWord)) != "matrixmarket") return false;
  // Some files have lost a percent sign, but a comment may name the format too.
  return text.starts_with("%%") || in_lower_case(in.take_line()).find("coordinate") != std::string::npos;
}

Graph read_matrix_market(const Text& text, const LoadOptions& /*options*/) {
  Scanner in(text, {});
  return in.with_place([&] {
    const std::string header = in_lower_case(in.take_line());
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
    const bool has_values = header.find("pattern") == std::string_view::npos;
    for (std::int32_t i = 0; i < entries; ++i) {
      skip_comments(in);
      const std::size_t start = in.offset();
      const auto [row, column] = read_pair(in, has_values);
      if (row < 1 || row > rows || column < 1 || column > columns)
        in.fail_at(start, "this entry lies outside the matrix");
      if (row != first_column + column) builder.add_edge(row - 1, first_column + column - 1);
    }
    if (skip_comments(in) && kDigit(in.peek())) in.fail("there are more entries than the header says");
    return finish_plain_graph(builder, "matrix-market");
  });
}

}  // namespace opweave
