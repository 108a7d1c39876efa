// XLA times the instructions of the compiled module. An earlier form of the program has only scopes in common
// with those.
#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "core/analysis/flow.h"
#include "core/error.h"
#include "importers/profile/placement.h"

namespace opweave::profile {
namespace {

// Those of one module, in time.
using Module = Events;

std::vector<std::int32_t> runs_of(const Trace& trace, const Module& events) {
  // A run is its id, if the trace has one, and its device.
  std::map<StringId, std::vector<std::int32_t>> by_run;
  for (std::int32_t i = 0; i < std::ssize(events); ++i) by_run[events[i]->run].push_back(i);
  std::vector<std::int32_t> runs(events.size());
  std::int32_t begun = 0;
  for (const Event* first : events) {
    const std::vector<std::int32_t> members = std::exchange(by_run[first->run], {});
    if (members.empty()) continue;
    Events own;
    for (const std::int32_t i : members) own.push_back(events[i]);
    const std::vector<std::int32_t> within = trace.strings[first->run].starts_with(' ')
                                                 ? count_off_runs(own)
                                                 : std::vector<std::int32_t>(own.size());
    for (std::size_t k = 0; k < members.size(); ++k) runs[members[k]] = begun + within[k];
    begun += within.back() + 1;
  }
  return runs;
}

// Names such as `fusion.3` recur from program to program, so nearly all must be the graph's, and most of the
// graph's kernels must have run.
bool is_of(const Trace& trace, const Module& events, const Analyses& compiled,
           const std::vector<NodeId>& node_of) {
  const Graph& graph = compiled.graph();
  std::set<StringId> names;
  for (const Event* event : events)
    if (!trace.strings[event->name].starts_with("command_buffer")) names.insert(event->name);
  const auto known = std::ranges::count_if(names, [&](StringId name) { return node_of[name] != kNone; });
  std::int64_t kernels = 0;
  for (NodeId v = 0; v < graph.node_count(); ++v)
    kernels += graph.strings[graph.op[v]] == "fusion" && compiled.flow().loop_of(v) == kNone;
  return known > 0 && 100 * known >= 97 * std::ssize(names) && 3 * known >= kernels;
}

// Nothing, if no module of the trace is this one.
std::optional<Placement> place_by_name(const Trace& trace, const std::vector<Module>& modules,
                                       const Analyses& compiled) {
  const Graph& graph = compiled.graph();
  const std::vector<NodeId> node_of = ops_by_name(trace, graph);
  const auto is_namesake = [&](const Module& events) {
    const std::string_view name = trace.strings[events.front()->module];
    return name.substr(0, name.find('(')) == graph.title;
  };
  const bool has_namesake = std::ranges::any_of(modules, is_namesake);
  const auto found = std::ranges::find_if(modules, [&](const Module& events) {
    return (!has_namesake || is_namesake(events)) && is_of(trace, events, compiled, node_of);
  });
  if (graph.format != "hlo" || found == modules.end()) return std::nullopt;
  const std::vector<std::int32_t> runs = runs_of(trace, *found);
  const std::vector<double> times = own_times(*found, find_parents(*found));
  Placement placement{.samples = {}, .runs = std::ranges::max(runs) + 1};
  for (std::size_t i = 0; i < times.size(); ++i) {
    const NodeId v = node_of[(*found)[i]->name];
    // A loop's time is that of its body, whose ops may run on other threads.
    if (v == kNone || compiled.flow().verb[v] != Verb::kLoop)
      placement.samples.push_back({times[i], runs[i], v});
  }
  return placement;
}

// Without the `jit(step)/` in front, and with the op at the end, as only a jaxpr lacks it.
std::string scope_of(const Graph& graph, NodeId v) {
  std::string_view scope = graph.attr(graph.node_attrs[v], "scope");
  scope = scope.substr(0, scope.find(';'));
  if (graph.format == "jaxpr")
    return std::string(scope).append(scope.empty() ? "" : "/").append(graph.strings[graph.op[v]]);
  if (scope.starts_with("jit(") || scope.starts_with("pjit("))
    scope.remove_prefix(std::min(scope.find('/'), scope.size() - 1) + 1);
  return std::string(scope);
}

// Shares the time of each compiled instruction out among the ops of `target`.
class ScopeMap {
 public:
  ScopeMap(const Analyses& compiled, const Analyses& target)
      : compiled_(compiled), target_(target), members_(compiled.graph().node_count()) {
    const Graph& graph = target.graph();
    for (NodeId v = 0; v < graph.node_count(); ++v) {
      if (graph.kind[v] != NodeKind::kOp) continue;
      for (std::string scope = scope_of(graph, v); !scope.empty(); scope = outer(scope))
        within_[scope].push_back(v);
    }
    const Graph& fused = compiled.graph();
    std::vector<NodeId> kernel(fused.group_count());
    for (GroupId g = 0; g < fused.group_count(); ++g) {
      const NodeId holder = compiled.flow().holder[g],
                   around = fused.group_parent[g] == kNone ? kNone : kernel[fused.group_parent[g]];
      kernel[g] =
          around == kNone && holder != kNone && fused.strings[fused.op[holder]] == "fusion" ? holder : around;
    }
    for (NodeId v = 0; v < fused.node_count(); ++v) {
      const NodeId holder = fused.group[v] == kNone ? kNone : kernel[fused.group[v]];
      if (holder != v && fused.kind[v] == NodeKind::kOp && !scope_of(fused, v).empty())
        members_[holder == kNone ? v : holder].push_back(v);
    }
  }

