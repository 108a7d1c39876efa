// A node's look is the default style, then its DOT attributes, then the user's rules.
#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "core/query/folded_nodes.h"
#include "core/query/loop_trips.h"
#include "core/style/cascade.h"
#include "core/style/label_maker.h"
#include "core/style/label_template.h"
#include "core/style/numbers.h"
#include "core/style/shapes.h"
#include "core/style/shown_numbers.h"
#include "core/style/styled.h"
#include "core/views/junction.h"

namespace opweave {
namespace {

constexpr Sizing kOpSizing{{900, 400}, {200, 90}}, kValueSizing{{400, 280}, {160, 70}};
constexpr Sizing kJunctionSizing{{140, 140}, {0, 0}, true};
constexpr double kEdgeLabelPoints = 10, kTitlePoints = 12;

// What all nodes with the same rules and the same attributes, labels apart, have in common.
struct NodeStyle {
  LookId look = 0;
  std::uint32_t format = 0;
  const LabelTemplate* label = nullptr;  // Null: DOT's label.
  const LabelTemplate* edge_label = nullptr;
  const ShownNumbers* numbers = nullptr;
  std::size_t limit = 0;
  bool record = false, labelled = true;
  std::uint32_t user_outcome = 0;
};

// A colour that stands for the node when its fill and border merge.
Color far_color(const NodeLook& look, const Theme& theme) {
  const Color fill = over(look.fill, theme.background), ground = theme.background;
  if (std::abs(fill.r - ground.r) + std::abs(fill.g - ground.g) + std::abs(fill.b - ground.b) > 240)
    return fill;
  return mix(fill, look.border.a == 0 ? theme.edge : over(look.border, fill), 0.65);
}

class Styler {
 public:
  Styler(const Graph& graph, TextMeasurer& measurer, const StyleOptions& options)
      : graph_(graph),
        dot_(graph.format == "dot"),
        provenance_(options.folded == nullptr ? Provenance{} : options.folded->provenance()),
        fields_(graph, options.data, provenance_),
        labels_(styled_, measurer) {
    if (const auto ground = DotAttrs(graph, graph.graph_attrs).color("bgcolor"); ground && dot_)
      styled_.theme.background = over(*ground, styled_.theme.background);
    for (const Rule& rule : default_style_sheet().rules) default_rules_.push_back(bind_rule(rule, fields_));
    for (const StyleSheet& sheet : options.sheets) {
      for (const ThemeSetting& setting : sheet.theme) styled_.theme.*setting.member = setting.color;
      for (const Rule& rule : sheet.rules) add_user_rule(rule, options.folded);
    }
    defaults_ = cascade(default_rules_, graph.node_count(), 1);
  }

  Styled run() && {
    styled_.size.resize(graph_.node_count());
    for (const double zoom : zoom_steps(user_rules_)) {
      user_ = cascade(user_rules_, graph_.node_count(), zoom);
      styled_.bands.emplace_back().from_zoom = zoom;
      style_nodes(styled_.bands.back());
      style_edges(styled_.bands.back());
    }
    style_groups();
    style_caption();
    if (dot_) style_side_labels();
    if (dot_)
      for (std::string& warning : unsupported_attrs(graph_)) styled_.warnings.push_back(std::move(warning));
    make_legend();
    return std::move(styled_);
  }

 private:
  void add_user_rule(const Rule& rule, FoldedNodes* folded) {
    user_rules_.push_back(bind_rule(rule, fields_, folded));
    const std::vector<NodeId>& marked = user_rules_.back().marked;
    styled_.marked.insert(styled_.marked.end(), marked.begin(), marked.end());
    if (rule.properties.show) titles_show_ = numbers_of(rule.properties.show);
    if (rule.optional) return;
    if (const auto& show = rule.properties.show; show && fields_.find(*show).kind == FieldRef::Kind::kUnknown)
      styled_.warnings.push_back(rule.place + ": no node has a field '" + *show + "'");
    if (const std::string problem = missing_field(rule.match, fields_);
        !problem.empty() && (folded == nullptr || !folded->knows_fields_of(rule.match)))
      styled_.warnings.push_back(rule.place + ": " + problem);
    const auto scales = std::count_if(rule.scales.begin(), rule.scales.end(),
                                      [](const std::string& field) { return !field.empty(); });
    if (std::ssize(user_rules_.back().scale_legend) < scales)
      styled_.warnings.push_back(rule.place + ": no matching node has a number for this rule's scale");
    for (const auto& text : {rule.properties.label, rule.properties.edge_label})
      if (text && !template_of(text)->unknown_fields().empty())
        styled_.warnings.push_back(rule.place + ": no node has a field '" +
                                   template_of(text)->unknown_fields()[0] + "'");
  }

