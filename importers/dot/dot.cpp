#include "importers/dot/dot.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/graph_builder.h"
#include "core/large_arrays.h"
#include "importers/dot/lexer.h"
#include "importers/dot/ops.h"
#include "importers/dot/subgraphs.h"
#include "importers/text/trailer.h"

namespace opweave::dot {
namespace {

// Reads one graph, from its header to its closing brace, which stays the lexer's token.
class Parser {
 public:
  Parser(Lexer& lexer, const LoadOptions& options) : lexer_(lexer), token_(lexer.token()) {
    subgraphs_[kRoot].attrs = given_graph_attrs_ = list_of(options.graph_defaults);
    scope_ = given_ = {kRoot, list_of(options.node_defaults), list_of(options.edge_defaults)};
  }

  // `bytes` is about how much text the graph has, if that is known.
  Graph parse(std::size_t bytes) && {
    constexpr std::size_t kBytesPerNode = 48, kBytesPerEdge = 24;
    builder_.reserve(std::min<std::size_t>(bytes / kBytesPerNode, kMaxNodes),
                     std::min<std::size_t>(bytes / kBytesPerEdge, kMaxEdges));
    parse_header();
    parse_block();
    subgraphs_.add_to(builder_);
    name_ops(graph_);
    graph_.format = "dot";
    graph_.ops_top_level = graph_.ops_total = graph_.node_count();
    return std::move(builder_).finish();
  }

 private:
  struct Scope {
    SubgraphId subgraph = kRoot;
    AttrListId node_defaults = 0, edge_defaults = 0;
  };

  struct RememberedList {
    std::string_view text;
    AttrListId base = 0, merged = 0;
  };

  struct End {
    NodeId node = kNone;
    StringId port = kEmptyString;
  };

  AttrListId list_of(const std::vector<Setting>& settings) {
    attrs_.clear();
    for (const Setting& setting : settings) attrs_.push_back(builder_.attr(setting.key, setting.value));
    return builder_.merge_attrs(0, attrs_);
  }

  [[noreturn]] void fail_expected(std::string_view what) {
    lexer_.scanner().seek(token_.offset);
    lexer_.scanner().fail_expected(what);
  }

  bool accept(char symbol) {
    if (!token_.is(symbol)) return false;
    lexer_.advance();
    return true;
  }

  StringId expect_id(std::string_view what) {
    if (token_.kind != TokenKind::kId) fail_expected(what);
    const StringId id = builder_.intern(token_.text);
    lexer_.advance();
    return id;
  }

  void parse_header() {
    strict_ = token_.kind == TokenKind::kStrict;
    if (strict_) lexer_.advance();
    if (token_.kind != TokenKind::kGraph && token_.kind != TokenKind::kDigraph)
      fail_expected("'graph' or 'digraph'");
    graph_.directed = token_.kind == TokenKind::kDigraph;
    lexer_.advance();
    if (token_.kind == TokenKind::kId) graph_.title = graph_.strings[expect_id("a name")];
  }

  void parse_block() {
    const std::size_t opening = token_.offset;
    if (!accept('{')) fail_expected("'{'");
    while (!token_.is('}')) {
      if (token_.kind == TokenKind::kEnd)
        fail_expected("'}' to close the '{' at " + lexer_.scanner().place(opening));
      if (!accept(';') && !parse_plain_statements()) parse_statement();
    }
  }

  static bool ends_statement(Scanner& in) {
    return in.take(';') || (in.peek() == '\n' && (kWord(in.next()) || in.peek() == '"'));
  }