  // By scope. `exact` gains the part of `us` whose whole scope the target has.
  void add(NodeId instruction, double us, std::map<std::string, double>& by_scope, double& exact) const {
    const Graph& fused = compiled_.graph();
    // A copy that the compiler has added belongs to what it copies.
    constexpr int kFurthest = 8;
    for (int step = 0;
         members_[instruction].empty() && scope_of(fused, instruction).empty() && step < kFurthest &&
         fused.first_operand[instruction] < fused.first_operand[instruction + 1];
         ++step)
      instruction = fused.tail[fused.first_operand[instruction + 1] - 1];
    const std::span<const NodeId> members =
        members_[instruction].empty() ? std::span<const NodeId>(&instruction, 1) : members_[instruction];
    const std::vector<double> shares = shares_of(members, compiled_);
    for (std::size_t i = 0; i < members.size(); ++i) {
      std::string scope = scope_of(fused, members[i]);
      if (within_.contains(scope)) exact += us * shares[i];
      while (!scope.empty() && !within_.contains(scope)) scope = outer(scope);
      by_scope[scope] += us * shares[i];
    }
  }

  void spread(const std::string& scope, Sample sample, std::vector<Sample>& samples) const {
    if (scope.empty()) return samples.push_back(sample);
    const std::vector<NodeId>& nodes = within_.at(scope);
    const std::vector<double> shares = shares_of(nodes, target_);
    for (std::size_t i = 0; i < nodes.size(); ++i)
      samples.push_back({sample.us * shares[i], sample.run, nodes[i]});
  }

 private:
  static std::string outer(const std::string& scope) {
    return scope.substr(0, scope.rfind('/') == std::string::npos ? 0 : scope.rfind('/'));
  }

