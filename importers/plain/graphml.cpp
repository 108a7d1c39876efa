#include <expat.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <unordered_map>

#include "importers/plain/plain.h"
#include "importers/plain/plain_graph.h"
#include "importers/text/strings.h"

namespace opweave {
namespace {

// Each is copied to every node or edge.
constexpr std::size_t kMostDefaults = 256;

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

// Null if it is absent. `attributes` holds names and values by turns.
const char* find(const char** attributes, std::string_view name) {
  for (; *attributes != nullptr; attributes += 2)
    if (*attributes == name) return attributes[1];
  return nullptr;
}

std::string_view text_of(const char** attributes, std::string_view name) {
  const char* value = find(attributes, name);
  return value == nullptr ? "" : value;
}

class Reader {
 public:
  Reader(Scanner& in, const LoadOptions& options) : in_(in), options_(options), graph_(in, options) {
    if (!parser_) throw std::bad_alloc();
  }

  Graph read() && {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), guarded<&Reader::begin>, guarded<&Reader::end>);
    XML_SetCharacterDataHandler(parser_.get(), guarded<&Reader::characters>);
    XML_SetEntityDeclHandler(parser_.get(), guarded<&Reader::refuse_entity>);
    constexpr std::size_t kPieceBytes = 1 << 20;
    // A long token is scanned again with each piece, so pieces grow.
    std::size_t size = kPieceBytes;
    for (std::string_view rest = in_.rest(); !is_done_;
         size = std::min<std::size_t>(2 * size, kMaxTokenBytes)) {
      const std::string_view piece = rest.substr(0, size);
      rest.remove_prefix(piece.size());
      const XML_Status status =
          XML_Parse(parser_.get(), piece.data(), static_cast<int>(piece.size()), rest.empty());
      if (failure_) std::rethrow_exception(failure_);
      if (status != XML_STATUS_OK && !is_done_) fail_invalid();
    }
    if (graphs_ == 0) in_.fail("this GraphML holds no <graph>");
    in_.seek(end_);
    in_.take_line();
    if (in_.rest().find("<graphml") != std::string_view::npos)
      warn(in_.offset(), "another document follows the end of the graph, and is left out");
    return std::move(graph_).finish("graphml");
  }

 private:
  enum class Kind : std::uint8_t {
    kRoot,
    kKey,
    kDefault,
    kGraph,
    kNode,
    kEdge,
    kData,
    kLabel,
    kInData,
    kSkipped
  };
  struct Element {
    Kind kind = Kind::kSkipped;
    std::size_t place = 0;
    StringId id = kEmptyString, other = kEmptyString;  // Of an edge: its ends. Of a key: its name and domain.
    GroupId group = kNone;                             // That of the nodes within it.
    bool holds_graph = false;
    std::vector<Attr> attrs{};
  };

