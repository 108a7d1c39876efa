#include "importers/torch/fx_module.h"

#include <algorithm>
#include <utility>

#include "importers/program/module_path.h"
#include "importers/text/scanner.h"
#include "importers/text/strings.h"
#include "importers/torch/pieces.h"
#include "importers/torch/spelling.h"

namespace opweave::torch {
namespace {

constexpr std::size_t kLongestValue = 1024;

// Dynamo names a weight by the way to it: `L_self_modules_fc_parameters_weight_` is `fc.weight`. Empty for
// any other name.
std::string path_in_dynamo_name(std::string_view name, std::string_view table) {
  constexpr std::string_view kModules = "_modules_";
  const std::size_t last = name.rfind(table);
  if (last == kNowhere || name.size() < 2 || name[1] != '_' || !name.ends_with('_')) return {};
  std::string path;
  for (std::string_view rest = after(name.substr(0, last), kModules); !rest.empty();
       rest = after(rest, kModules))
    path.append(up_to(rest, kModules)).append(".");
  const std::string_view leaf = name.substr(last + table.size());
  return leaf.empty() ? "" : path.append(leaf.substr(0, leaf.size() - 1));
}

// As a .pt2 file spells it.
std::string_view plain_value(std::string_view text) {
  if (text == "True") return "true";
  if (text == "False") return "false";
  const bool is_string =
      text.size() >= 2 && (text[0] == '\'' || text[0] == '"') && text.find(text[0], 1) == text.size() - 1;
  return is_string ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

std::int32_t FxModule::begin_graph(std::int32_t parent, std::string_view name) {
  const auto graph = static_cast<std::int32_t>(graphs_.size());
  if (graph == 1)
    for (FxNode node = 0; node < size(); ++node)
      if (is_placeholder(node)) main_placeholders_[nodes_[node].name] = node;
  graphs_.push_back({size(), builder_.intern(name)});
  if (parent != kNone) graphs_[parent].subgraphs[graphs_.back().name] = graph;
  origin_ = {};
  return graph;
}

FxNode FxModule::find(std::string_view name) const {
  const StringId id = builder_.graph().strings.find(name);
  const FxNode node = id != kEmptyString && id < node_of_name_.size() ? node_of_name_[id] : kNone;
  return node >= graphs_.back().first_node ? node : kNone;
}

FxNode FxModule::add(Node node, std::string_view name, std::string_view annotation) {
  if (size() >= kMaxNodes) check_node_count(size() + 1);
  const StringId known = annotation_texts_.intern(annotation);
  if (known == annotations_.size()) {
    const std::string_view symbolic = after(annotation, "Sym(");
    annotations_.push_back({builder_.intern(annotated_type(annotation)),
                            builder_.intern(symbolic.substr(0, symbolic.rfind(')')))});
  }
  if (const StringId expression = annotations_[known].expression; expression != kEmptyString)
    node.record.attrs =
        builder_.merge_attrs(node.record.attrs, {{{builder_.intern("expression"), expression}}});
  node.record.type = annotations_[known].type;
  make_room(nodes_);
  nodes_.push_back(node);
  rename(size() - 1, name);
  return size() - 1;
}

void FxModule::rename(FxNode placeholder, std::string_view name) {
  constexpr std::size_t kAhead = 256;
  Node& node = nodes_[placeholder];
  const bool has_path = node.record.name != node.name;
  if (node.name != kEmptyString) node_of_name_[node.name] = kNone;
  node.name = builder_.intern(name);
  if (!has_path) node.record.name = node.name;
  if (node.name >= node_of_name_.size()) {
    make_room(node_of_name_, node.name + kAhead - node_of_name_.size());
    node_of_name_.resize(node.name + kAhead, kNone);
  }
  node_of_name_[node.name] = placeholder;
}

void FxModule::name_weight(Node& node, std::string_view path, NodeKind kind, bool is_buffer) {
  node.path = node.record.name = builder_.intern(path);
  node.record.op = builder_.intern(kind == NodeKind::kConstant ? "constant" : "parameter");
  node.record.kind = kind;
  if (is_buffer) node.record.attrs = builder_.add_attrs({{builder_.attr("buffer", "true")}});
}

FxNode FxModule::add_placeholder(std::string_view name, std::string_view annotation) {
  Node node{.opcode = Opcode::kPlaceholder,
            .record = {.op = builder_.intern("input"), .kind = NodeKind::kInput}};
  if (graphs_.size() == 1)
    for (const std::string_view table : {"_parameters_", "_buffers_"})
      if (const std::string path = path_in_dynamo_name(name, table); !path.empty())
        name_weight(node, path, NodeKind::kParameter, table == "_buffers_");
  return add(node, name, annotation);
}

FxNode FxModule::add_attribute(std::string_view name, std::string_view path, std::string_view annotation) {
  const std::string_view leaf = path.substr(path.rfind('.') + 1);
  const auto has = [&](std::string_view part) { return leaf.find(part) != kNowhere; };
  // Some printers name a subgraph and leave its nodes out.
  const bool is_subgraph = annotation.empty() && leaf == path && !leaf.empty() && kDigit(leaf.back()) &&
                           (has("graph") || has("submod_") || has("_body_") || has("cond_") || has("_fn_"));
  const bool is_constant = is_subgraph || has("_tensor_constant") || has("lifted_tensor_");
  Node node{.opcode = Opcode::kAttribute, .record = {}};
  name_weight(node, path, is_constant ? NodeKind::kConstant : NodeKind::kParameter,
              leaf.starts_with("running_") || leaf == "num_batches_tracked");
  if (is_subgraph) node.record.op = builder_.intern("subgraph");
  return add(node, name, annotation);
}

void FxModule::drop_placeholders() {
  const FxNode first = graphs_.back().first_node;
  for (FxNode node = first; node < size(); ++node) node_of_name_[nodes_[node].name] = kNone;
  nodes_.resize(first);
}

void FxModule::begin_call(std::string_view op) {
  call_ = {.record = {.op = builder_.intern(op), .scope = origin_.scope}};
  attrs_.clear();
}

void FxModule::begin_module_call(std::string_view path) {
  // The text does not tell the module's class, so the op is its own name: `conv1`, or `downsample.0`.
  const std::size_t named = path.find_last_not_of(".0123456789");
  begin_call(named == kNowhere ? "module" : path.substr(path.rfind('.', named) + 1));
  call_.opcode = Opcode::kModuleCall;
  call_.path = builder_.intern(path);
  call_.record.scope = scope_of_path(path);
  attrs_.push_back({builder_.intern("module"), call_.path});
}

void FxModule::add_operand(FxNode node) {
  if (std::ssize(operands_) >= kMaxEdges) check_edge_count(std::ssize(operands_) + 1);
  make_room(operands_);
  operands_.push_back(node);
}

void FxModule::add_argument(std::size_t position, std::string_view keyword, std::string_view text) {
  constexpr std::size_t kMostArguments = 64;
  if (attrs_.size() >= kMostArguments || (keyword.empty() && position >= kMostArguments)) return;
  StringId key = builder_.intern(keyword);
  if (keyword.empty()) {
    const auto [entry, is_new] = keywords_.try_emplace(call_.record.op);
    std::vector<StringId>& keys = entry->second;
    if (is_new)
      for (const std::string_view name : argument_names(builder_.graph().strings[call_.record.op]))
        keys.push_back(builder_.intern(name));
    while (keys.size() <= position) keys.push_back(builder_.intern("arg" + std::to_string(keys.size())));
    key = keys[position];
    if (position == 1 && builder_.graph().strings[call_.record.op] == "getitem")
      call_.index = parse_count(text).value_or(kNone);
  }
  const bool is_plain = text.size() <= kLongestValue && text.find('\n') == kNowhere;
  attrs_.push_back({key, is_plain ? builder_.intern(plain_value(text))
                                  : builder_.intern(on_one_line(first_bytes(text, kLongestValue)))});
}

FxNode FxModule::end_call(std::string_view name, std::string_view annotation) {
  attrs_.insert(attrs_.end(), origin_.attrs.begin(), origin_.attrs.end());
  call_.record.attrs = builder_.merge_attrs(0, attrs_);
  call_.first_operand = static_cast<std::int32_t>(std::exchange(first_pending_operand_, operands_.size()));
  call_.operand_count = static_cast<std::int32_t>(operands_.size()) - call_.first_operand;
  return add(call_, name, annotation);
}

void FxModule::end_results() {
  graphs_.back().results.assign(operands_.begin() + static_cast<std::ptrdiff_t>(first_pending_operand_),
                                operands_.end());
  first_pending_operand_ = operands_.size();
}

ScopeId FxModule::scope_of_path(std::string_view path) {
  ScopeId scope = kOutermostScope;
  for (; !path.empty(); path = after(path, "."))
    scope = program_.scopes.child(scope, builder_.intern(up_to(path, ".")));
  return scope;
}

// `{'key': ('layers.0', class), ...}`, outermost first. Dynamo's paths begin with `L['self']`.
ScopeId FxModule::scope_of_stack(std::string_view stack) {
  ModulePath path(program_);
  while ((stack = after(stack, "': (")).size() > 1) {
    std::string_view name = up_to(stack.substr(1), stack.substr(0, 1));
    if (name.starts_with("_empty_nn_module_stack")) return kNone;
    if (name.starts_with("L[")) name = after(name, "].");
    path.enter(name);
  }
  return path.scope();
}

// fx names the innermost frame outside PyTorch. So the nodes of a line such as `y = self.proj(x)` are those
// of one of PyTorch's own modules. Each later call by this name has a scope of its own: `proj@1`.
ScopeId FxModule::scope_of_line(std::string_view code) {
  constexpr std::string_view kSelf = "self.";
  const std::size_t start = code.find(kSelf);
  if (start == kNowhere) return kOutermostScope;
  const std::string_view before = code.substr(0, start), call = code.substr(start + kSelf.size());
  const std::string_view name = up_to(call, "("), arguments = call.substr(name.size());
  const bool is_all = (before.ends_with("= ") && before.find('(') == kNowhere) || before == "return ";
  if (!is_all || arguments.empty() || !std::ranges::all_of(name, kWord) ||
      arguments.find_first_of("+*/@") != kNowhere || up_to(arguments, ")").rfind('(') != 0)
    return kOutermostScope;
  const std::int32_t earlier = calls_of_module_[builder_.intern(name)]++;
  return program_.scopes.child(
      kOutermostScope,
      builder_.intern(std::string(name) + (earlier == 0 ? "" : "@" + std::to_string(earlier))));
}

// `[nn_module_stack: {...} #] [Annotation: {...}] File: path:line in function, code: text`
void FxModule::set_comment(std::string_view comment) {
  const std::string_view notes = up_to(comment, "File: "), frame = after(comment, "File: ");
  const std::string_view place = up_to(frame, ", code: "), code = trim(after(frame, ", code: "));
  if (frame.empty() && comment.find("No stacktrace found") == kNowhere) return;
  origin_.attrs.clear();
  if (!place.empty()) origin_.attrs.push_back(builder_.attr("source", place.substr(0, place.rfind(" in "))));
  if (!code.empty()) origin_.attrs.push_back(builder_.attr("code", first_bytes(code, kLongestValue)));
  if (const std::string_view stack = after(notes, "nn_module_stack: "); !stack.empty()) {
    origin_.scope = scope_of_stack(stack);
  } else if (const std::string_view path = after(notes, "'module_fqn': '"); !path.empty()) {
    origin_.scope = scope_of_path(up_to(path, "'"));
  } else {
    origin_.scope = frame.empty() ? kNone : scope_of_line(code);
  }
}

std::string FxModule::missing_subgraph() const {
  const StringTable& strings = builder_.graph().strings;
  const StringId subgraph = strings.find("subgraph");
  std::size_t graph = 0;
  for (FxNode v = 0; subgraph != kEmptyString && v < size(); ++v) {
    while (graph + 1 < graphs_.size() && graphs_[graph + 1].first_node <= v) ++graph;
    const Node& node = nodes_[v];
    if (node.opcode == Opcode::kAttribute && node.record.op == subgraph &&
        !graphs_[graph].subgraphs.contains(node.path))
      return std::string(strings[node.path]);
  }
  return {};
}

bool FxModule::has_types() const {
  return std::ranges::any_of(annotations_, [](const Annotation& one) { return one.type != kEmptyString; });
}

FxModule::Node* FxModule::main_placeholder(std::string_view name) {
  FxNode node = find(name);
  if (graphs_.size() > 1) {
    const auto found = main_placeholders_.find(builder_.graph().strings.find(name));
    node = found == main_placeholders_.end() ? kNone : found->second;
  }
  return node != kNone && is_placeholder(node) ? &nodes_[node] : nullptr;
}

void FxModule::set_input_type(std::string_view name, std::string_view type) {
  if (Node* node = main_placeholder(name)) node->record.type = builder_.intern(type);
}

void FxModule::set_weight(std::string_view name, std::string_view path, NodeKind kind, bool is_buffer) {
  if (Node* node = main_placeholder(name)) name_weight(*node, path, kind, is_buffer);
}

}  // namespace opweave::torch
