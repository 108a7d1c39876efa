// A graph with its options, from which pictures, files and positions are made.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace opweave {

struct Graph;

struct DiagramOptions {
  // The command line's flags, by name or as keywords: {"collapse", "repeats"}, {"--no-legend", ""}.
  std::vector<std::pair<std::string, std::string>> options{};
  // Told about what was done, but perhaps not as it was meant. May be empty.
  std::function<void(const std::string& message)> warn{};
  // Told the running step and how much of it is done, from 0 to 1. May be empty, and may throw Cancelled.
  std::function<void(std::string_view step, double fraction)> progress{};
};

// In inches. x points right and y points down.
struct NodePlace {
  double x = 0, y = 0;  // Of its centre.
  double width = 0, height = 0;
};

// Never changes, and is laid out when first needed. Copies are cheap, and threads may share one.
class Diagram {
 public:
  // A file in any format that opweave reads.
  static Diagram open(const std::string& path, const DiagramOptions& options = {});
  // The content of such a file.
  static Diagram read(std::string_view bytes, const DiagramOptions& options = {});
  static Diagram of(Graph graph, const DiagramOptions& options = {});
  // The newer graph with what has changed marked. Both are compared whole, without their views.
  static Diagram diff(const Diagram& older, const Diagram& newer, const DiagramOptions& options = {});

  // The same graph, with these options after its own.
  [[nodiscard]] Diagram with(const DiagramOptions& options) const;

  // What is drawn, after any view. These three need no layout.
  [[nodiscard]] const Graph& graph() const;
  // The nodes of `graph()` that match a query, or that stand for one that does.
  [[nodiscard]] std::vector<std::int32_t> find(std::string_view query) const;
  // The JSON that --info prints.
  [[nodiscard]] std::string info() const;

  // Per node of `graph()`.
  [[nodiscard]] std::vector<NodePlace> places() const;
  // In any format that -T takes.
  [[nodiscard]] std::string to_bytes(std::string_view format) const;
  // In the format that the extension names. A file that is there already stays until the new one is complete.
  void render(const std::string& path) const;

 private:
  struct State;
  explicit Diagram(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

}  // namespace opweave
