// The layered layout on the host's threads.
#include <mutex>
#include <string>
#include <unordered_map>

#include "core/layout/cpu_machine.h"
#include "core/layout/layered/equal_strips.h"
#include "core/layout/layered/gap_routing.h"
#include "core/layout/layered/passes/run.h"

namespace opweave::layered {

namespace {

// The repeated blocks of an unrolled network pose the same problem over and over, so the CPU remembers each
// solution. A GPU has no need to, because it solves all strips at the same time.
struct PlaceStripOnce {
  // Maps the bytes of a problem's arcs to the x of its variables.
  // An entry stays where it is, and never changes.
  class Solutions {
   public:
    const std::vector<int>* find(const std::string& key) {
      const std::lock_guard lock(mutex_);
      const auto found = known_.find(key);
      return found == known_.end() ? nullptr : &found->second;
    }
    void add(std::string key, std::vector<int> x) {
      const std::lock_guard lock(mutex_);
      if (known_.size() < kMostKept) known_.emplace(std::move(key), std::move(x));
    }

   private:
    std::mutex mutex_;
    std::unordered_map<std::string, std::vector<int>> known_;
  };

  static constexpr std::size_t kMostKept = 1024;

  const PlaceStrip& placing;
  Solutions& solutions;

  void carve(Scratch& scratch) const { placing.carve(scratch); }

  void operator()(int task, Scratch scratch) const {
    placing.place(SingleThread{}, task, placing.carve(scratch), [&](const NetworkSimplex& system) {
      std::string key(reinterpret_cast<const char*>(system.arcs.data()), system.arc_count * sizeof(Arc));
      if (const std::vector<int>* known = solutions.find(key)) {
        for (int k = 0; k < system.variable_count; ++k) system.variables[k].x = (*known)[k];
        return;
      }
      for (int k = 0; k < system.variable_count; ++k) system.variables[k].tree_arc = kNone;
      choose_first_tree(system.arcs.data(), system.arc_count,
                        [&](int k) -> int& { return system.variables[k].tree_arc; });
      if (!system.solve(placing.work_limit(system))) system.approximate();
      std::vector<int> x(system.variable_count);
      for (int k = 0; k < system.variable_count; ++k) x[k] = system.variables[k].x;
      solutions.add(std::move(key), std::move(x));
    });
  }
};

// The paths of a run of edges, drawn before their place in the layout's arrays is known.
struct PathChunk {
  Array<Point> points;
  Array<std::uint8_t> steps;
  std::uint32_t used = 0, start = 0;

