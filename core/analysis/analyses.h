// A graph with what has been found out about it. Each analysis runs when it is first asked for, and only
// once.
#pragma once

#include <memory>
#include <mutex>

#include "core/graph.h"
#include "core/repeats/repeats.h"

namespace opweave {

struct Architecture;
struct Costs;
struct Flow;
struct Memory;
struct Motifs;
struct Phases;
struct Roles;

// Threads may share one. A thread that asks for an analysis which another is running waits for it.
class Analyses {
 public:
  explicit Analyses(std::shared_ptr<const Graph> graph) : graph_(std::move(graph)) {}
  explicit Analyses(Graph graph) : graph_(std::make_shared<const Graph>(std::move(graph))) {}

  [[nodiscard]] const Graph& graph() const { return *graph_; }
  [[nodiscard]] const Repeats& repeats() const;
  // Only those that the file lists back to back with equal types, which are found sooner.
  [[nodiscard]] const Repeats& plain_repeats() const;
  [[nodiscard]] const Flow& flow() const;
  [[nodiscard]] const Roles& roles() const;
  [[nodiscard]] const Phases& phases() const;
  [[nodiscard]] const Motifs& motifs() const;
  [[nodiscard]] const Architecture& architecture() const;
  [[nodiscard]] const Costs& costs() const;
  [[nodiscard]] const Memory& memory() const;

 private:
  template <class Result>
  class Once {
   public:
    template <class Find>
    const Result& get(Find find) const {
      const std::lock_guard lock(mutex_);
      if (!result_) result_ = std::make_shared<const Result>(find());
      return *result_;
    }

   private:
    mutable std::mutex mutex_;
    mutable std::shared_ptr<const Result> result_;
  };

  std::shared_ptr<const Graph> graph_;
  Once<Repeats> repeats_, plain_repeats_;
  Once<Flow> flow_;
  Once<Roles> roles_;
  Once<Phases> phases_;
  Once<Motifs> motifs_;
  Once<Architecture> architecture_;
  Once<Costs> costs_;
  Once<Memory> memory_;
};

// A shared pointer that owns nothing. `value` must outlive it.
template <class Value>
std::shared_ptr<const Value> borrowed(const Value& value) {
  return {std::shared_ptr<void>(), &value};
}

}  // namespace opweave