  // `a -> b;` and `a [remembered];` are nearly all of a generated file, and are read without tokens.
  // Returns whether there were any.
  bool parse_plain_statements() {
    if (token_.kind != TokenKind::kId || strict_) return false;
    Scanner in = lexer_.scanner();
    const std::string_view sign = graph_.directed ? "->" : "--";
    std::size_t start = token_.offset;
    for (in.seek(start);; start = in.offset()) {
      const std::string_view first = take_plain_id(in);
      if (first.empty()) break;
      lexer_.scanner().seek(in.offset());  // Where a limit is reported.
      if (in.next() == '[') {
        in.advance();
        const std::string_view text = list_text(in);
        const RememberedList& known = remembered(text);
        in.advance(text.size());
        if (text.empty() || known.text != text || !ends_statement(in)) break;
        AttrListId& list = graph_.node_attrs[node_named(builder_.intern(first))];
        if (list != known.base) break;
        list = known.merged;
      } else {
        const std::string_view second = in.accept(sign) ? take_plain_id(in) : "";
        if (second.empty() || !ends_statement(in)) break;
        const NodeId tail = node_named(builder_.intern(first));
        builder_.add_edge(tail, node_named(builder_.intern(second)), 0, scope_.edge_defaults);
      }
    }
    const bool has_read = start != token_.offset;
    lexer_.scanner().seek(start);
    lexer_.advance();
    return has_read;
  }

  void parse_statement() {
    const TokenKind kind = token_.kind;
    if (kind == TokenKind::kGraph || kind == TokenKind::kNode || kind == TokenKind::kEdge) {
      lexer_.advance();
      if (!token_.is('[')) fail_expected("'[' (a node with a keyword for its name needs quotes)");
      parse_attr_lists();
      set_defaults(kind);
    } else if (kind != TokenKind::kId) {
      parse_chain(std::nullopt);
    } else if (const StringId id = expect_id("a statement"); token_.is('=')) {
      attrs_.assign(1, parse_value(id));
      set_defaults(TokenKind::kGraph);
    } else {
      parse_chain(id);
    }
  }

  void set_defaults(TokenKind kind) {
    Subgraph& subgraph = subgraphs_[scope_.subgraph];
    const auto set = [&](AttrListId& list) { list = builder_.merge_attrs(list, attrs_); };
    if (kind == TokenKind::kGraph) {
      set(subgraph.attrs);
      subgraph.has_own_attrs = true;
    } else {
      set(kind == TokenKind::kNode ? scope_.node_defaults : scope_.edge_defaults);
      set(kind == TokenKind::kNode ? subgraph.own_node_defaults : subgraph.own_edge_defaults);
    }
    if (scope_.subgraph != kRoot) return;
    // As in Graphviz, the command line wins over the statements of the outermost graph.
    subgraph.attrs = merged(subgraph.attrs, given_graph_attrs_);
    scope_ = {kRoot, merged(scope_.node_defaults, given_.node_defaults),
              merged(scope_.edge_defaults, given_.edge_defaults)};
  }

  Attr parse_value(StringId key) {
    if (!accept('=')) fail_expected("'=' after an attribute's name (quote a value that has spaces or signs)");
    const bool html = token_.html;
    return {key, expect_id("an attribute's value"), html};
  }

  // At a '['. Returns the offset behind its ']'.
  std::size_t parse_attr_list() {
    for (lexer_.advance(); !token_.is(']');) {
      attrs_.push_back(parse_value(expect_id("an attribute or ']'")));
      if (!accept(',')) accept(';');
    }
    const std::size_t end = token_.offset + 1;
    lexer_.advance();
    return end;
  }

  void parse_attr_lists() {
    attrs_.clear();
    while (token_.is('[')) parse_attr_list();
  }

  // From behind a '[' through the next ']', or nothing if that is far off.
  static std::string_view list_text(const Scanner& in) {
    constexpr std::size_t kLongestRemembered = 256;
    const std::string_view window = in.rest().substr(0, kLongestRemembered);
    return window.substr(0, window.find(']') + 1);
  }

  RememberedList& remembered(std::string_view text) {
    return remembered_[std::hash<std::string_view>{}(text) % remembered_.size()];
  }

  // Generated files repeat a few lists many times over, so a list is remembered by its text.
  AttrListId parse_node_attrs(AttrListId base) {
    if (!token_.is('[')) return base;
    Scanner& scanner = lexer_.scanner();
    const std::string_view text = list_text(scanner);
    RememberedList& known = remembered(text);
    if (!text.empty() && known.text == text && known.base == base) {
      scanner.advance(text.size());
      lexer_.advance();
      base = known.merged;
    } else {
      const std::size_t end = scanner.offset() + text.size();
      attrs_.clear();
      const bool is_whole = parse_attr_list() == end;
      const AttrListId merged = builder_.merge_attrs(base, attrs_);
      if (is_whole) known = {text, base, merged};
      base = merged;
    }
    parse_attr_lists();
    return builder_.merge_attrs(base, attrs_);
  }

