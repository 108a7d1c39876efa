#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <utility>

#include "importers/plain/plain.h"
#include "importers/plain/plain_graph.h"
#include "importers/plain/rows.h"
#include "importers/text/strings.h"

namespace opweave {
namespace {

using Cells = std::vector<std::string_view>;
using Row = std::vector<std::string>;

// So many rows decide what a file is, and so many of them may be titles.
constexpr std::size_t kSampledRows = 200, kMostTitles = 20, kSampledBytes = 1 << 20;

constexpr std::size_t kLongestSmallNumber = 6;

bool is_whole(std::string_view cell) { return !cell.empty() && std::ranges::all_of(cell, std::cref(kDigit)); }

bool is_number(std::string_view cell) {
  static constexpr CharSet kInNumber = kDigit.with(".,eEdD+-");
  if (cell.empty() || kLetter(cell[0]))
    return cell == "nan" || cell == "NaN" || cell == "inf" || cell == "Inf";
  return std::ranges::any_of(cell, std::cref(kDigit)) && std::ranges::all_of(cell, std::cref(kInNumber));
}

struct Plan {
  char separator = Rows::kBlanks;
  std::size_t skipped_rows = 0;  // Titles and the header.
  Row header{};                  // Empty if there is none.
  std::size_t source = 0, target = 1;
  bool has_numbers = false;  // All nodes are numbers.
  std::string doubt{};       // About the first row.
};

// Rows up to the first that cannot be split.
std::vector<Row> sample(const Text& text, char separator) {
  std::vector<Row> rows;
  try {
    for (Rows in({text.name, text.bytes.substr(0, text.start + kSampledBytes), text.start}, separator);
         rows.size() < kSampledRows && in.next();)
      rows.emplace_back(in.cells().begin(), in.cells().end());
  } catch (const InputError&) {
    return rows;
  }
  return rows;
}

// "Source ID" and "source_node" give "source".
std::string column_word(std::string_view name) {
  std::string word;
  for (const char c : name)
    if (kWord(c) && c != '_') word += static_cast<char>(kDigit(c) ? c : c | 0x20);
  for (const std::string_view suffix : {"id", "name", "node", "vertex"})
    if (word.size() > suffix.size() && word.ends_with(suffix)) word.resize(word.size() - suffix.size());
  return word;
}

std::optional<Plan> plan_by_header(const std::vector<Row>& rows, char separator) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 12> kEnds{
      {{"source", "target"},
       {"source", "destination"},
       {"source", "dest"},
       {"src", "dst"},
       {"src", "dest"},
       {"src", "tgt"},
       {"from", "to"},
       {"tail", "head"},
       {"parent", "child"},
       {"node1", "node2"},
       {"producer", "consumer"},
       {"u", "v"}}};
  for (std::size_t i = 0; i < std::min(rows.size(), kMostTitles); ++i) {
    Row words;
    std::ranges::transform(rows[i], std::back_inserter(words), column_word);
    for (const auto& [from, to] : kEnds) {
      const std::size_t source = std::ranges::find(words, from) - words.begin(),
                        target = std::ranges::find(words, to) - words.begin();
      // Between blanks, "from" and "to" could be words of a sentence, and "u" and "v" are usual names of
      // nodes.
      const bool fits = separator != Rows::kBlanks || (source == 0 && target == 1 && from != "u");
      if (fits && std::max(source, target) < words.size())
        return Plan{separator, i + 1, rows[i], source, target};
    }
  }
  return std::nullopt;
}

bool has_numbered_nodes(const Row& row) {
  return row.size() >= 2 && is_whole(row[0]) && is_whole(row[1]) &&
         std::all_of(row.begin() + 2, row.end(),
                     [](const std::string& cell) { return is_number(cell) || cell.starts_with('{'); });
}

// Words in pairs are a graph only if some come again, and a column of measurements names no nodes.
bool has_named_nodes(std::span<const Row> rows, char separator) {
  std::set<std::string_view> sources, targets;
  bool has_data = false, are_pairs = true;
  for (const Row& row : rows) {
    if (row.size() < 2 && separator != Rows::kBlanks) return false;
    has_data = has_data || (row.size() == 3 && row[2].starts_with('{') && !row[1].ends_with(':'));
    are_pairs =
        are_pairs && (row.size() == 2 || (row.size() == 3 && (is_number(row[2]) || row[2].starts_with('{'))));
    if (row.size() > 1 && is_number(row[1]) && !is_whole(row[1])) return false;
    if (row[0].ends_with(':') || (row.size() > 1 && row[1].find_first_of("=<>") != std::string::npos))
      return false;
    // Such cells show that the rows were split at the wrong places.
    for (const std::string& cell : std::span(row).first(std::min<std::size_t>(row.size(), 2)))
      if (cell.starts_with('{') || std::ranges::count(cell, '(') != std::ranges::count(cell, ')') ||
          (separator == Rows::kBlanks && cell.find_first_of(",;|") != std::string::npos))
        return false;
    sources.insert(row[0]);
    if (row.size() > 1) targets.insert(row[1]);
  }
  const auto chained =
      std::ranges::count_if(targets, [&](std::string_view name) { return sources.contains(name); });
  // Wider rows are an adjacency list, in which each neighbour has a row of its own, or have columns of
  // values.
  if (!are_pairs) return rows.size() > 2 && 2 * chained > std::ssize(targets);
  return has_data || chained > 0 ||
         (sources.size() + targets.size() < 2 * rows.size() && !std::ranges::all_of(targets, is_whole));
}

std::optional<Plan> plan_without_header(const std::vector<Row>& rows, char separator) {
  if (rows.empty()) return std::nullopt;
  const std::size_t titles = std::ranges::find_if(rows, has_numbered_nodes) - rows.begin();
  const std::span<const Row> rest = std::span(rows).subspan(titles);
  // A table of numbers with many columns is data.
  if (separator != Rows::kBlanks && !rest.empty() && rest[0].size() > 3) return std::nullopt;
  if (titles == 0) return Plan{.separator = separator, .has_numbers = true};
  if (titles <= kMostTitles && rest.size() > 1 && std::ranges::all_of(rest, has_numbered_nodes))
    return Plan{
        .separator = separator,
        .skipped_rows = titles,
        .has_numbers = true,
        .doubt = "the text from here to the first two numbers is taken for a heading, and is left out"};
  if (!has_named_nodes(rows, separator)) return std::nullopt;
  Plan plan{separator};
  const auto comes_again = [&](const Row& row) {
    return std::find_first_of(row.begin(), row.end(), rows[0].begin(), rows[0].end()) != row.end();
  };
  if (separator != Rows::kBlanks && std::none_of(rows.begin() + 1, rows.end(), comes_again))
    plan.doubt = "this row is taken for an edge; if it is a header, name its columns 'source' and 'target'";
  return plan;
}

std::optional<Plan> make_plan(const Text& text) {
  if (text.bytes.substr(0, kSampledBytes).find('\0') != std::string_view::npos) return std::nullopt;
  std::vector<std::pair<char, std::vector<Row>>> samples;
  for (const char separator : {'\t', ';', ',', '|', Rows::kBlanks}) {
    samples.emplace_back(separator, sample(text, separator));
    if (auto plan = plan_by_header(samples.back().second, separator)) return plan;
  }
  // Tabs and spaces may be mixed between numbers, but a name between tabs may hold a space.
  if (auto plan = plan_without_header(samples.back().second, Rows::kBlanks); plan && plan->has_numbers)
    return plan;
  for (const auto& [separator, rows] : samples)
    if (auto plan = plan_without_header(rows, separator)) return plan;
  return std::nullopt;
}

class Reader {
 public:
  Reader(const Text& text, const Plan& plan, const LoadOptions& options)
      : rows_(text, plan.separator), plan_(plan), options_(options) {
    for (std::size_t i = 0; i < plan.skipped_rows; ++i) rows_.next();
    for (const std::string& name : plan.header)
      columns_.push_back(
          builder_.intern(name.empty() ? "column" + std::to_string(columns_.size() + 1) : name));
  }