  const Analyses &compiled_, &target_;
  std::vector<std::vector<NodeId>> members_;  // Per instruction: its ops that have a scope.
  std::unordered_map<std::string, std::vector<NodeId>> within_;
};

// Nothing, if too few scopes are the target's.
std::optional<Placement> place_by_scope(const Placement& exact, const Analyses& compiled,
                                        const Analyses& target) {
  const ScopeMap scopes(compiled, target);
  std::vector<std::map<NodeId, double>> by_node(exact.runs);
  for (const Sample& sample : exact.samples) by_node[sample.run][sample.node] += sample.us;
  Placement placement{.samples = {}, .runs = exact.runs, .is_approximate = true};
  double total = 0, known = 0;
  for (std::int32_t run = 0; run < exact.runs; ++run) {
    std::map<std::string, double> by_scope;
    for (const auto& [v, us] : by_node[run]) {
      total += us;
      v == kNone ? void(by_scope[""] += us) : scopes.add(v, us, by_scope, known);
    }
    for (const auto& [scope, us] : by_scope) scopes.spread(scope, {us, run}, placement.samples);
  }
  return 3 * known >= total && known > 0 ? std::optional(std::move(placement)) : std::nullopt;
}

// The slowest first.
std::vector<Module> modules_of(const Trace& trace) {
  std::map<StringId, std::pair<double, Module>> by_name;
  for (const Event* event : events_of(trace, Event::Kind::kInstruction)) {
    by_name[event->module].first += event->duration;
    by_name[event->module].second.push_back(event);
  }
  std::multimap<double, Module, std::greater<>> by_time;
  for (auto& entry : by_name) by_time.insert(std::move(entry.second));
  std::vector<Module> modules;
  modules.reserve(by_time.size());
  for (auto& entry : by_time) modules.push_back(std::move(entry.second));
  return modules;
}

// Whether a module that came with the trace has this graph's names, but other shapes.
bool has_other_shapes(const Trace& trace, const Graph& graph) {
  std::unordered_map<std::string_view, std::string_view> type_of;
  for (NodeId v = 0; v < graph.node_count(); ++v)
    type_of[graph.strings[graph.name[v]]] = graph.strings[graph.type[v]];
  bool has_namesake = false;
  for (const Graph& module : trace.modules) {
    if (module.title != graph.title) continue;
    has_namesake = true;
    NodeId alike = 0;
    for (NodeId v = 0; v < module.node_count(); ++v)
      alike += type_of[module.strings[module.name[v]]] == module.strings[module.type[v]];
    if (10 * std::int64_t{alike} >= 9 * std::int64_t{module.node_count()}) return false;
  }
  return has_namesake;
}

// JAX writes `host.xplane.pb` beside `host.trace.json.gz`.
std::vector<Graph> modules_beside(const std::string& file) {
  const std::string path = file.substr(0, file.rfind(".trace.json")) + ".xplane.pb";
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) ? read_trace(path).value_or(Trace{}).modules
                                                : std::vector<Graph>{};
}

}  // namespace

Placement place_instructions(const Trace& trace, const Analyses& target) {
  const Graph& graph = target.graph();
  const std::vector<Module> modules = modules_of(trace);
  if (!has_other_shapes(trace, graph))
    if (std::optional<Placement> exact = place_by_name(trace, modules, target)) return std::move(*exact);
  const bool is_compiled = graph.format == "hlo" && graph.strings.find("fusion") != kEmptyString;
  const bool is_jaxs = graph.format == "hlo" || graph.format == "stablehlo" || graph.format == "mlir" ||
                       graph.format == "jaxpr";
  const std::string_view name = trace.strings[modules.front().front()->module];
  const std::string what = "it times XLA's module '" + std::string(name.substr(0, name.find('('))) + "'";
  if (is_compiled || !is_jaxs) fail_other_model(trace, what + ", whose instructions are not this graph's");
  if (graph.strings.find("scope") == kEmptyString)
    throw InputError(trace.file + ": " + what +
                     " as it was compiled, and this graph has no scopes to match it by. Draw the compiled "
                     "HLO, or print StableHLO with debug_info=True");
  const std::vector<Graph> beside = trace.modules.empty() ? modules_beside(trace.file) : std::vector<Graph>{};
  if (trace.modules.empty() && beside.empty())
    throw InputError(
        trace.file + ": " + what +
        " as it was compiled, and this graph is an earlier form or another model. Draw the compiled HLO; or "
        "use the xplane.pb beside the trace, or add the compiled HLO with a second --profile");
  for (const Graph& module : beside.empty() ? trace.modules : beside) {
    const Analyses compiled(borrowed(module));
    if (const std::optional<Placement> exact = place_by_name(trace, modules, compiled))
      if (std::optional<Placement> shared = place_by_scope(*exact, compiled, target))
        return std::move(*shared);
  }
  fail_other_model(trace, what + ", whose scopes are not this graph's");
}

}  // namespace opweave::profile
