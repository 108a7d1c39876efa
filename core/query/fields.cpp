#include "core/query/fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/analysis/analyses.h"
#include "core/analysis/motifs.h"
#include "core/costs/measures.h"
#include "core/node_kind.h"
#include "core/real_number.h"
#include "core/types/parse_type.h"
#include "core/types/value_types.h"

namespace opweave {
namespace {

using Kind = FieldRef::Kind;
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// In the order of FieldRef::Kind.
constexpr std::array<std::string_view, 10> kBuiltIn{"op",    "name",   "type",      "kind",       "class",
                                                    "group", "degree", "in_degree", "out_degree", "elements"};

// These yield to a column or an attribute of the same name.
constexpr std::array<std::pair<std::string_view, Kind>, 4> kComputed{
    {{"dtype", Kind::kDtype}, {"rank", Kind::kRank}, {"motif", Kind::kMotif}, {"phase", Kind::kPhase}}};

// A column of that name, else one that differs only in case.
FieldRef find_column(const DataTable* data, std::string_view name) {
  const auto same_letter = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  FieldRef found;
  for (std::uint32_t column = 0; data != nullptr && column < data->columns.size(); ++column) {
    const std::string& own = data->columns[column].name;
    if (own == name) return {Kind::kData, column};
    if (std::equal(own.begin(), own.end(), name.begin(), name.end(), same_letter))
      found = {Kind::kData, column};
  }
  return found;
}

// kEmptyString unless something has an attribute of that name.
StringId find_key(const Graph& graph, std::string_view name) {
  const StringId key = graph.strings.find(name);
  const auto has_key = [&](const Attr& attr) { return attr.key == key; };
  return key != kEmptyString && std::ranges::any_of(graph.attr_pool, has_key) ? key : kEmptyString;
}

}  // namespace

FieldRef NodeFields::find(std::string_view name) const {
  if (const auto found = std::find(kBuiltIn.begin(), kBuiltIn.end(), name); found != kBuiltIn.end())
    return {static_cast<Kind>(found - kBuiltIn.begin())};
  const bool only_data = name.starts_with("data."), only_attr = name.starts_with("attr.");
  if (only_data || only_attr) name.remove_prefix(5);
  if (const FieldRef column = find_column(data_, name); !only_attr && column.kind == Kind::kData)
    return column;
  if (only_data) return {};
  // A view writes `parameters` on its folded nodes alone, and the field has it for all.
  const bool is_from_view = !only_attr && name == "parameters" && !provenance_.origin.empty() &&
                            find_key(provenance_.source->graph(), name) == kEmptyString;
  if (const StringId key = find_key(graph_, name); key != kEmptyString && !is_from_view)
    return {Kind::kAttr, key};
  return only_attr ? FieldRef{} : find_computed(name);
}

FieldRef NodeFields::find_computed(std::string_view name) const {
  if (name == "time") {
    const FieldRef exact = find_column(data_, kProfileTime);
    return exact.kind == Kind::kData ? exact : find_column(data_, kApproximateTime);
  }
  if (const FieldRef column = find_column(data_, column_for(name)); column.kind == Kind::kData) return column;
  if (name == "type.bytes") return {Kind::kBytes};
  if (name.starts_with("type.")) name.remove_prefix(5);
  for (const auto& [own, kind] : kComputed)
    if (own == name) return {kind};
  if (const auto found = std::ranges::find(kMeasureNames, name); found != kMeasureNames.end())
    return {Kind::kMeasure, static_cast<std::uint32_t>(found - kMeasureNames.begin())};
  return {};
}

std::vector<std::string> NodeFields::names() const {
  std::vector<std::string> names(kBuiltIn.begin(), kBuiltIn.end());
  if (data_ != nullptr)
    for (const DataColumn& column : data_->columns) names.push_back(column.name);
  std::vector<bool> seen(graph_.strings.size());
  for (const Attr& attr : graph_.attr_pool) {
    if (!seen[attr.key]) names.emplace_back(graph_.strings[attr.key]);
    seen[attr.key] = true;
  }
  for (const auto& [name, kind] : kComputed)
    names.push_back((find(name).kind == kind ? "" : "type.") + std::string(name));
  names.insert(names.end(), kMeasureNames.begin(), kMeasureNames.end());
  if (find_computed("time").kind == Kind::kData) names.emplace_back("time");
  return names;
}

StringId NodeFields::interned(FieldRef field, NodeId v) const {
  switch (field.kind) {
    case Kind::kOp:
      return graph_.op[v];
    case Kind::kName:
      return graph_.name[v];
    case Kind::kType:
      return graph_.type[v];
    case Kind::kGroup:
      return graph_.group[v] == kNone ? kEmptyString : graph_.group_name[graph_.group[v]];
    case Kind::kAttr:
      for (const Attr& attr : graph_.attrs(graph_.node_attrs[v]))
        if (attr.key == field.index) return attr.value;
      return kEmptyString;
    default:
      return kEmptyString;
  }
}

std::string_view NodeFields::text(FieldRef field, NodeId v) {
  switch (field.kind) {
    case Kind::kKind:
      return name_of(graph_.kind[v]);
    case Kind::kClass:
      return name_of(classes()[v]);
    case Kind::kData:
      return data_->strings[data_->columns[field.index].text[v]];
    case Kind::kDtype:
      return scratch_ = fmt::format("{}", fmt::join(types().element_names(v), ", "));
    case Kind::kMotif: {
      const std::vector<std::string_view> names = motifs(v);
      return names.empty() ? "" : names.front();
    }
    case Kind::kPhase:
      return kPhaseNames[static_cast<std::size_t>(analyses().phases().phase[origin_of(v)])];
    case Kind::kDegree:
    case Kind::kInDegree:
    case Kind::kOutDegree:
    case Kind::kRank:
    case Kind::kBytes:
    case Kind::kMeasure:
    case Kind::kElements: {
      const double value = number(field, v);
      scratch_ = std::isnan(value) ? "" : fmt::format("{:.0f}", value);
      return scratch_;
    }
    default:
      return graph_.strings[interned(field, v)];
  }
}

double NodeFields::number(FieldRef field, NodeId v) {
  const auto operands = [&] { return graph_.first_operand[v + 1] - graph_.first_operand[v]; };
  const auto uses = [&] { return graph_.first_use[v + 1] - graph_.first_use[v]; };
  switch (field.kind) {
    case Kind::kDegree:
      return operands() + uses();
    case Kind::kInDegree:
      return operands();
    case Kind::kOutDegree:
      return uses();
    case Kind::kData:
      return data_->columns[field.index].number[v];
    case Kind::kElements:
      return types().elements(v);
    case Kind::kRank:
      return types().rank(v);
    case Kind::kBytes:
      return types().bytes(v);
    case Kind::kMeasure:
      return measured(field.index)[v];
    default:
      return parse_number(graph_.strings[interned(field, v)]);
  }
}

Unit NodeFields::unit(FieldRef field) const {
  if (field.kind == Kind::kMeasure) return quantity_named(kMeasureNames[field.index]).unit;
  if (field.kind == Kind::kData) return quantity_named(data_->columns[field.index].name).unit;
  return field.kind == Kind::kBytes ? Unit::kBytes : Unit::kUnknown;
}

const std::vector<double>& NodeFields::measured(std::uint32_t measure) {
  measures_.resize(kMeasureNames.size());
  std::vector<double>& values = measures_[measure];
  if (values.empty())
    values = measure_nodes(static_cast<Measure>(measure), graph_,
                           {&analyses(), provenance_.origin, provenance_.node_of});
  return values;
}

const Analyses& NodeFields::analyses() {
  if (provenance_.source != nullptr) return *provenance_.source;
  if (!own_analyses_) own_analyses_ = std::make_shared<const Analyses>(borrowed(graph_));
  return *own_analyses_;
}

std::vector<std::string_view> NodeFields::motifs(NodeId v) {
  std::vector<std::string_view> names;
  // A collapsed group's origin is just one of its nodes.
  if (!provenance_.origin.empty() && graph_.attr(graph_.node_attrs[v], "collapsed") == "true") return names;
  const Motifs& found = analyses().motifs();
  for (std::int32_t i = found.instance_of[analyses().flow().original[origin_of(v)]]; i != kNone;
       i = found.instances[i].parent) {
    names.push_back(found.instances[i].name());
    if (!found.instances[i].variant.empty()) names.push_back(found.instances[i].variant);
  }
  return names;
}

const std::vector<OpClass>& NodeFields::classes() {
  if (classes_.empty()) classes_ = classify_nodes(graph_);
  return classes_;
}

const ValueTypes& NodeFields::types() {
  if (!types_) types_ = std::make_shared<const ValueTypes>(graph_);
  return *types_;
}

std::string group_path(const Graph& graph, GroupId group) {
  std::vector<std::string_view> names;
  for (; group != kNone; group = graph.group_parent[group])
    names.push_back(graph.strings[graph.group_name[group]]);
  return fmt::format("{}", fmt::join(names.rbegin(), names.rend(), "/"));
}

double element_count(std::string_view type) { return parse_type(type).elements(); }

double parse_number(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '+')) text.remove_prefix(1);
  while (!text.empty() && text.back() == ' ') text.remove_suffix(1);
  double value = 0;
  const auto read = real_from_chars(text.data(), text.data() + text.size(), value);
  return read.ec == std::errc() && read.ptr == text.data() + text.size() && std::isfinite(value) ? value
                                                                                                 : kNaN;
}

std::string nearest_word(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t kLongest = 64;
  word = word.substr(0, kLongest);
  std::string nearest;
  std::size_t fewest = std::numeric_limits<std::size_t>::max();
  for (const std::string& candidate : candidates) {
    // Levenshtein's distance, but a substitution counts as two edits, which favours shared letters.
    std::vector<std::size_t> row(word.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : std::string_view(candidate).substr(0, kLongest)) {
      std::size_t diagonal = row[0]++;
      for (std::size_t i = 1; i < row.size(); ++i) {
        const std::size_t best =
            std::min({row[i] + 1, row[i - 1] + 1, diagonal + (word[i - 1] == c ? 0 : 2)});
        diagonal = row[i];
        row[i] = best;
      }
    }
    if (row.back() < fewest) {
      fewest = row.back();
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace opweave
