#include "core/style/typesetter.h"

#include <algorithm>
#include <cmath>

#include "core/style/bidi.h"

namespace opweave {
namespace {

// No page could show more, and sizes stay far below the range of Length.
constexpr std::size_t kMostLines = 2000, kMostCharacters = 2000;
constexpr double kLargest = 2000.0 * kInch;
constexpr double kLineHeight = 1.2, kBaseline = 0.94;
constexpr Size kFieldMargin{2 * 110, 2 * 55};

// A field or a pair of braces. Parents come before their children.
struct Cell {
  int parent = kNone;
  bool vertical = false;  // How its children are stacked.
  int children = 0;
  std::string text{}, port{};
  Label label{};
  double width = 0, height = 0;
  double x = 0, y = 0;
  double spare = 0, used = 0;  // Along its own direction: extra room a child, and room handed out.
};

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) return {};
  std::size_t last = text.find_last_not_of(" \t\r\n");
  if (text[last] == '\\' && last + 1 < text.size()) ++last;
  return text.substr(first, last - first + 1);
}

// Empty if the braces do not balance.
std::vector<Cell> read_cells(std::string_view text, bool vertical, bool markup) {
  std::vector<Cell> cells{{.vertical = vertical}};
  const auto add_to = [&](int parent) {
    ++cells[parent].children;
    cells.push_back({.parent = parent, .vertical = !cells[parent].vertical});
    return static_cast<int>(cells.size()) - 1;
  };
  int cell = add_to(0);
  bool in_port = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '{') {
      if (cells[cell].children > 0 || !trimmed(cells[cell].text).empty()) return {};
      cell = add_to(cell);
    } else if (c == '}') {
      cell = cells[cell].parent;
      if (cell == 0) return {};
    } else if (c == '|') {
      cell = add_to(cells[cell].parent);
    } else if (markup && c == '<') {
      const std::string_view tag = text.substr(at, std::min(text.find('>', at), text.size()) - at + 1);
      cells[cell].text += tag;
      at += tag.size() - 1;
    } else if (markup) {
      cells[cell].text += c == '\\' && at + 1 < text.size() ? text[++at] : c;
    } else if (c == '<' || (c == '>' && in_port)) {
      in_port = c == '<';
    } else {
      std::string& to = in_port ? cells[cell].port : cells[cell].text;
      to += c;
      if (c == '\\' && at + 1 < text.size()) to += text[++at];
    }
  }
  if (in_port || cells[cell].parent != 0) return {};
  return cells;
}

// Gives the next stretch of `parent` to `cell`. Returns whether another cell lies before it.
bool place_in(Cell& parent, Cell& cell) {
  const bool follows = parent.used > 0;
  cell.x = parent.x + (parent.vertical ? 0 : parent.used);
  cell.y = parent.y + (parent.vertical ? parent.used : 0);
  const double width = parent.vertical ? parent.width : cell.width + parent.spare;
  const double height = parent.vertical ? cell.height + parent.spare : parent.height;
  parent.used += parent.vertical ? height : width;
  if (cell.children > 0)
    cell.spare = (cell.vertical ? height - cell.height : width - cell.width) / cell.children;
  cell.width = width;
  cell.height = height;
  return follows;
}

// The spans of a line from left to right, each cut where the direction changes. Empty if they are in that
// order.
std::vector<TextSpan> in_visual_order(const std::vector<TextSpan>& spans) {
  constexpr std::string_view kRightToLeftMark = "\u200f";
  if (spans.size() < 2 || std::ranges::none_of(spans, has_right_to_left, &TextSpan::text)) return {};
  std::string line;
  std::vector<std::size_t> starts;
  for (const TextSpan& span : spans) {
    starts.push_back(line.size());
    line += shortened(span.text, kMostCharacters);
  }
  starts.push_back(line.size());
  std::vector<TextSpan> ordered;
  for (const BidiRun& run : visual_runs(line)) {
    const auto first = std::ssize(ordered);
    for (auto i = std::ranges::upper_bound(starts, run.from) - starts.begin() - 1; starts[i] < run.to; ++i) {
      const std::size_t from = std::max(run.from, starts[i]), to = std::min(run.to, starts[i + 1]);
      std::string text = line.substr(from, to - from);
      // Each span is shaped by itself, and punctuation alone would then run from left to right.
      if (run.right_to_left && !text.empty() && !starts_right_to_left(text)) text.insert(0, kRightToLeftMark);
      ordered.push_back({std::move(text), spans[i].style});
    }
    if (run.right_to_left) std::reverse(ordered.begin() + first, ordered.end());
  }
  return ordered;
}

}  // namespace

Length to_length(double value) {
  return static_cast<Length>(std::lround(std::clamp(value, -kLargest, kLargest)));
}

std::uint32_t Typesetter::font_id(const Font& font) {
  const auto found = std::find(styled_.fonts.begin(), styled_.fonts.end(), font) - styled_.fonts.begin();
  if (found == styled_.fonts.size()) styled_.fonts.push_back(font);
  return static_cast<std::uint32_t>(found);
}

