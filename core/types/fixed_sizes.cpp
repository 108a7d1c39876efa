#include "core/types/fixed_sizes.h"

#include <algorithm>
#include <unordered_map>

#include "core/dot/settings.h"
#include "core/types/parse_type.h"

namespace opweave {
namespace {

constexpr std::string_view kDims = "dims";

std::string setting_text(const FixedSizes::value_type& size) {
  return size.first + "=" + std::to_string(size.second);
}

class Rewriter {
 public:
  Rewriter(const FixedSizes& fixed, TypeDialect dialect) : fixed_(fixed), dialect_(dialect) {}

  std::string rewritten(std::string_view type) {
    rest_ = type;
    done_.clear();
    visit(parse_type(type, dialect_));
    return done_.append(rest_);
  }

  [[nodiscard]] const SizeNames& names() const { return names_; }

 private:
  // Dimensions come in the order of the text.
  void visit(const ValueType& type) {
    for (const ValueType& member : type.members) visit(member);
    for (const Dimension& dimension : type.dimensions) {
      if (dimension.symbol.empty()) continue;
      SizeNames own;
      const SizeExpr size = size_of_symbol(dimension.symbol, fixed_, own);
      if (std::ranges::any_of(own, [&](const std::string& name) { return fixed_.contains(name); }))
        replace(dimension.symbol, size.number() && size.number() < 0 ? "?" : size.text());
      names_.merge(own);
    }
  }

  // Only a whole item of a list: `n` is also a letter of `int32`.
  void replace(std::string_view symbol, const std::string& size) {
    for (std::size_t at = 1; (at = rest_.find(symbol, at)) != std::string_view::npos; ++at) {
      const std::size_t before = rest_.find_last_not_of(" \"'", at - 1),
                        after = rest_.find_first_not_of(" \"'", at + symbol.size());
      if (rest_.find_last_of("[(,", at - 1) != before ||
          rest_.find_first_of("]),", at + symbol.size()) != after)
        continue;
      done_.append(rest_.substr(0, at)).append(size);
      return rest_.remove_prefix(at + symbol.size());
    }
  }

  const FixedSizes& fixed_;
  TypeDialect dialect_;
  SizeNames names_;
  std::string done_;
  std::string_view rest_;
};

std::string advice(const SizeNames& names, std::string_view dims) {
  constexpr std::size_t kMostListed = 12;
  std::string listed;
  std::size_t count = 0;
  for (const std::string& name : names)
    if (++count <= kMostListed) listed.append(listed.empty() ? "" : ", ").append(name);
  if (count > kMostListed) listed += ", ...";
  return (listed.empty() ? "it has none" : "it has " + listed) +
         (dims.empty() ? "" : " beside " + std::string(dims));
}

}  // namespace

SizeExpr size_of_symbol(std::string_view symbol, const FixedSizes& fixed, SizeNames& names) {
  SizeNames met;
  const auto size_named = [&](std::string_view name) {
    met.emplace(name);
    const auto found = fixed.find(name);
    return found == fixed.end() ? SizeExpr::named(name) : found->second;
  };
  SizeExpr size = fixed.contains(symbol) ? SizeExpr() : parse_size(symbol, size_named);
  if (size.is_unknown()) {
    met.clear();
    size = size_named(symbol);
  }
  names.merge(met);
  return size;
}

void note_fixed_sizes(Graph& graph, const FixedSizes& fixed, const SizeNames& names) {
  std::string dims(graph.attr(graph.graph_attrs, kDims));
  for (const auto& size : fixed)
    if (names.contains(size.first)) dims.append(dims.empty() ? "" : ", ").append(setting_text(size));
  if (!dims.empty()) set_graph_attrs(graph, {{{std::string(kDims), dims}}});
}

std::optional<Graph> with_fixed_sizes(const Graph& graph, const FixedSizes& fixed, const Warn& warn) {
  if (fixed.empty()) return std::nullopt;
  Rewriter rewriter(fixed, type_dialect_of(graph.format));
  std::vector<bool> is_seen(graph.strings.size());
  std::map<StringId, std::string> changes;
  for (const StringId type : graph.type) {
    if (is_seen[type]) continue;
    is_seen[type] = true;
    if (std::string text = rewriter.rewritten(graph.strings[type]); text != graph.strings[type])
      changes.emplace(type, std::move(text));
  }
  const std::string dims(graph.attr(graph.graph_attrs, kDims));
  for (const auto& size : fixed)
    if (warn && !rewriter.names().contains(size.first) &&
        (", " + dims + ", ").find(", " + setting_text(size) + ", ") == std::string::npos)
      warn("--dim " + setting_text(size) + ": the graph has no symbolic size of that name; " +
           advice(rewriter.names(), dims));
  if (changes.empty()) return std::nullopt;

  Graph changed = graph;
  std::unordered_map<StringId, StringId> new_type;
  for (const auto& [type, text] : changes) new_type[type] = changed.strings.intern(text);
  for (StringId& type : changed.type)
    if (const auto found = new_type.find(type); found != new_type.end()) type = found->second;
  note_fixed_sizes(changed, fixed, rewriter.names());
  return changed;
}

}  // namespace opweave
