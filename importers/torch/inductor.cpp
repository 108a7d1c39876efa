// Reads what Inductor's scheduler prints of its nodes (debug_str in torch/_inductor/scheduler.py). Each is an
// op that takes the buffers it reads, and each fused kernel is a group.
#include <algorithm>
#include <array>
#include <utility>

#include "importers/program/types.h"
#include "importers/torch/pieces.h"
#include "importers/torch/python_text.h"
#include "importers/torch/spelling.h"
#include "importers/torch/torch.h"

namespace opweave::torch {
namespace {

std::string_view word_at(std::string_view text) { return leading(text, kWord); }

// The first text in single quotes.
std::string_view first_string(std::string_view text) { return up_to(after(text, "'"), "'"); }

// What a node of this kind prints behind its dependencies, if that is sure.
std::string_view last_part_of(std::string_view kind) {
  if (kind == "SchedulerNode(ComputedBuffer)") return "loop body";
  if (kind.starts_with("Extern")) return "kernel";
  return word_at(kind).ends_with("FusedSchedulerNode") ? "members" : "";
}

// A loop is named by its most telling step, with the others behind it: `rsqrt (truediv, add)`.
std::string name_of_loop(std::string_view reduction, std::vector<std::string_view> steps, bool reads,
                         bool gathers) {
  constexpr std::array<std::string_view, 13> kCommon{"add", "sub", "mul", "truediv", "neg", "where", "cast",
                                                     "eq",  "ne",  "lt",  "le",      "gt",  "ge"};
  constexpr std::size_t kMostOthers = 3;
  std::string name(reduction.starts_with("welford") ? "var_mean" : reduction);
  if (reduction == "max" || reduction == "min") name.insert(0, "a");
  if (name.empty() && gathers) name = "gather";
  if (name.empty() && steps.empty()) return reads ? "copy" : "full";
  if (name.empty()) {
    auto telling = std::find_if(steps.rbegin(), steps.rend(), [&](std::string_view step) {
      return std::ranges::count(kCommon, step) == 0;
    });
    if (telling == steps.rend()) telling = steps.rbegin();
    name = *telling;
    steps.erase(std::next(telling).base());
  }
  for (std::size_t i = 0; i < steps.size() && i <= kMostOthers; ++i)
    name.append(i == 0 ? " (" : ", ").append(i == kMostOthers ? "..." : steps[i]);
  return steps.empty() ? name : name + ")";
}

class Parser {
 public:
  Parser(const Text& text, const LoadOptions& options) : in_(text, {}), python_(text, options) {}

  Graph parse() && {
    return in_.with_place([&] {
      while (in_.next() != '\0') parse_line();
      end_node();
      check_users();
      return write();
    });
  }

 private:
  struct Read {
    std::string_view buffer;
    bool is_weak, is_input;
  };
  struct Node {
    std::string_view name, kind;  // `SchedulerNode(ComputedBuffer)`
    GroupId parent = kNone, own_group = kNone;
    StringId op = kEmptyString;
    AttrListId attrs = 0;
    std::size_t first_read = 0, first_write = 0;
  };
  // What is known by a name, of a scheduler node or of a buffer. Old releases give both the same one.
  struct Named {
    std::int32_t node = kNone, writer = kNone, result = 0, last_reader = kNone;
    StringId type = kEmptyString;
    NodeId input = kNone;
    bool is_output = false;
  };
  // Of the node that is being read.
  struct Details {
    std::string_view kernel, reduction, missing = "writes";
    std::vector<std::string_view> steps;
    std::vector<Attr> attrs;
    bool gathers = false;
  };

  Named& named(std::string_view name) {
    const StringId id = names_.intern(name);
    if (id == named_.size()) named_.emplace_back();
    return named_[id];
  }