  const LabelTemplate* template_of(const std::optional<std::string>& text) {
    return text ? &templates_.try_emplace(*text, *text, fields_).first->second : nullptr;
  }

  const ShownNumbers* numbers_of(const std::optional<std::string>& field) {
    return field ? &numbers_.try_emplace(*field, *field, fields_).first->second : nullptr;
  }

  // Adds a line to the label that is being made.
  void append_line(const std::string& line, Syntax syntax) {
    if (line.empty() || syntax == Syntax::kRecord || syntax == Syntax::kMarkupRecord) return;
    if (syntax == Syntax::kMarkup && text_.find("</") != std::string::npos && dot_) return;
    text_ += syntax == Syntax::kMarkup ? "<br/>" + escape_markup(line) : "\n" + line;
  }

  template <class Value>
  static std::uint32_t add_shared(std::vector<Value>& values, const Value& value) {
    // Sharing only saves memory, so a short search will do.
    constexpr std::size_t kSearched = 256;
    for (std::size_t i = 0; i < std::min(values.size(), kSearched); ++i)
      if (values[i] == value) return static_cast<std::uint32_t>(i);
    values.push_back(value);
    return static_cast<std::uint32_t>(values.size() - 1);
  }

  // The default style's pale fills would glare on a dark ground.
  [[nodiscard]] Properties themed(Properties set) const {
    if (!is_dark(styled_.theme.background) || !set.border) return set;
    const double paler = std::clamp(styled_.theme.background.g / 160.0, 0.2, 0.85);
    set.border = mix(*set.border, rgb(0xffffff), is_dark(set.fill.value_or(Color{})) ? 0.85 : paler);
    set.fill = mix(styled_.theme.background, *set.border, 0.3);
    return set;
  }

  [[nodiscard]] NodeLook look_of(const Properties& set, std::uint32_t shape) const {
    const Theme& theme = styled_.theme;
    NodeLook look;
    look.shape = shape;
    look.fill = set.fill.value_or(Color{});
    const Color ground = over(look.fill, theme.background);
    const Color contrast = is_dark(ground) != is_dark(theme.text) ? theme.text
                           : is_dark(ground)                      ? rgb(0xffffff)
                                                                  : Theme{}.text;
    look.border = set.border.value_or(look.fill.a == 0 ? theme.text : mix(ground, theme.text, 0.45));
    look.text = set.font_color.value_or(contrast);
    look.border_width = static_cast<float>(set.border_width.value_or(1) * kPoint);
    look.dash = set.dash.value_or(Dash::kSolid);
    look.rounded = set.rounded.value_or(false);
    look.visible = set.visible.value_or(true);
    look.far = far_color(look, theme);
    return look;
  }

