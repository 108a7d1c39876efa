#include <algorithm>
#include <array>
#include <charconv>

#include "importers/plain/plain.h"
#include "importers/plain/plain_graph.h"
#include "importers/text/strings.h"

namespace opweave {
namespace {

constexpr CharSet kBareValue = kWord.with("+-.");
// The path of a nested attribute is repeated for each value under it.
constexpr std::size_t kLongestKey = 256;

bool is_word(std::string_view given, std::string_view lower) {
  return std::ranges::equal(given, lower, [](char a, char b) { return (a | 0x20) == b; });
}

// 0 unless `name` is what stands between the & and the ; of a character.
char32_t character_named(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, char>, 5> kNames{
      {{"quot", '"'}, {"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"apos", '\''}}};
  for (const auto& [known, character] : kNames)
    if (name == known) return character;
  const bool is_hex = name.starts_with("#x");
  std::uint32_t code = 0;
  const char* const end = name.data() + name.size();
  if (!name.starts_with('#') ||
      std::from_chars(name.data() + (is_hex ? 2 : 1), end, code, is_hex ? 16 : 10).ptr != end)
    return 0;
  return code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : code;
}

class Reader {
 public:
  Reader(Scanner& in, const LoadOptions& options) : in_(in), options_(options), graph_(in, options) {}

  Graph read() && {
    builder_.graph().directed = false;
    // OGDF writes `directed` before the graph.
    for (std::string_view key; !is_word(key = in_.expect_word("'graph'"), "graph");) graph_value(key);
    entries([&](std::string_view key, std::size_t place) {
      if (is_word(key, "node")) return node(place);
      is_word(key, "edge") ? edge(place) : graph_value(key);
    });
    builder_.graph().graph_attrs = builder_.merge_attrs(0, graph_attrs_);
    if (in_.next() == ']') in_.fail("this ']' closes nothing");
    if (in_.rest().find('[') != std::string_view::npos && in_.rest().find("node") != std::string_view::npos &&
        options_.warn)
      options_.warn(in_.place(in_.offset()) +
                    ": the text from here on follows the end of the graph, and is left out");
    return std::move(graph_).finish("gml");
  }

 private:
  template <typename Entry>
  void entries(Entry entry) {
    const NestingGuard nested(depth_);
    in_.expect('[');
    const std::size_t opening = in_.offset() - 1;
    while (!in_.accept(']')) {
      if (in_.at_end()) in_.fail_unclosed(opening);
      const std::size_t place = in_.offset();
      entry(in_.expect_word("a key or ']'"), place);
    }
  }

  // GML has no backslash escapes.
  StringId scalar() {
    static constexpr CharSet kInString = CharSet("\"").complement();
    if (in_.next() != '"') return builder_.intern(in_.expect_word("a value", kBareValue));
    const std::size_t opening = in_.offset();
    in_.advance();
    std::string_view text = in_.take(kInString);
    if (!in_.take('"')) in_.fail_unclosed(opening);
    if (text.find('&') == std::string_view::npos) return builder_.intern(text);
    std::string decoded;
    while (!text.empty()) {
      const std::size_t end = text[0] == '&' ? text.substr(0, 12).find(';') : std::string_view::npos;
      const char32_t character = end == std::string_view::npos ? 0 : character_named(text.substr(1, end - 1));
      character == 0 ? decoded.push_back(text[0]) : append_utf8(decoded, character);
      text.remove_prefix(character == 0 ? 1 : end + 1);
    }
    return builder_.intern(decoded);
  }

  // A nested value gets a name such as `graphics.x`. A key that is repeated is a list.
  void attribute(std::string_view key, std::vector<Attr>& attrs) {
    if (key.size() > kLongestKey) in_.fail("a key with those around it passes the limit of 256 bytes");
    if (in_.next() == '[')
      return entries([&](std::string_view inner, std::size_t) {
        attribute(std::string(key).append(".").append(inner), attrs);
      });
    const Attr attr{builder_.intern(key), scalar()};
    if (attrs.empty() || attrs.back().key != attr.key) return attrs.push_back(attr);
    const StringTable& strings = builder_.graph().strings;
    const std::string_view list = strings[attrs.back().value];
    if (!list.ends_with("..."))
      attrs.back().value = builder_.intern(
          std::string(list).append(", ").append(list.size() > kLongestKey ? "..." : strings[attr.value]));
  }

  void graph_value(std::string_view key) {
    if (!is_word(key, "directed")) return attribute(key, graph_attrs_);
    const StringId value = scalar();
    builder_.graph().directed = builder_.graph().strings[value] != "0";
  }

  void node(std::size_t place) {
    std::optional<StringId> id;
    StringId label = kEmptyString;
    attrs_.clear();
    entries([&](std::string_view key, std::size_t) {
      if (is_word(key, "id")) return void(id = scalar());
      is_word(key, "label") ? void(label = scalar()) : attribute(key, attrs_);
    });
    if (!id) in_.fail_at(place, "this node has no id");
    graph_.add_node(*id, place, attrs_, kNone, label);
  }

  void edge(std::size_t place) {
    std::optional<StringId> source, target;
    attrs_.clear();
    entries([&](std::string_view key, std::size_t) {
      if (is_word(key, "source")) return void(source = scalar());
      is_word(key, "target") ? void(target = scalar()) : attribute(key, attrs_);
    });
    if (!source || !target) in_.fail_at(place, "this edge needs a source and a target");
    graph_.add_edge(*source, *target, place, attrs_);
  }

  Scanner& in_;
  const LoadOptions& options_;
  PlainGraph graph_;
  GraphBuilder& builder_ = graph_.builder();
  std::vector<Attr> attrs_, graph_attrs_;
  int depth_ = 0;
};

}  // namespace

bool starts_gml(std::string_view text) {
  Scanner in({"", text}, {.hash = true});
  std::string_view key = in.take(kWord);
  // Few files have more than these in front.
  for (int i = 0; i < 4 && (is_word(key, "creator") || is_word(key, "version") || is_word(key, "directed"));
       ++i) {
    if (in.accept('"')) {
      in.advance(std::min(in.rest().find('"'), in.rest().size() - 1) + 1);
    } else {
      in.take(kBareValue);
    }
    in.next();
    key = in.take(kWord);
  }
  if (!is_word(key, "graph") || !in.accept('[')) return false;
  // In DOT, `graph [` comes before `name=value`.
  in.next();
  return in.take(kWord).empty() ? in.at_end() || in.peek() == ']' : in.next() != '=';
}

Graph read_gml(const Text& text, const LoadOptions& options) {
  Scanner in(text, {.hash = true});
  return in.with_place([&] { return Reader(in, options).read(); });
}

}  // namespace opweave
