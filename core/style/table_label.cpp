// HTML-like labels with tables: rows, cells that span, borders, padding, colours, ports and nesting.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/query/fields.h"
#include "core/style/typesetter.h"

namespace opweave {
namespace {

constexpr auto kNotFound = std::string_view::npos;
constexpr int kMostTracks = 1000, kDeepest = 32;

// A table or a cell. Parents come before their children. Pairs are x, then y.
struct Element {
  int parent = kNone;
  bool is_table = false;
  std::string tag{};        // In lower case.
  std::string_view port{};  // As written.
  std::string_view text{};  // Of a cell without a table.
  std::string context{};    // The font tags that are open around it.
  std::vector<int> children{};
  std::array<int, 2> track{}, span{1, 1};
  std::array<std::vector<double>, 2> tracks{};  // Of a table: its columns' widths and rows' heights.
  std::array<double, 2> size{}, low{};
  Label label{};
  std::array<bool, 2> ruled{};  // Of a cell: whether a <vr> or an <hr> lies before it.
  bool hidden = false;

  [[nodiscard]] double number(std::string_view key, double otherwise) const {
    const double value = parse_number(tag_attribute(tag, key));
    return std::isnan(value) ? otherwise : std::clamp(value, 0.0, 10000.0);
  }
};

class TableReader {
 public:
  // Empty if the text holds no table.
  std::vector<Element> read(std::string_view text) && {
    for (std::size_t at = text.find('<'); at != kNotFound; at = text.find('<', at + 1)) {
      const std::size_t end = text.find(text.substr(at).starts_with("<!--") ? "-->" : ">", at);
      if (end == kNotFound || !take(text, at, end)) break;
      at = end;
    }
    return std::move(elements_);
  }

 private:
  [[nodiscard]] bool in_table() const { return open_ != kNone && elements_[open_].is_table; }

  // Returns whether there is more to read.
  bool take(std::string_view text, std::size_t at, std::size_t end) {
    const std::string_view written = text.substr(at + 1, end - at - 1);
    const std::string tag = lowered(written);
    const std::string_view name = std::string_view(tag).substr(0, tag.find_first_of(" /\t\r\n", 1));
    if (name == "table" && !in_table()) {
      if (rows_.size() == kDeepest) return false;
      open(written, tag, true);
      rows_.push_back(-1);
      row_is_ruled_.push_back(false);
    } else if (name == "tr" && in_table()) {
      rows_.back() = std::min(rows_.back() + 1, kMostTracks);
      row_is_ruled_.back() = std::exchange(rule_follows_[1], false);
    } else if ((name == "vr" || name == "hr") && in_table()) {
      rule_follows_[name == "hr" ? 1 : 0] = true;
    } else if (name == "td" && in_table()) {
      open(written, tag, false);
      elements_[open_].ruled = {std::exchange(rule_follows_[0], false), row_is_ruled_.back()};
      elements_[open_].track[1] = std::max(rows_.back(), 0);
      text_start_ = end + 1;
      if (tag.ends_with('/')) open_ = elements_[open_].parent;
    } else if (name == "/td" && open_ != kNone && !in_table()) {
      if (elements_[open_].children.empty())
        elements_[open_].text = text.substr(text_start_, at - text_start_);
      open_ = elements_[open_].parent;
    } else if (name == "/table" && in_table()) {
      rows_.pop_back();
      row_is_ruled_.pop_back();
      open_ = elements_[open_].parent;
      return open_ != kNone;
    } else if (name == "font" || name == "b" || name == "i") {
      if (fonts_.size() < kDeepest) fonts_.push_back(text.substr(at, end - at + 1));
    } else if ((name == "/font" || name == "/b" || name == "/i") && !fonts_.empty()) {
      fonts_.pop_back();
    }
    return true;
  }

  void open(std::string_view written, const std::string& tag, bool is_table) {
    Element element{open_, is_table, tag};
    const std::string_view port = tag_attribute(tag, "port");
    if (!port.empty()) element.port = written.substr(port.data() - tag.data(), port.size());
    for (const std::string_view font : fonts_) element.context += font;
    element.span = {std::clamp(static_cast<int>(element.number("colspan", 1)), 1, kMostTracks),
                    std::clamp(static_cast<int>(element.number("rowspan", 1)), 1, kMostTracks)};
    element.hidden =
        tag_attribute(tag, "style").find("invis") != kNotFound || (open_ != kNone && elements_[open_].hidden);
    if (open_ != kNone) elements_[open_].children.push_back(static_cast<int>(elements_.size()));
    open_ = static_cast<int>(elements_.size());
    elements_.push_back(std::move(element));
  }