  // The entries that it writes to `first_point` count from the start of this chunk.
  [[gnu::flatten]] void draw(const EdgePaths drawing, EdgeId first, EdgeId end,
                             std::vector<std::uint32_t>& first_point) {
    constexpr std::size_t kUsualPoints = 12;
    std::uint32_t drawn = 0;
    for (EdgeId e = first; e < end;) {
      drawing.prefetch(std::min(e + CpuMachine::kLookAhead, end - 1));
      const std::uint32_t count = drawing.draw(e, Span(points.data() + drawn, points.size() - drawn),
                                               Span(steps.data() + drawn, steps.size() - drawn));
      if (drawn + count <= points.size()) {
        first_point[++e] = drawn += count;
      } else {
        points.resize(std::max<std::size_t>(2 * (drawn + count), kUsualPoints * (end - first)));
        steps.resize(points.size());
      }
    }
    used = drawn;
  }
};

}  // namespace

// Orders one strip of each set of equal ones, and copies the result to the others.
void order_strips(CpuMachine& /*machine*/, OrderStrip ordering) {
  const DeviceWork work;
  const int count = ordering.strips.size();
  // With a seed, the shuffle depends on the vertices' numbers, so equal strips do not come out equal.
  if (count <= 1 || ordering.seed != 0) return CpuMachine::for_each_task(count * ordering.starts, ordering);
  const std::span strips(ordering.strips.data(), count);
  const std::vector<int> representative = find_equal_strips(ordering.graph, ordering.best, strips);
  std::vector<Strip> distinct;
  for (int s = 0; s < count; ++s)
    if (representative[s] == s) distinct.push_back(strips[s]);
  ordering.strips = distinct;
  CpuMachine::for_each_task(count_of(distinct), ordering);

  int* const best = ordering.best.data();
  std::int64_t* const cost = ordering.cost.data();
  const Span<const int> first_vertex = ordering.graph.first_vertex;
  for_each_task(count, [&](int s) {
    if (representative[s] == s) return;
    const Strip from = strips[representative[s]], to = strips[s];
    const int shift = first_vertex[to.first] - first_vertex[from.first];
    std::transform(best + first_vertex[from.first + from.first_fixed],
                   best + first_vertex[from.last + 1 - from.last_fixed],
                   best + first_vertex[to.first + to.first_fixed],
                   [&](int vertex) { return vertex + shift; });
    std::copy(cost + from.first, cost + from.last, cost + to.first);
  });
}

void place_strips(CpuMachine& /*machine*/, int count, const PlaceStrip& placing) {
  PlaceStripOnce::Solutions solutions;
  CpuMachine::for_each_task(count, PlaceStripOnce{.placing = placing, .solutions = solutions});
}

// A gap's links fit into a core's cache, so each thread routes whole gaps.
std::vector<int> route_gaps(CpuMachine& /*machine*/, const BusRules& rules,
                            const std::vector<int>& first_link) {
  constexpr int kMostLinksForThread = 32'768;
  const DeviceWork work;
  const int gaps = count_of(first_link) - 1;
  const auto is_huge = [&](int gap) { return first_link[gap + 1] - first_link[gap] > kMostLinksForThread; };
  std::vector<int> tracks(gaps);
  Chunks{gaps, gaps / (first_link.back() / kGrain + 1) + 1}.for_each([&](int /*chunk*/, int first, int end) {
    GapRouter router(rules);
    for (int gap = first; gap < end; ++gap)
      if (!is_huge(gap)) tracks[gap] = router.route(first_link[gap], first_link[gap + 1]);
  });
  for (const int gap : select(gaps, is_huge)) {
    CpuMachine machine;
    tracks[gap] = route_at_once(machine, rules, {first_link[gap], first_link[gap + 1]}).front();
  }
  return tracks;
}

// The device goes over every edge twice, first to count its points. On the CPU it is quicker to draw a batch
// of chunks into buffers of their own, and then to append those.
void draw_edges(CpuMachine& /*machine*/, int edges, const EdgePaths& drawing, Layout& layout) {
  constexpr int kEdgesInChunk = 1024;
  std::vector<PathChunk> drawn_chunks(edges <= kEdgesInChunk ? 1 : 16 * worker_count());
  resize_on_all_threads(layout.first_point, edges + 1);
  // One batch has too few pages for all threads to share, so they are faulted in ahead.
  constexpr std::size_t kPointsAhead = 4 << 20;
  std::size_t ready = 0;
  for (EdgeId done = 0; done < edges;) {
    const Chunks chunks{std::min(edges - done, count_of(drawn_chunks) * kEdgesInChunk), kEdgesInChunk};
    chunks.for_each([&](int chunk, int first, int end) {
      const DeviceWork work;
      drawn_chunks[chunk].draw(drawing, done + first, done + end, layout.first_point);
    });
    std::size_t total = layout.points.size();
    for (int chunk = 0; chunk < chunks.count(); ++chunk) {
      drawn_chunks[chunk].start = total;
      total += drawn_chunks[chunk].used;
    }
    const std::size_t edges_left = edges - done - chunks.items;
    const std::size_t expected = edges_left * total / (done + chunks.items);
    if (total > layout.points.capacity()) {
      // Reserved memory that stays unused is never faulted in, so a generous guess costs nothing.
      layout.points.reserve(total + 4 * edges_left + 3 * expected / 2);
      layout.step.reserve(layout.points.capacity());
      ready = layout.points.size();
    }
    if (total > ready) {
      const std::size_t end = std::min(total + std::min(expected, kPointsAhead), layout.points.capacity());
      fault_in(layout.points.data() + ready, (end - ready) * sizeof(Point));
      fault_in(layout.step.data() + ready, end - ready);
      ready = end;
    }
    concurrently(
        total, [&] { layout.points.resize(total); }, [&] { layout.step.resize(total); });
    chunks.for_each([&](int chunk, int first, int end) {
      const DeviceWork work;
      const PathChunk& paths = drawn_chunks[chunk];
      std::copy_n(paths.points.begin(), paths.used, layout.points.begin() + paths.start);
      std::copy_n(paths.steps.begin(), paths.used, layout.step.begin() + paths.start);
      for (int i = first; i < end; ++i) layout.first_point[done + i + 1] += paths.start;
    });
    done += chunks.items;
  }
}

std::vector<Length> place_on_cpu(const Plan& plan, const std::vector<int>& vertex_in_slot) {
  CpuMachine machine;
  Array<int> slot_of_vertex(vertex_in_slot.size());
  CpuMachine::for_each(count_of(vertex_in_slot),
                       InvertOrder{.vertex_in_slot = vertex_in_slot, .slot_of_vertex = slot_of_vertex});
  const OrderedGraph ordered{.graph = view_of(plan.sparse, plan.proper),
                             .link_of_half_link_above = plan.proper.link_of_half_link_above,
                             .vertex_in_slot = vertex_in_slot,
                             .slot_of_vertex = slot_of_vertex};
  std::vector<Length> x(vertex_in_slot.size());
  place_all_strips(machine, plan, ordered, x);
  return x;
}

Layout run_on_cpu(const Job& job) {
  CpuMachine machine;
  const Plan& plan = job.plan = make_plan(job.input, job.degrees, std::move(job.plan.sparse), job.effort);
  const ProperGraph& proper = plan.proper;
  return Passes(machine, job,
                {view_of(plan.sparse, proper), proper.link_of_half_link_above, proper.leg_of_link,
                 proper.top_vertex, plan.sparse.legs})
      .run();
}

}  // namespace opweave::layered