  // A node statement, a subgraph, or edges between any number of either.
  // The sides of enclosing statements stay below this one's in `ends_` and `side_starts_`.
  void parse_chain(std::optional<StringId> first_name) {
    const std::size_t first_end = ends_.size();
    const std::size_t first_side = side_starts_.size();
    while (true) {
      side_starts_.push_back(ends_.size());
      parse_side(std::exchange(first_name, std::nullopt), side_starts_.size() > first_side + 1);
      if (!at_edge_operator()) break;
      if ((token_.kind == TokenKind::kArrow) != graph_.directed)
        lexer_.scanner().fail_at(token_.offset, graph_.directed
                                                    ? "a digraph has no '--' edges; write '->'"
                                                    : "a graph has no '->' edges; write 'digraph'");
      lexer_.advance();
    }
    if (side_starts_.size() > first_side + 1) {
      parse_attr_lists();
      side_starts_.push_back(ends_.size());
      connect_sides(first_side);
    } else if (ends_.size() == first_end + 1) {
      AttrListId& list = graph_.node_attrs[ends_.back().node];
      list = parse_node_attrs(list);
    } else {
      parse_attr_lists();
      for (std::size_t i = first_end; i < ends_.size(); ++i)
        graph_.node_attrs[ends_[i].node] = builder_.merge_attrs(graph_.node_attrs[ends_[i].node], attrs_);
    }
    ends_.resize(first_end);
    side_starts_.resize(first_side);
  }

  [[nodiscard]] bool at_edge_operator() const {
    return token_.kind == TokenKind::kArrow || token_.kind == TokenKind::kDashes;
  }

  void parse_side(std::optional<StringId> name, bool after_edge) {
    if (!name && (token_.kind == TokenKind::kSubgraph || token_.is('{'))) {
      const SubgraphId subgraph = parse_subgraph();
      if (after_edge || at_edge_operator())
        for (const NodeId node : subgraphs_.members(subgraph)) ends_.push_back({node});
      return;
    }
    parse_end(name ? *name : expect_id(after_edge ? "a node after the edge" : "a statement"));
    while (accept(',')) parse_end(expect_id("a node after ','"));
  }

  NodeId node_named(StringId name) {
    if (name >= node_of_name_.size()) {
      constexpr std::size_t kAhead = 1024;
      make_room(node_of_name_, name + kAhead - node_of_name_.size());
      node_of_name_.resize(name + kAhead, kNone);
    }
    NodeId& node = node_of_name_[name];
    if (node == kNone) node = builder_.add_node({.name = name, .attrs = scope_.node_defaults});
    subgraphs_.mention(node, scope_.subgraph);
    return node;
  }

  void parse_end(StringId name) {
    const NodeId node = node_named(name);
    if (!token_.is(':')) return void(ends_.emplace_back().node = node);
    lexer_.advance();
    StringId port = expect_id("a port after ':'");
    if (accept(':')) {
      const StringId compass = expect_id("a compass point after ':'");
      port = builder_.intern(std::string(graph_.strings[port]).append(":").append(graph_.strings[compass]));
    }
    ends_.push_back({node, port});
  }

  SubgraphId parse_subgraph() {
    const NestingGuard nested(depth_);
    StringId name = kEmptyString;
    if (token_.kind == TokenKind::kSubgraph) {
      lexer_.advance();
      if (token_.kind == TokenKind::kId) name = expect_id("a name");
    }
    const Scope outer = scope_;
    const SubgraphId id = subgraphs_.open(outer.subgraph, name);
    scope_ = {id, merged(outer.node_defaults, subgraphs_[id].own_node_defaults),
              merged(outer.edge_defaults, subgraphs_[id].own_edge_defaults)};
    parse_block();
    lexer_.advance();
    subgraphs_.close(id);
    scope_ = outer;
    return id;
  }

  AttrListId merged(AttrListId base, AttrListId changes) {
    return builder_.merge_attrs(base, graph_.attrs(changes));
  }