  void parse_line() {
    static constexpr CharSet kField = kWord.with(".");
    const std::size_t start = in_.offset();
    const std::string_view name = in_.take(kWord);
    if (in_.take('.')) {
      const std::string_view field = in_.take(kField);
      if (field == "snodes") note_part("members");
      if (field == "snodes" && in_.peek() == '[') begin_member(name);
      if (in_.rest().starts_with(" =")) return in_.advance(2), parse_field(name, field);
    } else if (name.ends_with("_layout") && in_.rest().starts_with(" = ")) {
      return note_layout(name.substr(0, name.rfind('_')), in_.take_line());
    } else if (in_.rest().starts_with(" = ops.")) {
      return note_step(in_.take_line().substr(std::string_view(" = ops.").size()));
    } else if (name == "return") {
      note_part("loop body");
    } else if (name.starts_with("set_indirect")) {
      details_.gathers = true;
    }
    const bool is_header = in_.peek() == ':';
    in_.take_line();
    if (is_header && !scheduler_node_of(in_.since(start)).empty())
      begin_node(name, trim(after(in_.since(start), ":")));
  }

  void note_part(std::string_view part) {
    if (details_.missing == part) details_.missing = {};
  }

  void begin_node(std::string_view name, std::string_view kind) {
    end_node();
    check_node_count(std::ssize(nodes_) + 1);
    if (std::exchange(named(name).node, static_cast<std::int32_t>(nodes_.size())) != kNone)
      python_.fail(name, "the node " + quoted(name) + " is defined twice");
    nodes_.push_back({.name = name,
                      .kind = kind,
                      .parent = std::exchange(next_parent_, kNone),
                      .first_read = reads_.size(),
                      .first_write = writes_.size()});
  }

  // `op0_op1.snodes[0] =` announces a member of a fused kernel, which then stands for nothing itself.
  void begin_member(std::string_view kernel) {
    constexpr std::size_t kLongestTitle = 48;
    const std::int32_t index = named(kernel).node;
    if (index == kNone) python_.fail_undefined(kernel);
    Node& node = nodes_[index];
    if (node.own_group == kNone) {
      if (index + 1 < std::ssize(nodes_)) python_.fail(kernel, "this kernel's members come too late");
      reads_.resize(node.first_read);
      for (; writes_.size() > node.first_write; writes_.pop_back()) named(writes_.back()).writer = kNone;
      node.own_group =
          builder_.add_group(builder_.intern(first_bytes(kernel, kLongestTitle)), node.parent,
                             builder_.add_attrs({{builder_.attr("scheduler", word_at(node.kind))}}));
    }
    next_parent_ = node.own_group;
    details_.missing = {};
  }

  void parse_field(std::string_view name, std::string_view field) {
    if (next_parent_ != kNone)
      python_.fail(name, "expected a member of the fused kernel; is a line missing?");
    const bool is_own = !nodes_.empty() && name == nodes_.back().name;
    if (field == "layout") {
      if (!nodes_.empty()) note_write(name);
      note_layout(name, in_.take_line());
    } else if (field == "users") {
      for_each_entry([&](std::string_view user) { note_user(name, user); });
    } else if (is_own && field == "snodes") {
      // Old releases only name a fused kernel's members, so the kernel stands for them.
      const std::int32_t kernel = named(name).node;
      for_each_entry([&](std::string_view member) { named(first_string(member)).node = kernel; });
    } else if (is_own && field == "writes") {
      for_each_entry([&](std::string_view write) { note_write(first_string(write)); });
      details_.missing = "unmet_dependencies";
    } else if (is_own && field.ends_with("met_dependencies")) {
      for_each_entry([&](std::string_view read) {
        check_edge_count(std::ssize(reads_) + 1);
        reads_.push_back({first_string(read), read.starts_with("WeakDep"), field[0] == 'm'});
      });
      if (details_.missing == field)
        details_.missing = field[0] == 'u' ? "met_dependencies" : last_part_of(nodes_.back().kind);
    } else if (is_own && field == "node.kernel") {
      details_.kernel = trim(in_.take_line());
      if (!details_.kernel.empty()) note_part("kernel");
    } else if (field == "group.device" || field == "group.iteration" || field == "mutations") {
      if (const std::string_view value = trim(in_.take_line()); details_.attrs.size() < kMostDetails)
        details_.attrs.push_back(builder_.attr(field.substr(field.find('.') + 1), value));
    } else {
      in_.take_line();
    }
  }

