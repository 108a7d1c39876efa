#include "core/style/layout_input.h"

#include <algorithm>

#include "core/dot/layout_attrs.h"
#include "core/parallel.h"
#include "core/style/shapes.h"

namespace opweave {
namespace {

Size larger(Size a, Size b) { return {std::max(a.width, b.width), std::max(a.height, b.height)}; }

// Empty if every entry is the usual one.
template <class Value, class ValueOf>
std::vector<Value> optional_column(int count, Value usual, const ValueOf& value_of) {
  if (!holds_for_any(count, [&](int i) { return value_of(i) != usual; })) return {};
  std::vector<Value> column(count);
  for_each_index(count, [&](int i) { column[i] = value_of(i); });
  return column;
}

}  // namespace

LayoutInput make_layout_input(const Graph& graph, const Styled& styled) {
  LayoutInput input;
  const ZoomBand& nearest = styled.bands.back();
  concurrently(
      graph.tail.size(), [&] { input.size = styled.size; }, [&] { input.tail = graph.tail; },
      [&] { input.head = graph.head; });
  std::vector<Outline> outline_of_look;
  for (const NodeLook& look : styled.node_looks)
    outline_of_look.push_back(outline_of(styled.shapes[look.shape]));
  input.outline = optional_column(graph.node_count(), Outline::kBox,
                                  [&](NodeId v) { return outline_of_look[nearest.node_look[v]]; });
  input.trunk_class = optional_column(graph.edge_count(), 0, [&, looks = styled.edge_looks.size()](EdgeId e) {
    return static_cast<std::int32_t>((graph.result[e] * looks + nearest.edge_look[e]) & 0x7fffffff);
  });
  input.label_size = optional_column(graph.edge_count(), Size{}, [&](EdgeId e) {
    Size label;
    for (const ZoomBand& band : styled.bands)
      if (band.edge_label[e] != 0) label = larger(label, styled.labels[band.edge_label[e]].size);
    return label.height > 0 ? label : Size{};
  });

  if (graph.group_count() > 0) input.group = graph.group;
  input.group_parent = graph.group_parent;
  for (const LabelId title : styled.group_label) input.group_title.push_back(styled.labels[title].size);
  input.titles_on_left = true;
  read_layout_attrs(graph, styled, input);
  return input;
}

bool fits_layout(const Styled& styled, const std::vector<Size>& size, const Layout& layout) {
  constexpr Length kSqueeze = kInch / 50;
  const auto fits = [](Size wanted, Size given) {
    return wanted.width <= given.width + kSqueeze && wanted.height <= given.height + kSqueeze;
  };
  const auto has_labels = [](const ZoomBand& band) {
    return std::ranges::any_of(band.edge_label, [](LabelId id) { return id != 0; });
  };
  return std::ranges::equal(styled.size, size, fits) &&
         (!layout.label_centre.empty() || std::ranges::none_of(styled.bands, has_labels));
}

}  // namespace opweave
