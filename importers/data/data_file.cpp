#include "importers/data/data_file.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/query/fields.h"
#include "core/style/rich_text.h"
#include "importers/data/csv.h"
#include "importers/input/encoding.h"
#include "importers/json/document.h"
#include "importers/read_unpacked.h"

namespace opweave {
namespace {

constexpr std::size_t kMostColumns = 256;

// A table with a header, whatever it was read from. A row's line is 0 if it has none.
struct Table {
  std::vector<std::string> header;
  std::vector<CsvRow> rows;
  char separator = ',';
  std::size_t key = 0;  // The column of node names.
};

// What a row may name: a node, or else a group by its name or its path.
class NodeNames {
 public:
  explicit NodeNames(const Graph& graph) : graph_(graph), names_node_(graph.strings.size()) {
    for (const StringId name : graph.name) names_node_[name] = name != kEmptyString;
    for (GroupId g = 0; g < graph.group_count(); ++g)
      inner_.try_emplace({graph.group_parent[g], graph.group_name[g]}, g);
    names_group_.resize(graph.strings.size());
    for (const StringId name : graph.group_name) names_group_[name] = name != kEmptyString;
  }

  [[nodiscard]] std::size_t key_count() const { return graph_.strings.size() + graph_.group_count(); }
  // A key for what `text` names, or kEmptyString: the id of a name, or `path_key` of a group.
  [[nodiscard]] StringId find(std::string_view text) const {
    const StringId id = graph_.strings.find(text);
    if (names_node_[id] || names_group_[id]) return id;
    const GroupId group = at_path(text);
    return group == kNone ? kEmptyString : path_key(group);
  }
  [[nodiscard]] StringId path_key(GroupId g) const {
    return static_cast<StringId>(graph_.strings.size() + g);
  }
  // A fusion's group has the name of its op, which then has the row.
  [[nodiscard]] StringId name_key(GroupId g) const {
    return names_node_[graph_.group_name[g]] ? kEmptyString : graph_.group_name[g];
  }

 private:
  [[nodiscard]] GroupId at_path(std::string_view path) const {
    GroupId group = kNone;
    for (std::size_t start = 0; start <= path.size();) {
      const std::size_t end = std::min(path.find('/', start), path.size());
      const StringId name = graph_.strings.find(path.substr(start, end - start));
      const auto found = inner_.find({group, name});
      if (name == kEmptyString || found == inner_.end()) return kNone;
      group = found->second;
      start = end + 1;
    }
    return group;
  }