  // Nothing if the rows turn out to be an adjacency list, or differ in width though they `must_be_even`.
  std::optional<Graph> read_edges(bool must_be_even) && {
    return rows_.in().with_place([&]() -> std::optional<Graph> {
      while (rows_.next()) {
        add_row(rows_.cells());
        if (must_be_even && odd_row_) return std::nullopt;
      }
      const bool may_list_neighbours =
          plan_.header.empty() && !has_data_ && !source_comes_again_ && !has_fractions_;
      if (odd_row_ && *odd_row_ == last_row_ && !rows_.in().since(0).ends_with('\n') &&
          last_width_ < width_ && (last_width_ < 2 || !source_comes_again_))
        rows_.in().fail_at(last_row_, "this row is shorter than those above it; is the file cut off?");
      if (may_list_neighbours && (odd_row_ || has_words_)) return std::nullopt;
      if (lone_row_) rows_.in().fail_at(*lone_row_, "expected two nodes in this row");
      if (plan_.header.empty() && !has_data_) warn_of_other_readings(may_list_neighbours);
      return finish_plain_graph(builder_, "edge-list");
    });
  }

  Graph read_neighbours() && {
    return rows_.in().with_place([&] {
      for (bool first = true; rows_.next(); first = false) {
        if (first)
          warn(rows_.place(),
               "the rows are not all pairs, so each is read as a node and then its neighbours");
        const NodeId tail = node_of(rows_.cells()[0]);
        for (const std::string_view head : std::span(rows_.cells()).subspan(1))
          builder_.add_edge(tail, node_of(head));
      }
      return finish_plain_graph(builder_, "edge-list");
    });
  }