  template <typename Visit>
  void for_each_entry(Visit visit) {
    if (in_.accept("OrderedSet")) in_.expect('(');
    if (in_.accept("set()") || in_.accept("None") || in_.peek() == ')') return;
    if (in_.next() != '[' && in_.peek() != '{') in_.fail_expected("a list");
    const std::string_view list = python_.inside(in_.rest());
    python_.for_each_item(list, visit);
    in_.advance(list.size() + 2);
  }

  void note_write(std::string_view buffer) {
    const auto writer = static_cast<std::int32_t>(nodes_.size() - 1);
    Named& it = named(buffer);
    // A write to a buffer in place is listed under the name of the buffer's first writer, too.
    if (it.writer != kNone) return;
    it.writer = writer;
    it.result = static_cast<std::int32_t>(writes_.size() - nodes_.back().first_write);
    writes_.push_back(buffer);
  }

  // `FixedLayout('cpu', torch.float32, size=[2, 16], stride=[16, 1])`
  void note_layout(std::string_view buffer, std::string_view layout) {
    Named& it = named(buffer);
    if (it.type != kEmptyString) return;
    const std::string_view dtype = word_at(after(layout, ", torch.")), sizes = after(layout, "size=");
    if (dtype.empty() || sizes.empty()) return;
    const std::string_view list = sizes.substr(sizes.starts_with("torch.Size(") ? sizes.find('(') + 1 : 0);
    if (list.starts_with('[') || list.starts_with('('))
      it.type = builder_.intern(type_of_tensor(dtype, python_.inside(list)));
  }

  // `NodeUser(node=SchedulerNode(name='op7'), can_inplace=False, is_weak=False)`
  void note_user(std::string_view buffer, std::string_view user) {
    if (user.starts_with("NodeUser(node=OUTPUT")) {
      if (!std::exchange(named(buffer).is_output, true)) outputs_.push_back(buffer);
    } else if (!user.ends_with("is_weak=True)")) {
      users_.push_back(first_string(user));
    }
  }

  void note_step(std::string_view call) {
    constexpr std::array<std::string_view, 7> kPlumbing{
        "load", "store", "store_reduction", "constant", "index_expr", "check_bounds", "value_expr"};
    const std::string_view step = word_at(call) == "to_dtype" ? "cast" : word_at(call);
    if (step == "reduction") {
      details_.reduction = first_string(call);
    } else if (details_.steps.size() < kMostDetails && std::ranges::count(kPlumbing, step) == 0 &&
               std::ranges::count(details_.steps, step) == 0) {
      details_.steps.push_back(step);
    }
  }

  void end_node() {
    if (nodes_.empty()) return;
    Node& node = nodes_.back();
    const std::string_view content = word_at(after(node.kind, "("));
    const bool is_loop = content == "ComputedBuffer";
    if (!details_.missing.empty())
      python_.fail(node.name, quoted(node.name) + " lacks its " + std::string(details_.missing) +
                                  "; is the file cut off?");
    if (next_parent_ != kNone && in_.at_end()) in_.fail_expected("a member of the fused kernel");
    std::string op(content);
    if (!details_.kernel.empty() && details_.kernel != "None") {
      op = function_name(details_.kernel);
      details_.attrs.push_back(builder_.attr("kernel", details_.kernel));
    } else if (is_loop) {
      op =
          name_of_loop(details_.reduction, details_.steps, reads_.size() > node.first_read, details_.gathers);
    } else if (!node.kind.starts_with("Sched") && !node.kind.starts_with("Extern") &&
               !node.kind.starts_with("Nop")) {
      op = "fusion";
    } else if (content == "MultiOutput" || content == "ConcatKernel") {
      op = content == "MultiOutput" ? "getitem" : "cat";
    }
    details_.attrs.push_back(builder_.attr("node", content));
    node.op = builder_.intern(op);
    node.attrs = builder_.merge_attrs(0, details_.attrs);
    details_ = {};
  }

  // The text has no closing mark, but each buffer lists those that read it.
  void check_users() {
    for (const std::string_view user : users_)
      if (!user.empty() && named(user).node == kNone)
        python_.fail(user, "the node " + quoted(user) + " never comes; is the file cut off?");
  }