  // An exception must not pass through Expat.
  template <auto Handler, typename... Arguments>
  static void guarded(void* reader, Arguments... arguments) {
    Reader& self = *static_cast<Reader*>(reader);
    try {
      if (!self.failure_ && !self.is_done_) (self.*Handler)(arguments...);
    } catch (const LimitError&) {
      self.in_.seek(self.place());
      self.failure_ = std::current_exception();
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    if (self.failure_ || self.is_done_) XML_StopParser(self.parser_.get(), XML_FALSE);
  }

  [[nodiscard]] std::size_t place() const {
    return start_ + std::max<XML_Index>(XML_GetCurrentByteIndex(parser_.get()), 0);
  }

  [[noreturn]] void fail_invalid() const {
    const XML_Error error = XML_GetErrorCode(parser_.get());
    const bool ends_early = error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN ||
                            error == XML_ERROR_PARTIAL_CHAR || error == XML_ERROR_UNCLOSED_CDATA_SECTION;
    in_.fail_at(place(), ends_early ? "the XML ends early; is the file cut off?"
                                    : std::string("invalid XML: ") + XML_ErrorString(error));
  }

  void refuse_entity(const char*, int, const char*, int, const char*, const char*, const char*, const char*) {
    in_.fail_at(
        place(),
        "entities that a document declares are not read; expand them with 'xmllint --noent --dropdtd'");
  }

  void warn(std::size_t at, const std::string& problem) const {
    if (options_.warn) options_.warn(in_.place(at) + ": " + problem);
  }

  StringId required(const char** attributes, std::string_view name) {
    const char* value = find(attributes, name);
    if (value == nullptr) in_.fail_at(place(), "this element needs the attribute " + quoted(name));
    return builder_.intern(value);
  }

  [[nodiscard]] Kind kind_of(std::string_view name) const {
    const Kind outer = open_.empty() ? Kind::kSkipped : open_.back().kind;
    if (open_.empty() && name != "graphml") in_.fail_at(place(), "expected <graphml>");
    if (open_.empty()) return Kind::kRoot;
    // yEd keeps labels within its drawing data.
    if (outer == Kind::kData || outer == Kind::kInData)
      return name == "NodeLabel" || name == "EdgeLabel" || name == "Label.Text" ? Kind::kLabel
                                                                                : Kind::kInData;
    if (outer == Kind::kSkipped || outer == Kind::kLabel || outer == Kind::kDefault) return Kind::kSkipped;
    if (name == "data") return Kind::kData;
    if (name == "node" || name == "edge") {
      if (outer != Kind::kGraph)
        in_.fail_at(place(), "this <" + std::string(name) + "> is not within a <graph>");
      return name == "node" ? Kind::kNode : Kind::kEdge;
    }
    if (name == "hyperedge") in_.fail_at(place(), "hyperedges are not read; write each as a node with edges");
    if (name == "graph") return Kind::kGraph;
    if (name == "default" && outer == Kind::kKey) return Kind::kDefault;
    return name == "key" ? Kind::kKey : Kind::kSkipped;
  }

  void begin(const char* name, const char** attributes) {
    check_nesting(std::ssize(open_));
    Element element{kind_of(without_prefix(name)), place()};
    if (!open_.empty()) element.group = open_.back().group;
    if (element.kind == Kind::kKey) {
      const StringId id = required(attributes, "id");
      const std::string_view own_name = text_of(attributes, "attr.name");
      element.id = name_of_key_[id] = own_name.empty() ? id : builder_.intern(own_name);
      element.other = builder_.intern(text_of(attributes, "for"));
    } else if (element.kind == Kind::kData) {
      const StringId key = required(attributes, "key");
      element.id = name_of_key_.try_emplace(key, key).first->second;
    } else if (element.kind == Kind::kNode) {
      element.id = required(attributes, "id");
      element.attrs = node_defaults_;
    } else if (element.kind == Kind::kEdge) {
      begin_edge(element, attributes);
    } else if (element.kind == Kind::kGraph) {
      begin_graph(element, attributes);
    }
    if (element.kind != Kind::kSkipped) text_.clear();
    open_.push_back(std::move(element));
  }

  void begin_edge(Element& edge, const char** attributes) {
    edge.id = required(attributes, "source");
    edge.other = required(attributes, "target");
    edge.attrs = edge_defaults_;
    for (const std::string_view name : {"sourceport", "targetport", "directed", "label"})
      if (const char* value = find(attributes, name)) edge.attrs.push_back(builder_.attr(name, value));
    const std::string_view directed = text_of(attributes, "directed");
    if (directed.empty() || (directed == "true" || directed == "1") == builder_.graph().directed || is_mixed_)
      return;
    is_mixed_ = builder_.graph().directed = true;
    warn(edge.place,
         "this edge's direction differs from the graph's default; all edges are drawn as directed");
  }

  void begin_graph(Element& graph, const char** attributes) {
    Element& outer = open_.back();
    if (outer.kind == Kind::kNode) {
      if (!outer.holds_graph) outer.group = builder_.add_group(outer.id, outer.group);
      outer.holds_graph = true;
      graph.group = outer.group;
    } else if (outer.kind == Kind::kRoot && ++graphs_ > 1) {
      if (graphs_ == 2) warn(graph.place, "of several graphs only the first is used");
      graph.kind = Kind::kSkipped;
    } else if (outer.kind == Kind::kRoot) {
      builder_.graph().title = text_of(attributes, "id");
      builder_.graph().directed = text_of(attributes, "edgedefault") != "undirected";
    }
  }

  void characters(const char* text, int size) {
    const Kind kind = open_.back().kind;
    if (kind != Kind::kData && kind != Kind::kDefault && kind != Kind::kLabel) return;
    check_token_bytes(std::ssize(text_.append(text, size)));
  }

  void end(const char* /*name*/) {
    Element element = std::move(open_.back());
    open_.pop_back();
    const Kind kind = element.kind;
    if (kind == Kind::kRoot) {
      is_done_ = true;
      end_ = place();
    } else if (kind == Kind::kData && !trim(text_).empty()) {
      open_.back().attrs.push_back({element.id, builder_.intern(trim(text_))});
    } else if (kind == Kind::kLabel) {
      add_label();
    } else if (kind == Kind::kDefault) {
      add_default(open_.back());
    } else if (kind == Kind::kNode) {
      element.holds_graph ? graph_.add_holder(element.id, element.place, element.attrs, element.group)
                          : graph_.add_node(element.id, element.place, element.attrs, element.group);
    } else if (kind == Kind::kEdge) {
      graph_.add_edge(element.id, element.other, element.place, element.attrs);
    } else if (kind == Kind::kGraph && open_.back().kind == Kind::kRoot) {
      builder_.graph().graph_attrs = builder_.merge_attrs(0, element.attrs);
    }
    if (kind != Kind::kSkipped) text_.clear();
  }

  // The first of a node's labels is its own.
  void add_label() {
    auto owner = open_.rbegin();
    while (owner->kind == Kind::kData || owner->kind == Kind::kInData) ++owner;
    const Attr label = builder_.attr("label", trim(text_));
    if (label.value != kEmptyString && (owner->attrs.empty() || owner->attrs.back().key != label.key))
      owner->attrs.push_back(label);
  }

  void add_default(const Element& key) {
    if (trim(text_).empty()) return;
    const Attr attr{key.id, builder_.intern(trim(text_))};
    const std::string_view domain = builder_.graph().strings[key.other];
    if (domain == "node" || domain == "all" || domain.empty()) node_defaults_.push_back(attr);
    if (domain == "edge" || domain == "all" || domain.empty()) edge_defaults_.push_back(attr);
    if (std::max(node_defaults_.size(), edge_defaults_.size()) > kMostDefaults)
      in_.fail_at(key.place, "the keys with a default pass the limit of 256");
  }

  Scanner& in_;
  const LoadOptions& options_;
  const std::size_t start_ = in_.offset();
  PlainGraph graph_;
  GraphBuilder& builder_ = graph_.builder();
  // The text has been converted already, whatever its declaration says.
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate("UTF-8"), XML_ParserFree};
  std::vector<Element> open_;
  std::unordered_map<StringId, StringId> name_of_key_;
  std::vector<Attr> node_defaults_, edge_defaults_;
  std::string text_;
  std::exception_ptr failure_;
  std::size_t end_ = 0;
  std::int64_t graphs_ = 0;
  bool is_done_ = false, is_mixed_ = false;
};

}  // namespace

bool starts_graphml(std::string_view text) {
  if (!text.starts_with("<?xml") && !text.starts_with("<!")) return text.starts_with("<graphml");
  return text.find("<graphml") != std::string_view::npos;
}

Graph read_graphml(const Text& text, const LoadOptions& options) {
  Scanner in(text, {});
  return in.with_place([&] { return Reader(in, options).read(); });
}

}  // namespace opweave