 private:
  void warn(std::size_t place, const std::string& problem) const {
    if (options_.warn) options_.warn(rows_.in().place(place) + ": " + problem);
  }

  void warn_of_other_readings(bool may_list_neighbours) {
    // A weight and a time are usual.
    constexpr std::size_t kWidestEdge = 4;
    const NodeId nodes = builder_.graph().node_count();
    const std::string taken =
        "the columns after the second are taken for an edge's values, though this could be ";
    if (width_ > kWidestEdge || (width_ > 2 && std::cmp_equal(row_count_, width_) && nodes <= 2)) {
      warn(first_row_, taken + "a matrix; save a matrix in Matrix Market's coordinate format");
    } else if (may_list_neighbours && width_ > 2 && row_count_ == nodes && values_are_nodes()) {
      warn(first_row_, taken + "an adjacency list");
    } else if (odd_row_ && !has_fractions_) {
      warn(*odd_row_, "this row has another number of cells than the first; " + taken + "an adjacency list");
    }
  }

  // Small numbers are looked up without hashing.
  NodeId node_of(std::string_view name) {
    std::size_t number = 0;
    if (!plan_.has_numbers || name.empty() || name.size() > kLongestSmallNumber) return node_named(name);
    for (const char c : name) {
      if (!kDigit(c)) return node_named(name);
      number = 10 * number + (c - '0');
    }
    if (number >= node_of_number_.size())
      node_of_number_.resize(std::max(number + 1, 2 * node_of_number_.size()), kNone);
    if (node_of_number_[number] == kNone) node_of_number_[number] = node_named(name);
    return node_of_number_[number];
  }

  NodeId node_named(std::string_view name) {
    if (name.empty() || (plan_.has_numbers && !is_whole(name)))
      rows_.in().fail_at(rows_.place(), name.empty()
                                            ? "expected two nodes in this row"
                                            : "expected a node's number in this row, not " + quoted(name));
    while (plan_.has_numbers && name.size() > 1 && name[0] == '0') name.remove_prefix(1);
    const StringId id = builder_.intern(name);
    if (id >= node_of_name_.size()) node_of_name_.resize(2 * id, kNone);
    if (node_of_name_[id] == kNone) {
      node_of_name_[id] = builder_.add_node({.op = id, .name = id});
      is_source_.push_back(false);
    }
    return node_of_name_[id];
  }