  NodeStyle make_node_style(NodeId v) {
    const Cascade::Outcome& base = defaults_.outcomes[defaults_.outcome_of_node[v]];
    const Cascade::Outcome& user = user_.outcomes[user_.outcome_of_node[v]];
    Properties set = themed(base.properties);
    const Rule* filled_by = base.filled_by;
    Shape shape;
    Sizing sizing = graph_.kind[v] == NodeKind::kOp ? kOpSizing : kValueSizing;
    if (dot_) {
      DotNode node = read_dot_node({graph_, graph_.node_attrs[v]});
      if (node.own_colors) {
        filled_by = nullptr;
        if (!node.properties.border)
          node.properties.border = mix(styled_.theme.edge, styled_.theme.text, 0.6);
      } else {
        node.properties.fill = set.fill;
        node.properties.border = set.border;
      }
      set = std::move(node.properties);
      shape = std::move(node.shape);
      sizing = node.sizing;
    }
    set.apply(user.properties);
    if (user.filled_by != nullptr) filled_by = user.filled_by;
    // Rules are written for ops and values, and must not blow a junction up into one.
    if (is_junction(graph_, v)) {
      set.shape = "point";
      set.fill = set.border = mix(styled_.theme.edge, styled_.theme.text, 0.4);
      sizing = kJunctionSizing;
      filled_by = nullptr;
    }

    NodeStyle style;
    style.record = shape.name.ends_with("record");
    if (set.shape) shape = find_shape(*set.shape).value_or(shape);
    style.labelled = shape.name != "point";
    NodeLook look = look_of(set, add_shared(styled_.shapes, shape));
    look.own_color = filled_by == nullptr || user.filled_by != nullptr;
    style.look = add_shared(styled_.node_looks, look);
    const Direction direction = read_direction(graph_);
    style.format = labels_.add_format({text_style_of(set, 14), static_cast<int>(set.wrap.value_or(0)), sizing,
                                       room_for_label(shape), shape.regular, shape.outlines,
                                       direction == Direction::kRight || direction == Direction::kLeft});
    style.label = template_of(set.label);
    style.edge_label = template_of(set.edge_label);
    style.numbers = numbers_of(set.show);
    style.limit = static_cast<std::size_t>(set.limit.value_or(0));
    style.user_outcome = user_.outcome_of_node[v];
    if (filled_by != nullptr && styled_.node_looks[style.look].visible)
      look_of_rule_.try_emplace(filled_by, style.look);
    return style;
  }

  // Equal for DOT attribute lists that differ only in their text.
  std::uint32_t class_of_list(AttrListId list) {
    if (list == 0) return 0;
    if (class_of_list_.empty()) class_of_list_.resize(graph_.first_attr.size());
    if (class_of_list_[list] != 0) return class_of_list_[list];
    std::string key = ".";
    for (const Attr& attr : graph_.attrs(list)) {
      const std::string_view name = graph_.strings[attr.key];
      if (!name.ends_with("label") && name != "tooltip" && name != "pos" && name != "id")
        append_bytes(key, attr.key, name.ends_with("port") ? attr.key : attr.value);
    }
    return class_of_list_[list] = list_classes_.intern(key);
  }

  LabelMaker::Made template_label(const LabelTemplate& label, NodeId v, std::size_t limit,
                                  std::uint32_t format, const std::string& last_line = {}) {
    const Syntax syntax = label.is_markup() ? Syntax::kMarkup : Syntax::kLiteral;
    text_.clear();
    label.expand(fields_, v, limit, text_, &short_texts_);
    append_line(last_line, syntax);
    const LabelMaker::Made made = labels_.make(format, syntax, text_);
    if (dot_ && made.label != 0) styled_.labels[made.label].from_rule = true;
    return made;
  }

  LabelMaker::Made dot_label(const Attr* label, DotNames names, std::uint32_t format,
                             Syntax syntax = Syntax::kDot, std::size_t limit = 0,
                             const std::string& last_line = {}) {
    const bool markup = label != nullptr && label->html;
    if (markup) syntax = syntax == Syntax::kRecord ? Syntax::kMarkupRecord : Syntax::kMarkup;
    names.directed = graph_.directed;
    if (names.graph.empty()) names.graph = graph_.title;
    text_.clear();
    substitute_names(label == nullptr ? "\\N" : graph_.strings[label->value], names, markup, text_);
    if (limit > 0 && syntax == Syntax::kDot) text_ = shortened(text_, limit);
    append_line(last_line, syntax);
    return labels_.make(format, syntax, text_);
  }

  LabelMaker::Made node_label(NodeId v, const NodeStyle& style) {
    if (!style.labelled) return labels_.make(style.format, Syntax::kLiteral, "");
    const std::string number = style.numbers == nullptr ? std::string() : style.numbers->of_node(v);
    if (style.label != nullptr) return template_label(*style.label, v, style.limit, style.format, number);
    return dot_label(DotAttrs(graph_, graph_.node_attrs[v]).find("label"),
                     {.node = graph_.strings[graph_.name[v]]}, style.format,
                     style.record ? Syntax::kRecord : Syntax::kDot, style.limit, number);
  }