  void connect_sides(std::size_t first_side) {
    StringId key = kEmptyString;
    for (const Attr& attr : attrs_)
      if (graph_.strings[attr.key] == "key") key = attr.value;
    const AttrListId attrs =
        attrs_.empty() ? scope_.edge_defaults : builder_.merge_attrs(scope_.edge_defaults, attrs_);
    for (std::size_t side = first_side; side + 2 < side_starts_.size(); ++side) {
      const std::size_t tails = side_starts_[side], heads = side_starts_[side + 1],
                        end = side_starts_[side + 2];
      const auto count = static_cast<std::int64_t>((heads - tails) * (end - heads));
      check_edge_count(graph_.edge_count() + count);
      // Edges between subgraphs multiply. Columns that doubled their way to the limit would need over 4 GB.
      if (count > 1 && graph_.edge_count() + count > kMaxEdges / 8) builder_.reserve(0, kMaxEdges);
      for (std::size_t t = tails; t < heads; ++t)
        for (std::size_t h = heads; h < end; ++h) connect(ends_[t], ends_[h], attrs, key);
    }
  }

  // An edge of a strict graph, or one with a `key`, amends its earlier self.
  void connect(End tail, End head, AttrListId attrs, StringId key) {
    if (strict_ || key != kEmptyString) {
      const bool swap = !graph_.directed && tail.node > head.node;
      const auto [known, is_new] = edge_of_ends_.try_emplace(
          {swap ? head.node : tail.node, swap ? tail.node : head.node, strict_ ? kEmptyString : key},
          graph_.edge_count());
      if (!is_new) {
        if (graph_.tail[known->second] != tail.node) std::swap(tail, head);
        AttrListId& list = graph_.edge_attrs[known->second];
        list = with_ports(builder_.merge_attrs(list, attrs_), tail, head);
        return;
      }
    }
    builder_.add_edge(tail.node, head.node, 0, with_ports(attrs, tail, head));
  }

  AttrListId with_ports(AttrListId list, End tail, End head) {
    if (tail.port != kEmptyString)
      list = builder_.merge_attrs(list, {{{builder_.intern("tailport"), tail.port}}});
    if (head.port != kEmptyString)
      list = builder_.merge_attrs(list, {{{builder_.intern("headport"), head.port}}});
    return list;
  }

  Lexer& lexer_;
  const Token& token_;
  GraphBuilder builder_;
  Graph& graph_ = builder_.graph();
  Subgraphs subgraphs_;
  Scope scope_;
  Scope given_;  // By -N and -E.
  AttrListId given_graph_attrs_ = 0;
  bool strict_ = false;
  int depth_ = 0;
  std::vector<NodeId> node_of_name_;
  std::map<std::tuple<NodeId, NodeId, StringId>, EdgeId> edge_of_ends_;
  std::vector<Attr> attrs_;
  std::array<RememberedList, 509> remembered_{};
  std::vector<End> ends_;
  std::vector<std::size_t> side_starts_;
};

}  // namespace
}  // namespace opweave::dot

namespace opweave {

bool starts_dot(std::string_view text, bool certain) {
  using dot::TokenKind;
  try {
    dot::Lexer lexer({"", text});
    const dot::Token& token = lexer.token();
    if (!kLetter(lexer.scanner().next())) return false;
    lexer.advance();
    if (token.kind == TokenKind::kStrict) lexer.advance();
    if (token.kind != TokenKind::kGraph && token.kind != TokenKind::kDigraph) return false;
    if (!certain) return lexer.scanner().next() != '[';  // GML starts with `graph [`.
    lexer.advance();
    if (token.kind == TokenKind::kId) lexer.advance();
    return token.is('{');
  } catch (const InputError&) {
    return false;
  }
}

std::vector<Graph> read_dot(const Text& text, const LoadOptions& options) {
  dot::Lexer lexer(text);
  Scanner& scanner = lexer.scanner();
  std::vector<Graph> graphs;
  do {
    lexer.advance();
    graphs.push_back(scanner.with_place(
        [&] { return dot::Parser(lexer, options).parse(graphs.empty() ? text.bytes.size() : 0); }));
    scanner.accept(';');
  } while (starts_dot(scanner.rest(), false));
  if (const std::string split = lexer.split_names(); !split.empty() && options.warn) options.warn(split);
  skip_trailer(scanner, options);
  return graphs;
}

}  // namespace opweave