  void add_row(const Cells& cells) {
    last_row_ = rows_.place();
    last_width_ = cells.size();
    if (row_count_++ == 0) first_row_ = last_row_, width_ = cells.size();
    if (cells.size() != width_ && !odd_row_) odd_row_ = last_row_;
    if (!plan_.header.empty() && cells.size() > plan_.header.size())
      rows_.in().fail_at(last_row_,
                         "this row has more cells than the header; quote a cell that holds the separator");
    const NodeId tail = node_of(plan_.source < cells.size() ? cells[plan_.source] : "");
    source_comes_again_ = source_comes_again_ || is_source_[tail];
    is_source_[tail] = true;
    if (plan_.target >= cells.size()) return void(lone_row_ = lone_row_.value_or(last_row_));
    attrs_.clear();
    for (std::size_t i = 0; i < cells.size(); ++i)
      if (i != plan_.source && i != plan_.target && !cells[i].empty()) add_value(i, cells[i]);
    builder_.add_edge(tail, node_of(cells[plan_.target]), 0,
                      attrs_.empty() ? 0 : builder_.merge_attrs(0, attrs_));
  }

  void add_value(std::size_t column, std::string_view cell) {
    if (!plan_.header.empty()) {
      // As Gephi writes it.
      if (row_count_ == 1 && cell == "Undirected") builder_.graph().directed = false;
      return attrs_.push_back({columns_[column], builder_.intern(cell)});
    }
    if (cell.starts_with('{')) return add_dictionary(cell.substr(1));
    const bool is_value = is_number(cell);
    if (plan_.has_numbers && !is_value)
      rows_.in().fail_at(last_row_, "expected a number in this row, not " + quoted(cell));
    has_fractions_ = has_fractions_ || (is_value && !(plan_.has_numbers && is_whole(cell)));
    has_words_ = has_words_ || (!is_value && plan_.separator == Rows::kBlanks);
    attrs_.push_back(builder_.attr(column > 2 ? "column" + std::to_string(column + 1)
                                   : is_value ? "weight"
                                              : "label",
                                   cell));
  }

  // `{'weight': 2, 'kind': 'skip'}`, as NetworkX writes it, after its first brace.
  void add_dictionary(std::string_view text) {
    static constexpr CharSet kEndsKey(":"), kEndsValue(",");
    has_data_ = true;
    Scanner in({"", text}, {});
    const auto item = [&](const CharSet& ends) {
      return in.next() == '\'' || in.peek() == '"' ? unescape(in.take_quoted(), ByteEscapes::kC)
                                                   : std::string(trim(in.take_until(ends)));
    };
    try {
      for (bool first = true; !in.accept('}'); first = false) {
        if (!first) in.expect(',');
        const std::string key = item(kEndsKey);
        in.expect(':');
        attrs_.push_back(builder_.attr(key, item(kEndsValue)));
      }
    } catch (const InputError&) {
      rows_.in().fail_at(last_row_, "the edge's data in this row is no dictionary");
    }
  }

  [[nodiscard]] bool values_are_nodes() {
    return std::ranges::all_of(builder_.graph().attr_pool, [&](const Attr& attr) {
      return attr.value < node_of_name_.size() && node_of_name_[attr.value] != kNone;
    });
  }

  Rows rows_;
  const Plan& plan_;
  const LoadOptions& options_;
  GraphBuilder builder_;
  std::vector<NodeId> node_of_name_, node_of_number_;
  std::vector<StringId> columns_;  // The header's names.
  std::vector<Attr> attrs_;
  // What tells an edge list from an adjacency list.
  std::vector<bool> is_source_;
  std::int64_t row_count_ = 0;
  std::size_t width_ = 0, last_width_ = 0, first_row_ = 0, last_row_ = 0;
  std::optional<std::size_t> odd_row_, lone_row_;  // The first of another width, and with one node.
  bool source_comes_again_ = false, has_data_ = false, has_fractions_ = false, has_words_ = false;
};

}  // namespace

std::optional<Graph> read_even_edge_list(const Text& text, const LoadOptions& options) {
  const std::optional<Plan> plan = make_plan(text);
  try {
    return plan && plan->doubt.empty() ? Reader(text, *plan, options).read_edges(true) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<Graph> read_edge_list(const Text& text, const LoadOptions& options) {
  const std::optional<Plan> plan = make_plan(text);
  if (!plan) return std::nullopt;
  if (Rows rows(text, plan->separator); !plan->doubt.empty() && options.warn && rows.next())
    options.warn(rows.in().place(rows.place()) + ": " + plan->doubt);
  if (std::optional<Graph> graph = Reader(text, *plan, options).read_edges(false)) return graph;
  return Reader(text, *plan, options).read_neighbours();
}

}  // namespace opweave