  NodeId source_of(const Read& read) {
    Named& buffer = named(read.buffer);
    if (buffer.writer != kNone) return node_of_[buffer.writer];
    if (buffer.input != kNone) return buffer.input;
    if (!read.is_input && read.buffer.starts_with("buf"))
      python_.fail(read.buffer, "nothing writes the buffer " + quoted(read.buffer) + "; is a node missing?");
    const bool is_constant = read.buffer.find("constant") != kNowhere;
    return buffer.input = builder_.add_node({builder_.intern(is_constant ? "constant" : "input"),
                                             builder_.intern(read.buffer), buffer.type,
                                             is_constant ? NodeKind::kConstant : NodeKind::kInput});
  }

  template <typename Item>
  std::span<const Item> range_of(std::size_t index, const std::vector<Item>& items,
                                 std::size_t Node::*first) const {
    const std::size_t end = index + 1 < nodes_.size() ? nodes_[index + 1].*first : items.size();
    return std::span(items).subspan(nodes_[index].*first, end - nodes_[index].*first);
  }

  Graph write() {
    node_of_.assign(nodes_.size(), kNone);
    for (const Read& read : reads_)
      if (named(read.buffer).writer == kNone) source_of(read);
    std::vector<StringId> types;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].own_group != kNone) continue;
      types.clear();
      for (const std::string_view buffer : range_of(i, writes_, &Node::first_write))
        types.push_back(named(buffer).type);
      node_of_[i] =
          builder_.add_node({nodes_[i].op, builder_.intern(nodes_[i].name), type_of_results(types, builder_),
                             NodeKind::kOp, nodes_[i].parent, nodes_[i].attrs});
      ++builder_.graph().ops_total;
    }
    const AttrListId control = builder_.add_attrs({{builder_.attr("control", "true")}});
    for (std::int32_t i = 0; i < std::ssize(nodes_); ++i)
      for (const bool weak : {false, true})
        for (const Read& read : range_of(i, reads_, &Node::first_read))
          if (Named& buffer = named(read.buffer);
              read.is_weak == weak && buffer.writer != i && std::exchange(buffer.last_reader, i) != i)
            builder_.add_edge(source_of(read), node_of_[i], buffer.writer == kNone ? 0 : buffer.result,
                              weak ? control : 0);
    for (const std::string_view name : outputs_) {
      const NodeId source = source_of({name, false, false});
      const Named buffer = named(name);
      builder_.add_edge(source,
                        builder_.add_node({builder_.intern("output"), builder_.intern(name), buffer.type,
                                           NodeKind::kOutput}),
                        buffer.writer == kNone ? 0 : buffer.result);
    }
    builder_.graph().format = "inductor";
    builder_.graph().ops_top_level = std::ranges::count(nodes_, kNone, &Node::parent);
    return std::move(builder_).finish();
  }

  static constexpr std::size_t kMostDetails = 32;

  Scanner in_;
  PythonText python_;
  GraphBuilder builder_;
  StringTable names_;
  std::vector<Named> named_{1};  // By id in `names_`.
  std::vector<Node> nodes_;
  std::vector<NodeId> node_of_;  // Per scheduler node, but kNone for a fused kernel.
  std::vector<Read> reads_;
  std::vector<std::string_view> writes_, users_, outputs_;
  Details details_;
  GroupId next_parent_ = kNone;
};

}  // namespace

std::string_view scheduler_node_of(std::string_view line) {
  constexpr std::string_view kClass = "SchedulerNode(";
  line = trim(line);
  const std::size_t colon = line.ends_with(')') ? line.rfind(": ") : kNowhere;
  if (colon == kNowhere || colon == 0 || !kDigit(line[colon - 1])) return {};
  const std::string_view kind = line.substr(colon + 2);
  if (!kind.substr(0, word_at(kind).size() + 1).ends_with(kClass) || kind.find('=') != kNowhere) return {};
  std::size_t start = colon;
  while (start > 0 && kWord(line[start - 1])) --start;
  return line.substr(start, colon - start);
}

Graph read_inductor(const Text& text, const LoadOptions& options) { return Parser(text, options).parse(); }

}  // namespace opweave::torch