  const Graph& graph_;
  std::vector<bool> names_node_, names_group_;
  std::map<std::pair<GroupId, StringId>, GroupId> inner_;  // By parent and name.
};

bool is_key_title(const std::string& title) {
  const std::string word = lowered(title);
  return word == "name" || word == "node" || word == "node_name" || word == "node name";
}

std::string_view cell_of(const CsvRow& row, std::size_t column) {
  return column < row.cells.size() ? std::string_view(row.cells[column]) : "";
}

// The column headed `name` or `node`, else the one that names the most nodes.
std::size_t find_key(const Table& table, const NodeNames& names) {
  std::size_t key = 0, most = 0;
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    const std::size_t count = std::count_if(table.rows.begin(), table.rows.end(), [&](const CsvRow& row) {
      return names.find(cell_of(row, column)) != kEmptyString;
    });
    if (count > 0 && is_key_title(table.header[column])) return column;
    if (count <= most) continue;
    most = count;
    key = column;
  }
  return key;
}

// The row with a cell `name` or `node`; else the last one above the data, which may have titles above it.
std::size_t find_header(const std::vector<CsvRow>& rows, const NodeNames& names, const std::string& file) {
  const auto has = [](const CsvRow& row, auto test) {
    return row.cells.size() > 1 && std::any_of(row.cells.begin(), row.cells.end(), test);
  };
  const auto is_number = [](const std::string& cell) {
    return !std::isnan(parse_number(cell.substr(0, cell.find(','))));
  };
  const auto is_name = [&](const std::string& cell) { return names.find(cell) != kEmptyString; };
  std::size_t at = 0;
  for (; at < rows.size(); ++at) {
    if (has(rows[at], is_key_title) && !has(rows[at], is_number)) return at;
    if (has(rows[at], is_name) && (at > 0 || has(rows[at], is_number))) break;
  }
  if (at == rows.size()) return 0;
  while (at > 0 && has(rows[at - 1], is_number)) --at;
  if (at == 0)
    throw InputError(file + ":" + std::to_string(rows[0].line) +
                     ":1: the first row holds data; put a header such as 'name,time' above it");
  return at - 1;
}

Table table_of_csv(std::string_view text, const std::string& file, const NodeNames& names) {
  Csv csv = read_csv(text, file);
  if (csv.rows.empty())
    throw InputError(
        file + ":1:1: the file is empty; expected a header such as 'name,time' and a row for each node");
  const auto header = static_cast<std::ptrdiff_t>(find_header(csv.rows, names, file));
  Table table{std::move(csv.rows[header].cells), std::move(csv.rows), csv.separator};
  table.rows.erase(table.rows.begin(), table.rows.begin() + header + 1);
  std::erase_if(table.rows, [&](const CsvRow& row) { return row.cells == table.header; });
  table.key = find_key(table, names);
  for (const CsvRow& row : table.rows)
    for (std::size_t column = table.header.size(); column < row.cells.size(); ++column)
      if (!row.cells[column].empty() && names.find(cell_of(row, table.key)) != kEmptyString)
        throw InputError(file + ":" + std::to_string(row.line) +
                         ":1: this row has more cells than the header; put a value that holds a '" +
                         csv.separator + "' in quotes");
  return table;
}

class JsonTable {
 public:
  Table read(std::string_view text, const std::string& file, const NodeNames& names) && {
    Scanner scanner({file, text}, {});
    if (scanner.next() != '{' && scanner.peek() != '[') scanner.fail("expected JSON, with nothing before it");
    const json::Document document(scanner);
    scanner.take(kSpace);
    if (!scanner.at_end()) scanner.fail("expected the end of the file; put all records into one [array]");
    const json::Json& root = document.root();
    if (root.IsArray()) {
      for (const json::Json& record : root.GetArray()) add_members(table_.rows.emplace_back(), record);
      table_.key = find_key(table_, names);
      return std::move(table_);
    }
    table_.header.emplace_back();
    const auto members = root.GetObject();
    const bool by_node = std::any_of(members.begin(), members.end(), [&](const auto& member) {
      return !member.value.IsObject() || names.find(json::text_of(member.name)) != kEmptyString;
    });
    for (const auto& outer : members) {
      if (by_node) {
        add_members(row_named(json::text_of(outer.name)), outer.value);
        continue;
      }
      for (const auto& inner : outer.value.GetObject())
        set(row_named(json::text_of(inner.name)), json::text_of(outer.name), inner.value);
    }
    return std::move(table_);
  }

 private:
  CsvRow& row_named(std::string_view name) {
    const auto [found, fresh] = row_of_name_.try_emplace(name, table_.rows.size());
    if (fresh) table_.rows.push_back({0, {std::string(name)}});
    return table_.rows[found->second];
  }
  void set(CsvRow& row, std::string_view title, const json::Json& value) {
    if (table_.header.size() > kMostColumns) return;
    const std::size_t column =
        std::find(table_.header.begin(), table_.header.end(), title) - table_.header.begin();
    if (column == table_.header.size()) table_.header.emplace_back(title);
    row.cells.resize(std::max(row.cells.size(), column + 1));
    if (!value.IsNull()) row.cells[column] = json::spell(value);
  }
  void add_members(CsvRow& row, const json::Json& record) {
    if (!record.IsObject()) return set(row, "value", record);
    for (const auto& member : record.GetObject()) set(row, json::text_of(member.name), member.value);
  }

