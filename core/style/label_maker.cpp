#include "core/style/label_maker.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace opweave {
namespace {

Size size_around(Size label, const LabelFormat& format) {
  const Sizing& sizing = format.sizing;
  Size size = sizing.least;
  if (!sizing.fixed && label.height > 0) {
    const double width = label.width + sizing.padding.width, height = label.height + sizing.padding.height;
    // An ellipse with height to spare needs less width.
    const bool spare = format.room == std::numbers::sqrt2 && size.height > height * format.room;
    const double across =
        spare ? 1 / std::sqrt(1 - height * height / size.height / size.height) : format.room;
    size = {std::max(size.width, to_length(width * across)),
            std::max(size.height, to_length(height * format.room))};
  }
  if (format.regular) size.width = size.height = std::max(size.width, size.height);
  const Length rings = to_length(2 * kOutlineGap * std::max(format.outlines - 1, 0));
  return {size.width + rings, size.height + rings};
}

void shrink_to_fit(Label& label, Size box) {
  constexpr double kRoom = 0.94, kSmallest = 0.4;
  const double factor =
      kRoom * std::min(box.width / (label.size.width + 1.0), box.height / (label.size.height + 1.0));
  if (factor < 1) scale_label(label, std::max(factor, kSmallest));
}

}  // namespace

TextStyle text_style_of(const Properties& properties, double default_points) {
  return {{properties.font.value_or(Font{}.family), properties.bold.value_or(false),
           properties.italic.value_or(false)},
          properties.font_size.value_or(default_points) * kPoint,
          {}};
}

std::uint32_t LabelMaker::add_format(const LabelFormat& format) {
  const Sizing& sizing = format.sizing;
  key_ = format.text.font.family;
  append_bytes(key_, format.text.font.bold, format.text.font.italic, format.text.size, format.wrap,
               sizing.least, sizing.padding, sizing.fixed, sizing.shrinks_label, format.room, format.regular,
               format.outlines, format.vertical);
  const std::uint32_t id = format_keys_.intern(key_) - 1;
  if (id == formats_.size()) formats_.push_back(format);
  return id;
}

LabelMaker::Made LabelMaker::make(std::uint32_t format, Syntax syntax, std::string_view text) {
  key_.clear();
  append_bytes(key_, format, syntax);
  key_ += text;
  const StringId id = keys_.intern(key_);
  if (id == made_.size()) made_.push_back(make_new(formats_[format], syntax, text));
  return made_[id];
}

LabelMaker::Made LabelMaker::make_new(const LabelFormat& format, Syntax syntax, std::string_view text) {
  constexpr std::size_t kMostWarnings = 5;
  std::optional<Label> label;
  Size size;
  const bool markup = syntax == Syntax::kMarkup || syntax == Syntax::kMarkupRecord;
  if (syntax == Syntax::kRecord ||
      (syntax == Syntax::kMarkupRecord && lowered(text).find("<table") == std::string::npos)) {
    label = typesetter_.set_record(text, format.text, format.vertical, format.sizing.least, markup);
    if (label)
      size = format.sizing.fixed ? format.sizing.least : label->size;
    else if (styled_.warnings.size() < kMostWarnings)
      styled_.warnings.push_back("the record label '" + shortened(text, 60) +
                                 "' has unbalanced braces and is drawn as plain text");
  }
  if (!label) {
    if (markup && format.wrap == 0) {
      label = typesetter_.set_markup(text, format.text);
    } else {
      const auto read = syntax == Syntax::kLiteral ? read_literal_text : markup ? read_markup : read_dot_text;
      const RichText lines = read(text, format.text);
      label = typesetter_.set(format.wrap > 0 ? wrapped(lines, format.wrap) : lines);
    }
    size = size_around(label->size, format);
  }
  if (format.sizing.shrinks_label && label->size != size) shrink_to_fit(*label, size);
  if (label->runs.empty() && label->panels.empty() && label->dividers.empty() && label->fields.empty())
    return {0, size};
  styled_.labels.push_back(std::move(*label));
  return {static_cast<LabelId>(styled_.labels.size() - 1), size};
}

}  // namespace opweave