  void style_nodes(ZoomBand& band) {
    band.node_look.resize(graph_.node_count());
    band.node_label.resize(graph_.node_count());
    style_of_node_.resize(graph_.node_count());
    node_styles_.clear();
    StringTable keys;
    for (NodeId v = 0; v < graph_.node_count(); ++v) {
      const std::array key{defaults_.outcome_of_node[v], user_.outcome_of_node[v],
                           dot_ ? class_of_list(graph_.node_attrs[v]) : 0, is_junction(graph_, v) ? 1U : 0U};
      const std::uint32_t id = keys.intern({reinterpret_cast<const char*>(key.data()), sizeof key}) - 1;
      if (id == node_styles_.size()) node_styles_.push_back(make_node_style(v));
      style_of_node_[v] = id;
      const LabelMaker::Made made = node_label(v, node_styles_[id]);
      band.node_look[v] = node_styles_[id].look;
      band.node_label[v] = made.label;
      Size& size = styled_.size[v];
      size = {std::max(size.width, made.node_size.width), std::max(size.height, made.node_size.height)};
    }
  }

  LookId make_edge_look(AttrListId list, const Properties& user, bool ends_visible) {
    EdgeLook look;
    look.color = dot_ ? mix(styled_.theme.edge, styled_.theme.text, 0.4) : styled_.theme.edge;
    look.above_nodes = !graph_.attr(list, "headport").empty() || !graph_.attr(list, "tailport").empty();
    look.text = styled_.theme.text;
    look = read_dot_edge({graph_, list}, look, graph_.directed);
    if (!dot_) look.arrow_length *= 0.8F;
    if (!dot_ && graph_.attr(list, "control") == "true") look.dash = Dash::kDotted;
    if (user.edge_color) look.color = *user.edge_color;
    look.own_color |= user.edge_color.has_value();
    if (user.edge_width) {
      look.width = static_cast<float>(*user.edge_width * kPoint);
      look.arrow_length = std::max(look.arrow_length, 3 * look.width);
    }
    look.dash = user.edge_dash.value_or(look.dash);
    look.visible = user.edge_visible.value_or(look.visible) && ends_visible;
    return add_shared(styled_.edge_looks, look);
  }

  std::uint32_t text_format(const Properties& set, double default_points) {
    LabelFormat format;
    format.text = text_style_of(set, default_points);
    return labels_.add_format(format);
  }

  LabelId edge_label(EdgeId e, const NodeStyle& from) {
    if (from.edge_label != nullptr)
      return template_label(*from.edge_label, graph_.tail[e], from.limit, text_format({}, kEdgeLabelPoints))
          .label;
    if (graph_.edge_attrs[e] == 0) return 0;
    const DotAttrs attrs(graph_, graph_.edge_attrs[e]);
    const Attr* label = attrs.find("label");
    if (label == nullptr || label->value == kEmptyString) label = attrs.find("xlabel");
    if (label == nullptr || label->value == kEmptyString) return 0;
    if (!dot_)
      return labels_.make(text_format({}, kEdgeLabelPoints), Syntax::kLiteral, graph_.strings[label->value])
          .label;
    return dot_label(label,
                     {.tail = graph_.strings[graph_.name[graph_.tail[e]]],
                      .head = graph_.strings[graph_.name[graph_.head[e]]]},
                     text_format(read_dot_font(attrs), 14))
        .label;
  }