  Table table_;
  std::map<std::string_view, std::size_t> row_of_name_;
};

std::string place_of(const std::string& file, const CsvRow& row) {
  return row.line == 0 ? file : file + ":" + std::to_string(row.line) + ":1";
}

// Per key of `names`: its row, or kNone.
std::vector<std::int32_t> match_rows(const Table& table, const std::string& file, const Graph& graph,
                                     const NodeNames& names, const Warn& warn) {
  std::vector<std::int32_t> row_of_name(names.key_count(), kNone);
  std::vector<const CsvRow*> strangers, repeats;
  for (std::int32_t at = 0; at < table.rows.size(); ++at) {
    const StringId name = names.find(cell_of(table.rows[at], table.key));
    if (name == kEmptyString) {
      strangers.push_back(&table.rows[at]);
      continue;
    }
    if (row_of_name[name] != kNone) repeats.push_back(&table.rows[at]);
    row_of_name[name] = at;
  }
  if (strangers.size() == table.rows.size()) {
    const auto example = std::find_if(graph.name.rbegin(), graph.name.rend(),
                                      [](StringId name) { return name != kEmptyString; });
    throw InputError(file + ": no row names a node of the graph; " +
                     (example == graph.name.rend()
                          ? "its nodes have no names"
                          : "its nodes have names such as '" + shortened(graph.strings[*example], 80) + "'"));
  }
  for (const auto& [rows, problem] :
       {std::pair{&strangers, "' names no node"}, {&repeats, "' is listed again, and the last row holds"}})
    if (!rows->empty() && warn)
      warn(place_of(file, *rows->front()) + ": '" + shortened(cell_of(*rows->front(), table.key), 80) +
           problem + (rows->size() > 1 ? " (" + std::to_string(rows->size()) + " rows like this)" : ""));
  return row_of_name;
}

std::vector<double> numbers_of(const Table& table, const std::vector<std::string_view>& cells,
                               const std::string& file, const Warn& warn) {
  std::size_t ambiguous = 0;
  std::vector<double> numbers = read_numbers(cells, table.separator, ambiguous);
  if (ambiguous < cells.size())
    throw InputError(place_of(file, table.rows[ambiguous]) + ": '" + std::string(cells[ambiguous]) +
                     "' could have a decimal mark or a thousands mark; write numbers as 1234.5 and separate "
                     "cells by commas");
  const std::size_t count =
      std::count_if(numbers.begin(), numbers.end(), [](double number) { return !std::isnan(number); });
  for (std::size_t at = 0; 2 * count > cells.size() && warn && at < cells.size(); ++at) {
    if (!std::isnan(numbers[at]) || cells[at].empty()) continue;
    warn(place_of(file, table.rows[at]) + ": '" + shortened(cells[at], 80) +
         "' is not a number, so scales and comparisons pass over it");
    break;
  }
  return numbers;
}

}  // namespace

DataTable parse_data(std::string_view bytes, const std::string& file, const Graph& graph, const Warn& warn) {
  std::string storage;
  const std::string_view text = clean_text(bytes, storage);
  const std::size_t first = text.find_first_not_of(" \t\n");
  const NodeNames names(graph);
  // JSON behind a comment or a code fence is still taken for JSON, so that the error says where it is not.
  const bool is_json =
      text.starts_with("// ")
          ? text.find("\n{") != std::string_view::npos || text.find("\n[") != std::string_view::npos
          : first != std::string_view::npos &&
                std::string_view("{[`").find(text[first]) != std::string_view::npos;
  const Table table = is_json ? JsonTable().read(text, file, names) : table_of_csv(text, file, names);
  if (table.header.size() > kMostColumns)
    throw InputError(file + ": more than 256 columns, which is the limit");
  const std::vector<std::int32_t> row_of_name = match_rows(table, file, graph, names, warn);
  std::vector<std::int32_t> row_of_group;
  for (GroupId g = 0; g < graph.group_count(); ++g) {
    const std::int32_t by_path = row_of_name[names.path_key(g)];
    row_of_group.push_back(by_path != kNone ? by_path : row_of_name[names.name_key(g)]);
  }
  if (std::ranges::count(row_of_group, kNone) == graph.group_count()) row_of_group.clear();

  DataTable data;
  for (std::size_t at = 0; at < table.header.size(); ++at) {
    if (at == table.key || table.header[at].empty()) continue;
    std::vector<std::string_view> cells;
    for (const CsvRow& row : table.rows)
      cells.push_back(names.find(cell_of(row, table.key)) == kEmptyString ? "" : cell_of(row, at));
    const std::vector<double> numbers = numbers_of(table, cells, file, warn);
    DataColumn& column = data.columns.emplace_back();
    column.name = table.header[at];
    for (const StringId name : graph.name) {
      const std::int32_t row = row_of_name[name];
      column.text.push_back(row == kNone ? kEmptyString : data.strings.intern(cells[row]));
      column.number.push_back(row == kNone ? std::nan("") : numbers[row]);
    }
    for (const std::int32_t row : row_of_group) {
      column.group_text.push_back(row == kNone ? kEmptyString : data.strings.intern(cells[row]));
      column.group_number.push_back(row == kNone ? std::nan("") : numbers[row]);
    }
  }
  if (data.columns.empty())
    throw InputError(
        file + ":1:1: only a column of names; separate the values from them by commas, semicolons or tabs");
  return data;
}

DataTable load_data(const std::string& path, const Graph& graph, const Warn& warn) {
  return parse_data(read_unpacked(path).view(), display_name(path), graph, warn);
}

}  // namespace opweave
