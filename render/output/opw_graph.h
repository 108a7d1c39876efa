// A graph and its data as sections of an .opw file. The readers throw InputError if the sections do not fit
// together.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/graph.h"
#include "core/query/data_table.h"
#include "render/output/sections.h"

namespace opweave::opw {

void add_graph(SectionWriter& out, const Graph& graph);
Graph read_graph(const SectionReader& in);

void add_data(SectionWriter& out, const DataTable& data);
DataTable read_data(const SectionReader& in, const Graph& graph);

template <class TextAt>
void add_texts(SectionWriter& out, const std::string& name, std::size_t count, TextAt text_at) {
  std::string bytes;
  std::vector<std::uint32_t> sizes(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view text = text_at(i);
    bytes += text;
    sizes[i] = static_cast<std::uint32_t>(text.size());
  }
  out.add(name + ".bytes", bytes);
  out.add(name + ".sizes", sizes);
}

template <class Take>
void read_texts(const SectionReader& in, const std::string& name, Take take) {
  std::string bytes;
  std::vector<std::uint32_t> sizes;
  in.read(name + ".bytes", bytes);
  in.read(name + ".sizes", sizes);
  std::string_view rest = bytes;
  for (const std::uint32_t size : sizes) {
    if (size > rest.size()) in.require(false, name + ".sizes");
    take(rest.substr(0, size));
    rest.remove_prefix(size);
  }
}

// For styles and settings, which are each a name and a text.
template <class Pair>
void add_pairs(SectionWriter& out, const std::string& name, const std::vector<Pair>& pairs) {
  add_texts(out, name, 2 * pairs.size(), [&](std::size_t i) -> std::string_view {
    const auto& [first, second] = pairs[i / 2];
    return i % 2 == 0 ? first : second;
  });
}

template <class Pair>
void read_pairs(const SectionReader& in, const std::string& name, std::vector<Pair>& pairs) {
  bool is_first = true;
  read_texts(in, name, [&](std::string_view text) {
    auto& [first, second] = is_first ? pairs.emplace_back() : pairs.back();
    (is_first ? first : second) = text;
    is_first = !is_first;
  });
}

template <class Column>
bool all_within(const Column& column, std::int64_t least, std::size_t end) {
  return std::all_of(column.begin(), column.end(), [&](auto value) {
    return static_cast<std::int64_t>(value) >= least &&
           static_cast<std::int64_t>(value) < static_cast<std::int64_t>(end);
  });
}

// Whether `first` cuts `count` things into runs.
inline bool are_runs(const std::vector<std::uint32_t>& first, std::size_t count) {
  return !first.empty() && first.front() == 0 && first.back() == count &&
         std::is_sorted(first.begin(), first.end());
}

}  // namespace opweave::opw
