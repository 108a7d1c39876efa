#include "core/style/sheet.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <functional>
#include <map>

#include "core/style/shapes.h"

namespace opweave {
namespace {

const std::vector<BuiltInStyle> kBuiltInStyles{
#include "built_in_styles.inc"
};

// Viridis and magma are by van der Walt and Smith (CC0), sampled at five stops.
const std::map<std::string, std::vector<Color>> kPalettes{
    {"heat", {rgb(0xfff3c4), rgb(0xfdc45a), rgb(0xf57c33), rgb(0xd42a26), rgb(0x7d0a2a)}},
    {"viridis", {rgb(0x440154), rgb(0x3b528b), rgb(0x21918c), rgb(0x5ec962), rgb(0xfde725)}},
    {"magma", {rgb(0x000004), rgb(0x51127c), rgb(0xb73779), rgb(0xfc8961), rgb(0xfcfdbf)}},
    {"diverging", {rgb(0x1f5fa8), rgb(0x8fc0dd), rgb(0xf5f5f5), rgb(0xf2a582), rgb(0xb3202c)}},
};

template <class Value>
std::vector<std::string> keys_of(const std::map<std::string, Value>& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

class SheetReader {
 public:
  explicit SheetReader(const std::string& file) : file_(file) {}

  StyleSheet read(std::string_view source) {
    toml::table root;
    try {
      root = toml::parse(source, std::string_view(file_));
    } catch (const toml::parse_error& error) {
      fail(error.source(), error.description());
    }
    read_table(root, {{"version", [&](Node node) { read_version(node); }},
                      {"theme", [&](Node node) { read_theme(node); }},
                      {"rule", [&](Node node) { read_rules(node); }}});
    return std::move(sheet_);
  }

 private:
  using Node = const toml::node&;
  using Keys = std::map<std::string, std::function<void(Node)>>;

  [[noreturn]] void fail(const toml::source_region& where, std::string_view problem) const {
    throw InputError(fmt::format("{}:{}:{}: {}", file_, where.begin.line, where.begin.column, problem));
  }
  [[noreturn]] void fail_unknown(const toml::source_region& where, std::string_view what,
                                 std::string_view word, const std::vector<std::string>& known) const {
    fail(where, fmt::format("unknown {} '{}'; did you mean '{}'?", what, word, nearest_word(word, known)));
  }

  void read_table(Node node, const Keys& keys) const {
    if (!node.is_table()) fail(node.source(), "expected a table of keys");
    for (const auto& [key, value] : *node.as_table()) {
      const auto found = keys.find(std::string(key.str()));
      if (found == keys.end()) fail_unknown(key.source(), "key", key.str(), keys_of(keys));
      found->second(value);
    }
  }

  [[nodiscard]] std::string text(Node node) const {
    if (!node.is_string()) fail(node.source(), "expected text in quotes");
    return node.as_string()->get();
  }
  [[nodiscard]] bool flag(Node node) const {
    if (!node.is_boolean()) fail(node.source(), "expected true or false");
    return node.as_boolean()->get();
  }
  [[nodiscard]] double number(Node node, double least, double most) const {
    const auto value = node.is_number() ? node.value<double>() : std::nullopt;
    if (!value || !(*value >= least && *value <= most))
      fail(node.source(), fmt::format("expected a number from {:g} to {:g}", least, most));
    return *value;
  }
  [[nodiscard]] std::pair<double, double> interval(Node node, double least, double most) const {
    const toml::array* ends = node.as_array();
    if (ends == nullptr || ends->size() != 2) fail(node.source(), "expected two numbers, such as [1, 10]");
    const double low = number((*ends)[0], least, most);
    return {low, number((*ends)[1], low, most)};
  }
  [[nodiscard]] Color color(Node node) const {
    const auto parsed = parse_color(text(node));
    if (!parsed)
      fail(node.source(), fmt::format("'{}' is not a colour; use #rrggbb or an X11 name", text(node)));
    return *parsed;
  }
  template <class Value>
  [[nodiscard]] Value choice(Node node, std::string_view what,
                             const std::map<std::string, Value>& options) const {
    const auto found = options.find(text(node));
    if (found == options.end()) fail_unknown(node.source(), what, text(node), keys_of(options));
    return found->second;
  }
  [[nodiscard]] Dash dash(Node node) const {
    return choice<Dash>(node, "dash",
                        {{"solid", Dash::kSolid}, {"dashed", Dash::kDashed}, {"dotted", Dash::kDotted}});
  }
  [[nodiscard]] std::string shape(Node node) const {
    if (!find_shape(text(node))) fail_unknown(node.source(), "shape", text(node), shape_names());
    return text(node);
  }
  [[nodiscard]] Query query(Node node) const {
    try {
      return parse_query(text(node));
    } catch (const QueryError& error) {
      fail(node.source(), error.what());
    }
  }
  [[nodiscard]] std::vector<Color> palette(Node node) const {
    if (!node.is_array()) return choice(node, "palette", kPalettes);
    std::vector<Color> stops;
    for (Node stop : *node.as_array()) stops.push_back(color(stop));
    if (stops.size() < 2) fail(node.source(), "a palette needs at least two colours");
    return stops;
  }

  void read_version(Node node) const {
    if (node.value<int>() != 1) fail(node.source(), "this opweave reads style files of version 1 only");
  }

  void read_theme(Node node) {
    Keys keys;
    for (const auto& [key, member] : {std::pair{"background", &Theme::background},
                                      {"text", &Theme::text},
                                      {"edge", &Theme::edge},
                                      {"return_edge", &Theme::return_edge},
                                      {"fold_edge", &Theme::fold_edge},
                                      {"first_half", &Theme::first_half},
                                      {"group", &Theme::group},
                                      {"highlight", &Theme::highlight}})
      keys[key] = [this, to = member](Node value) { sheet_.theme.push_back({to, color(value)}); };
    read_table(node, keys);
  }

  void read_rules(Node node) {
    if (!node.is_array()) fail(node.source(), "write each rule under [[rule]], with double brackets");
    for (Node table : *node.as_array()) sheet_.rules.push_back(read_rule(table));
  }

  [[nodiscard]] Keys property_keys(Properties& set) const {
    const auto colour = [this](std::optional<Color>& to) { return [this, &to](Node n) { to = color(n); }; };
    const auto words = [this](std::optional<std::string>& to) {
      return [this, &to](Node n) { to = text(n); };
    };
    const auto on_off = [this](std::optional<bool>& to) { return [this, &to](Node n) { to = flag(n); }; };
    const auto dashes = [this](std::optional<Dash>& to) { return [this, &to](Node n) { to = dash(n); }; };
    const auto amount = [this](std::optional<double>& to, double least, double most) {
      return [=, this, &to](Node n) { to = number(n, least, most); };
    };
    return {{"fill", colour(set.fill)},
            {"border", colour(set.border)},
            {"border_width", amount(set.border_width, 0, 100)},
            {"dash", dashes(set.dash)},
            {"shape", [this, &set](Node n) { set.shape = shape(n); }},
            {"rounded", on_off(set.rounded)},
            {"font", words(set.font)},
            {"font_size", amount(set.font_size, 1, 1000)},
            {"font_color", colour(set.font_color)},
            {"bold", on_off(set.bold)},
            {"italic", on_off(set.italic)},
            {"label", words(set.label)},
            {"show", words(set.show)},
            {"wrap", amount(set.wrap, 0, 1e6)},
            {"limit", amount(set.limit, 0, 1e6)},
            {"visible", on_off(set.visible)},
            {"mark", on_off(set.mark)},
            {"edge_color", colour(set.edge_color)},
            {"edge_width", amount(set.edge_width, 0, 100)},
            {"edge_dash", dashes(set.edge_dash)},
            {"edge_label", words(set.edge_label)},
            {"edge_visible", on_off(set.edge_visible)}};
  }

  [[nodiscard]] Rule read_rule(Node table) const {
    constexpr double kAny = std::numeric_limits<double>::max();
    Rule rule;
    // An option that stands for a style has no lines to point at.
    rule.place = file_.starts_with("--") ? file_ : fmt::format("{}:{}", file_, table.source().begin.line);
    rule.palette = kPalettes.at("heat");
    Keys keys = property_keys(rule.properties);
    keys["match"] = [&](Node n) { rule.match = query(n); };
    keys["legend"] = [&](Node n) { rule.legend = text(n); };
    keys["optional"] = [&](Node n) { rule.optional = flag(n); };
    keys["min_zoom"] = [&](Node n) { rule.min_zoom = number(n, 0, 1000); };
    keys["max_zoom"] = [&](Node n) { rule.max_zoom = number(n, 0, 1000); };
    keys["palette"] = [&](Node n) { rule.palette = palette(n); };
    keys["widths"] = [&](Node n) { std::tie(rule.thinnest, rule.thickest) = interval(n, 0, 100); };
    keys["range"] = [&](Node n) { rule.range = interval(n, -kAny, kAny); };
    keys["log"] = [&](Node n) { rule.logarithmic = flag(n); };
    constexpr std::array<const char*, kScaleCount> kScaleKeys{"fill_by", "edge_color_by", "border_width_by",
                                                              "edge_width_by"};
    for (std::size_t i = 0; i < kScaleCount; ++i)
      keys[kScaleKeys[i]] = [&, i](Node n) { rule.scales[i] = text(n); };
    read_table(table, keys);
    if (rule.min_zoom >= rule.max_zoom) fail(table.source(), "min_zoom must be less than max_zoom");
    if (rule.logarithmic && rule.range && rule.range->first <= 0)
      fail(table.source(), "the range of a logarithmic scale must lie above 0");
    return rule;
  }

  const std::string& file_;
  StyleSheet sheet_;
};

}  // namespace

void Properties::apply(const Properties& later) {
  if (later.fill) border = font_color = std::nullopt;
  const auto take = [&](auto... members) {
    ((later.*members ? void(this->*members = later.*members) : void()), ...);
  };
  using P = Properties;
  take(&P::fill, &P::border, &P::font_color, &P::edge_color, &P::border_width, &P::font_size, &P::edge_width,
       &P::wrap, &P::limit, &P::dash, &P::edge_dash, &P::shape, &P::font, &P::label, &P::edge_label, &P::bold,
       &P::italic, &P::rounded, &P::visible, &P::edge_visible, &P::mark, &P::show);
}

StyleSheet parse_style_sheet(std::string_view text, const std::string& file) {
  return SheetReader(file).read(text);
}

std::vector<StyleSheet> parse_styles(std::span<const StyleSource> sources) {
  std::vector<StyleSheet> sheets;
  for (const StyleSource& source : sources) sheets.push_back(parse_style_sheet(source.text, source.name));
  return sheets;
}

std::span<const BuiltInStyle> built_in_styles() { return kBuiltInStyles; }

const BuiltInStyle* find_built_in_style(std::string_view name) {
  for (const BuiltInStyle& style : kBuiltInStyles)
    if (style.name == name) return &style;
  return nullptr;
}

const StyleSheet& default_style_sheet() {
  static const StyleSheet sheet = parse_style_sheet(kBuiltInStyles.front().text, "default");
  return sheet;
}

}  // namespace opweave
