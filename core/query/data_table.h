// Values that a user brings to a graph's nodes and groups, such as time, memory or error.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/string_table.h"

namespace opweave {

// The columns that a profile adds. Either of the first two is also the field `time`, unless the user has one
// of that name.
inline constexpr std::string_view kProfileTime = "time (µs)", kApproximateTime = "approximate time (µs)",
                                  kBackwardTime = "backward_us";

inline bool is_profile_column(std::string_view name) {
  return name == kProfileTime || name == kApproximateTime || name == kBackwardTime;
}

struct DataColumn {
  std::string name;
  std::vector<StringId> text;  // Per node, as written; empty if it has no value.
  std::vector<double> number;  // Per node; NaN if it has no value or the value is not a number.
  // The same per group. Both are empty if no row names a group.
  std::vector<StringId> group_text{};
  std::vector<double> group_number{};
};

struct DataTable {
  StringTable strings;
  std::vector<DataColumn> columns;

  // Copies a column of another table, whose texts are in `from`, unless this one has a column of that name.
  void add_unless_present(DataColumn column, const StringTable& from) {
    for (const DataColumn& own : columns)
      if (own.name == column.name) return;
    for (std::vector<StringId>* texts : {&column.text, &column.group_text})
      for (StringId& text : *texts) text = strings.intern(from[text]);
    columns.push_back(std::move(column));
  }
};

}  // namespace opweave