  void style_edges(ZoomBand& band) {
    band.edge_look.resize(graph_.edge_count());
    band.edge_label.resize(graph_.edge_count());
    std::unordered_map<std::uint64_t, LookId> looks;
    std::uint64_t last_key = ~std::uint64_t{0};
    LookId look = 0;
    const auto shown = [&](NodeId v) {
      return user_.outcomes[user_.outcome_of_node[v]].properties.visible.value_or(true);
    };
    for (EdgeId e = 0; e < graph_.edge_count(); ++e) {
      const NodeStyle& from = node_styles_[style_of_node_[graph_.tail[e]]];
      const bool ends_visible = shown(graph_.tail[e]) && shown(graph_.head[e]);
      const std::uint64_t key = std::uint64_t{class_of_list(graph_.edge_attrs[e])} << 32 |
                                from.user_outcome << 1 | (ends_visible ? 1 : 0);
      if (key != last_key) {
        const auto [found, fresh] = looks.try_emplace(key);
        if (fresh)
          found->second = make_edge_look(graph_.edge_attrs[e], user_.outcomes[from.user_outcome].properties,
                                         ends_visible);
        look = found->second;
        last_key = key;
      }
      band.edge_look[e] = look;
      band.edge_label[e] = edge_label(e, from);
    }
  }

  void style_groups() {
    const Theme& theme = styled_.theme;
    Properties plain;
    plain.fill = faded(theme.group, 0.04);
    plain.border = faded(theme.group, 0.55);
    plain.font_color = mix(theme.group, theme.text, 0.35);
    plain.rounded = plain.bold = true;
    const LookId plain_look = add_shared(styled_.node_looks, look_of(plain, 0));
    const std::uint32_t plain_format = text_format(plain, kTitlePoints);
    const std::vector<std::int64_t> trips = trips_of_groups(graph_, provenance_);
    for (GroupId g = 0; g < graph_.group_count(); ++g) {
      const std::string_view name = graph_.strings[graph_.group_name[g]];
      std::string number = titles_show_ == nullptr ? "" : titles_show_->of_group(g);
      if (!number.empty()) number.insert(0, ": ");
      if (graph_.group_attrs[g] != 0 && !graph_.attr(graph_.group_attrs[g], "repeat").empty()) {
        Properties repeat = plain;
        repeat.border = theme.group;
        repeat.border_width = 2.2;
        styled_.group_look.push_back(add_shared(styled_.node_looks, look_of(repeat, 0)));
        const bool varies = graph_.attr(graph_.group_attrs[g], "shapes_vary") == "true";
        const std::string title = std::string(name) + (varies ? ", shapes vary" : "") + number;
        styled_.group_label.push_back(
            labels_.make(text_format(repeat, 2 * kTitlePoints), Syntax::kLiteral, title).label);
        styled_.group_align.push_back(Align::kLeft);
        continue;
      }
      if (!dot_) {
        styled_.group_look.push_back(plain_look);
        const std::string title =
            shortened(name, 40) + (trips[g] > 0 ? " ×" + with_commas(trips[g]) : "") + number;
        styled_.group_label.push_back(labels_.make(plain_format, Syntax::kLiteral, title).label);
        styled_.group_align.push_back(Align::kLeft);
        continue;
      }
      const DotAttrs attrs(graph_, graph_.group_attrs[g]);
      Properties set = read_dot_cluster(attrs);
      if (!set.fill && !set.border) set.fill = plain.fill;
      if (!set.border) set.border = theme.group;
      const Attr* label = attrs.find("label");
      const std::string_view side = attrs.text("labeljust");
      styled_.group_look.push_back(add_shared(styled_.node_looks, look_of(set, 0)));
      styled_.group_label.push_back(
          label == nullptr ? 0 : dot_label(label, {.graph = name}, text_format(set, 14)).label);
      styled_.group_align.push_back(side.starts_with('l')   ? Align::kLeft
                                    : side.starts_with('r') ? Align::kRight
                                                            : Align::kCentre);
    }
  }