  std::vector<Element> elements_;
  std::vector<int> rows_;  // The current row of each open table.
  std::vector<bool> row_is_ruled_;
  std::array<bool, 2> rule_follows_{};
  std::vector<std::string_view> fonts_;
  int open_ = kNone;
  std::size_t text_start_ = 0;
};

double border_of(const std::vector<Element>& all, const Element& element) {
  if (element.is_table) return element.number("border", 1) * kPoint;
  const Element& table = all[element.parent];
  return element.number("border", table.number("cellborder", table.number("border", 1))) * kPoint;
}

double spacing_of(const Element& table) { return table.number("cellspacing", 2) * kPoint; }

// From a cell's side to its content.
double inset_of(const std::vector<Element>& all, const Element& cell) {
  return border_of(all, cell) +
         cell.number("cellpadding", all[cell.parent].number("cellpadding", 2)) * kPoint;
}

double extent_of(const std::vector<double>& tracks, int first, int count, double spacing) {
  return std::accumulate(tracks.begin() + first, tracks.begin() + first + count, 0.0) + spacing * (count - 1);
}

void assign_columns(std::vector<Element>& all, const Element& table) {
  std::vector<int> free_from_row(std::size_t{2} * kMostTracks + 1);
  int row = kNone, column = 0;
  for (const int child : table.children) {
    Element& cell = all[child];
    if (cell.track[1] != row) column = 0;
    row = cell.track[1];
    while (column < kMostTracks && free_from_row[column] > row) ++column;
    cell.track[0] = column;
    std::fill_n(free_from_row.begin() + column, cell.span[0], row + cell.span[1]);
    column = std::min(column + cell.span[0], kMostTracks);
  }
}

void measure_table(std::vector<Element>& all, Element& table) {
  assign_columns(all, table);
  const double spacing = spacing_of(table);
  for (const int axis : {0, 1}) {
    std::vector<double>& tracks = table.tracks[axis];
    std::vector<int> narrow_first = table.children;
    std::stable_sort(narrow_first.begin(), narrow_first.end(),
                     [&](int a, int b) { return all[a].span[axis] < all[b].span[axis]; });
    for (const int child : narrow_first) {
      const int first = all[child].track[axis], count = all[child].span[axis];
      tracks.resize(std::max<std::size_t>(tracks.size(), first + count));
      const double lacking = std::max(0.0, all[child].size[axis] - extent_of(tracks, first, count, spacing));
      for (int i = first; i < first + count; ++i) tracks[i] += lacking / count;
    }
    table.size[axis] = extent_of(tracks, 0, static_cast<int>(tracks.size()), spacing) +
                       2 * (spacing + border_of(all, table));
  }
}

// Stretches the tracks to the table's final size, and gives each cell its box.
void place_cells(std::vector<Element>& all, Element& table) {
  const double spacing = spacing_of(table), inset = spacing + border_of(all, table);
  for (const int axis : {0, 1}) {
    std::vector<double>& tracks = table.tracks[axis];
    const int count = static_cast<int>(tracks.size());
    const double spare = table.size[axis] - 2 * inset - extent_of(tracks, 0, count, spacing);
    for (double& track : tracks) track += spare / count;
    for (const int child : table.children) {
      Element& cell = all[child];
      cell.low[axis] = table.low[axis] + inset + extent_of(tracks, 0, cell.track[axis], spacing) + spacing;
      cell.size[axis] = extent_of(tracks, cell.track[axis], cell.span[axis], spacing);
    }
  }
}

void place_content(std::vector<Element>& all, const Element& cell, Label& out) {
  const double inset = inset_of(all, cell);
  for (const int child : cell.children) {
    all[child].low = {cell.low[0] + inset, cell.low[1] + inset};
    all[child].size = {cell.size[0] - 2 * inset, cell.size[1] - 2 * inset};
  }
  if (cell.hidden) return;
  const auto centre = [&](int axis, Length content, std::string_view word, std::string_view near,
                          std::string_view far) {
    const double slack = (cell.size[axis] - content) / 2 - inset;
    return to_length(cell.low[axis] + cell.size[axis] / 2 +
                     (word == near  ? -slack
                      : word == far ? slack
                                    : 0));
  };
  const Length x = centre(0, cell.label.size.width, tag_attribute(cell.tag, "align"), "left", "right");
  const Length y = centre(1, cell.label.size.height, tag_attribute(cell.tag, "valign"), "top", "bottom");
  for (TextRun run : cell.label.runs) {
    run.at = {run.at.x + x, run.at.y + y};
    out.runs.push_back(run);
  }
  add_dividers(cell.label, {x, y}, out);
}

Color color_of(const Element& element, std::string_view key) {
  const std::string_view list = tag_attribute(element.tag, key);
  return parse_color(list.substr(0, list.find_first_of(":;"))).value_or(Color{});
}

// The rules before a cell, from <vr> and <hr> or the table's `columns` and `rows`.
void add_rules(const Element& table, const Element& cell, const Box& box, Label& out) {
  const Length half = to_length(spacing_of(table) / 2);
  const Point corner{box.low.x - half, box.low.y - half};
  if (cell.ruled[0] || (cell.track[0] > 0 && tag_attribute(table.tag, "columns") == "*"))
    out.dividers.push_back({corner, {corner.x, box.high.y + half}});
  if (cell.ruled[1] || (cell.track[1] > 0 && tag_attribute(table.tag, "rows") == "*"))
    out.dividers.push_back({corner, {box.high.x + half, corner.y}});
}

void add_frame(const std::vector<Element>& all, const Element& element, const Box& box, Label& out) {
  Color border = color_of(element, "color");
  if (border.a == 0 && !element.is_table) border = color_of(all[element.parent], "color");
  const std::string_view sides = tag_attribute(element.tag, "sides");
  const Length width = to_length(border_of(all, element));
  out.panels.push_back({box, color_of(element, "bgcolor"), border,
                        sides.empty() ? static_cast<float>(border_of(all, element)) : 0});
  if (!element.is_table) add_rules(all[element.parent], element, box, out);
  // A side is a panel just wide enough for its border to fill it.
  const Length thick = width + 1;
  for (const auto& [letter, side] : {std::pair('l', Box{box.low, {box.low.x + thick, box.high.y}}),
                                     {'t', Box{box.low, {box.high.x, box.low.y + thick}}},
                                     {'r', Box{{box.high.x - thick, box.low.y}, box.high}},
                                     {'b', Box{{box.low.x, box.high.y - thick}, box.high}}})
    if (width > 0 && sides.find(letter) != kNotFound)
      out.panels.push_back({side, {}, border, static_cast<float>(width)});
}

}  // namespace

Label Typesetter::set_markup(std::string_view text, const TextStyle& style) {
  std::vector<Element> all = TableReader().read(text);
  if (all.empty()) return set(read_markup(text, style));

  for (auto element = all.rbegin(); element != all.rend(); ++element) {
    if (element->is_table) {
      measure_table(all, *element);
    } else {
      RichText lines = read_markup(element->context + std::string(element->text), style);
      if (tag_attribute(element->tag, "balign") == "left")
        for (TextLine& line : lines) line.align = Align::kLeft;
      element->label = set(lines);
      element->size = {1.0 * element->label.size.width, 1.0 * element->label.size.height};
      if (!element->children.empty()) element->size = all[element->children[0]].size;
      for (double& extent : element->size) extent += 2 * inset_of(all, *element);
    }
    element->size = {std::max(element->size[0], element->number("width", 0) * kPoint),
                     std::max(element->size[1], element->number("height", 0) * kPoint)};
  }

  Label label;
  label.size = {to_length(all[0].size[0]), to_length(all[0].size[1])};
  all[0].low = {-all[0].size[0] / 2, -all[0].size[1] / 2};
  for (Element& element : all) {
    const Box box{{to_length(element.low[0]), to_length(element.low[1])},
                  {to_length(element.low[0] + element.size[0]), to_length(element.low[1] + element.size[1])}};
    if (!element.hidden) add_frame(all, element, box, label);
    if (!element.port.empty()) label.fields.push_back({styled_.strings.intern(element.port), box});
    if (element.is_table)
      place_cells(all, element);
    else
      place_content(all, element, label);
  }
  return label;
}

}  // namespace opweave