Label Typesetter::set(const RichText& text) {
  struct Line {
    std::size_t end;
    double width;
    Align align;
  };
  struct LinedRun {
    std::size_t run;
    Length width, height;
  };
  Label label;
  std::vector<Line> lines;
  std::vector<LinedRun> lined_runs;
  double width = 0, height = 0;
  for (const TextLine& line : std::span(text).first(std::min(text.size(), kMostLines))) {
    double size = 0, x = 0;
    for (const TextSpan& span : line.spans) size = std::max(size, span.style.size);
    const std::vector<TextSpan> reordered = in_visual_order(line.spans);
    for (const TextSpan& span : reordered.empty() ? line.spans : reordered) {
      if (span.text.empty()) continue;
      const std::string shown = shortened(span.text, kMostCharacters);
      label.runs.push_back({styled_.strings.intern(shown),
                            font_id(span.style.font),
                            static_cast<float>(span.style.size),
                            {to_length(x), to_length(height + kBaseline * size - span.style.rise)},
                            Align::kLeft,
                            span.style.color});
      const double advance = measurer_.width_em(shown, span.style.font) * span.style.size;
      if (span.style.line_height != 0)
        lined_runs.push_back(
            {label.runs.size() - 1, to_length(advance), to_length(span.style.line_height * span.style.size)});
      x += advance;
    }
    lines.push_back({label.runs.size(), x, line.align});
    width = std::max(width, x);
    height += kLineHeight * size;
  }
  label.size = {to_length(width), to_length(height)};

  std::size_t run = 0;
  for (const Line& line : lines) {
    // A line of one run keeps its anchor, so that it stays aligned in a viewer with other fonts.
    const double share = static_cast<int>(line.align) / 2.0;
    const bool alone = line.end == run + 1;
    for (; run < line.end; ++run) {
      TextRun& placed = label.runs[run];
      placed.at.x += to_length((width - (alone ? 0 : line.width)) * share - width / 2);
      placed.at.y -= label.size.height / 2;
      if (alone) placed.align = line.align;
    }
  }
  for (const LinedRun& lined : lined_runs) {
    const TextRun& placed = label.runs[lined.run];
    const Point start{placed.at.x - lined.width * static_cast<int>(placed.align) / 2,
                      placed.at.y - lined.height};
    label.dividers.push_back({start, {start.x + lined.width, start.y}});
  }
  return label;
}

std::optional<Label> Typesetter::set_record(std::string_view text, const TextStyle& style, bool vertical,
                                            Size least, bool markup) {
  std::vector<Cell> cells = read_cells(text, vertical, markup);
  if (cells.empty()) return std::nullopt;
  for (std::size_t i = cells.size() - 1; i > 0; --i) {
    Cell& cell = cells[i];
    if (cell.children == 0) {
      cell.label = set((markup ? read_markup : read_dot_text)(trimmed(cell.text), style));
      cell.width = cell.label.size.width + kFieldMargin.width;
      cell.height = std::max<double>(cell.label.size.height, kLineHeight * style.size) + kFieldMargin.height;
    }
    Cell& parent = cells[cell.parent];
    parent.width = parent.vertical ? std::max(parent.width, cell.width) : parent.width + cell.width;
    parent.height = parent.vertical ? parent.height + cell.height : std::max(parent.height, cell.height);
  }

  Label record;
  record.size = {std::max(least.width, to_length(cells[0].width)),
                 std::max(least.height, to_length(cells[0].height))};
  Cell frame{.vertical = vertical, .width = 1.0 * record.size.width, .height = 1.0 * record.size.height};
  frame.x = -frame.width / 2;
  frame.y = -frame.height / 2;
  frame.spare = vertical ? frame.height - cells[0].height : frame.width - cells[0].width;
  place_in(frame, cells[0]);
  for (Cell& cell : std::span(cells).subspan(1)) {
    const bool follows = place_in(cells[cell.parent], cell);
    const Box box{{to_length(cell.x), to_length(cell.y)},
                  {to_length(cell.x + cell.width), to_length(cell.y + cell.height)}};
    if (follows)
      record.dividers.push_back({box.low, cells[cell.parent].vertical ? Point{box.high.x, box.low.y}
                                                                      : Point{box.low.x, box.high.y}});
    if (!cell.port.empty()) record.fields.push_back({styled_.strings.intern(trimmed(cell.port)), box});
    // Lines under or through text move only with the whole field.
    const double slack =
        cell.label.dividers.empty() ? cell.width - kFieldMargin.width - cell.label.size.width : 0;
    for (TextRun run : cell.label.runs) {
      run.at.x += to_length(cell.x + cell.width / 2 + slack * (static_cast<int>(run.align) - 1) / 2);
      run.at.y += to_length(cell.y + cell.height / 2);
      record.runs.push_back(run);
    }
    add_dividers(cell.label, {to_length(cell.x + cell.width / 2), to_length(cell.y + cell.height / 2)},
                 record);
  }
  return record;
}

void add_dividers(const Label& part, Point centre, Label& whole) {
  for (const Box& line : part.dividers)
    whole.dividers.push_back(
        {{line.low.x + centre.x, line.low.y + centre.y}, {line.high.x + centre.x, line.high.y + centre.y}});
}

void scale_label(Label& label, double factor) {
  const auto scale = [&](Point& point) {
    point = {to_length(point.x * factor), to_length(point.y * factor)};
  };
  label.size = {to_length(label.size.width * factor), to_length(label.size.height * factor)};
  for (TextRun& run : label.runs) {
    scale(run.at);
    run.size *= static_cast<float>(factor);
  }
  for (Box& divider : label.dividers) {
    scale(divider.low);
    scale(divider.high);
  }
  for (Panel& panel : label.panels) {
    scale(panel.box.low);
    scale(panel.box.high);
  }
  for (Field& field : label.fields) {
    scale(field.box.low);
    scale(field.box.high);
  }
}

}  // namespace opweave