  void style_side_labels() {
    using Place = SideLabel::Place;
    const auto add = [&](Place place, std::int32_t id, const DotAttrs& attrs, const Attr* label,
                         const DotNames& names) {
      if (label == nullptr || attrs.has_style("invis")) return;
      Properties set = read_dot_font(attrs);
      if (const auto size = attrs.number("labelfontsize", 1, 1000)) set.font_size = size;
      if (const auto color = attrs.color("labelfontcolor")) set.font_color = color;
      if (!attrs.text("labelfontname").empty())
        set.font = parse_font_name(attrs.text("labelfontname")).family;
      if (const LabelId made = dot_label(label, names, text_format(set, 14)).label; made != 0)
        styled_.side_labels.push_back({place, id, made, set.font_color.value_or(styled_.theme.text)});
    };
    const auto name = [&](NodeId v) { return graph_.strings[graph_.name[v]]; };
    for (const auto& [key, place] :
         {std::pair{"xlabel", Place::kNode}, {"headlabel", Place::kHead}, {"taillabel", Place::kTail}}) {
      if (graph_.strings.find(key) == kEmptyString) continue;
      const std::vector<AttrListId>& lists = place == Place::kNode ? graph_.node_attrs : graph_.edge_attrs;
      for (std::int32_t id = 0; id < lists.size(); ++id) {
        const DotAttrs attrs(graph_, lists[id]);
        add(place, id, attrs, attrs.find(key),
            place == Place::kNode ? DotNames{.node = name(id)}
                                  : DotNames{.tail = name(graph_.tail[id]), .head = name(graph_.head[id])});
      }
    }
  }

  void style_caption() {
    const DotAttrs attrs(graph_, graph_.graph_attrs);
    const Attr* label = attrs.find("label");
    if (!dot_ || label == nullptr) return;
    const Properties set = read_dot_font(attrs);
    styled_.caption = dot_label(label, {}, text_format(set, 14)).label;
    styled_.caption_on_top = attrs.text("labelloc").starts_with('t');
    styled_.caption_color = set.font_color.value_or(styled_.theme.text);
  }

  void add_to_legend(const BoundRule& bound) {
    const Rule& rule = *bound.rule;
    const Properties& set = rule.properties;
    styled_.legend.insert(styled_.legend.end(), bound.scale_legend.begin(), bound.scale_legend.end());
    if (rule.legend.empty() || !bound.scale_legend.empty()) return;
    if (const auto found = look_of_rule_.find(&rule); found != look_of_rule_.end()) {
      const NodeLook& look = styled_.node_looks[found->second];
      styled_.legend.push_back({LegendEntry::Kind::kSwatch, rule.legend, {look.fill, look.border}, "", ""});
    } else if (!set.fill && std::count(bound.selected.begin(), bound.selected.end(), 1) > 0) {
      if (set.border)
        styled_.legend.push_back({LegendEntry::Kind::kSwatch, rule.legend, {Color{}, *set.border}, "", ""});
      else if (set.edge_color)
        styled_.legend.push_back({LegendEntry::Kind::kLine, rule.legend, {*set.edge_color}, "", ""});
    }
  }

  void make_legend() {
    for (const BoundRule& bound : default_rules_) add_to_legend(bound);
    for (LegendEntry& entry : styled_.legend) entry.of_default_style = true;
    for (const BoundRule& bound : user_rules_) add_to_legend(bound);
    std::sort(styled_.marked.begin(), styled_.marked.end());
    styled_.marked.erase(std::unique(styled_.marked.begin(), styled_.marked.end()), styled_.marked.end());
  }

  const Graph& graph_;
  const bool dot_;
  Styled styled_;
  Provenance provenance_;
  NodeFields fields_;
  LabelMaker labels_;
  ShortTexts short_texts_;
  std::vector<BoundRule> default_rules_, user_rules_;
  Cascade defaults_, user_;
  std::map<std::string, LabelTemplate> templates_;
  std::map<std::string, ShownNumbers> numbers_;
  const ShownNumbers* titles_show_ = nullptr;   // Of the last rule that shows a number.
  std::map<const Rule*, LookId> look_of_rule_;  // Of the rules whose fill shows.
  std::vector<std::uint32_t> class_of_list_;
  StringTable list_classes_;
  std::vector<NodeStyle> node_styles_;  // Of the current band.
  std::vector<std::uint32_t> style_of_node_;
  std::string text_;
};

}  // namespace

Styled style_graph(const Graph& graph, TextMeasurer& measurer, const StyleOptions& options) {
  return Styler(graph, measurer, options).run();
}

}  // namespace opweave
