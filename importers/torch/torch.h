// What PyTorch and torch.compile print: fx graphs as code, as a listing or as a table, and Inductor's IR.
#pragma once

#include <string_view>
#include <vector>

#include "importers/log/log.h"

namespace opweave::torch {

// The graphs from the line at `offset` on. Empty unless one begins on that line.
std::vector<Stage> find_stages(Log& log, std::size_t offset);

// At `def forward(`: `print_readable()`, `gm.code`, an ExportedProgram or a file such as
// fx_graph_runnable.py.
Graph read_fx_code(const Text& text, const LoadOptions& options);
// At `graph():`: `print(gm.graph)`.
Graph read_fx_listing(const Text& text, const LoadOptions& options);
// At `opcode  name  target`: `gm.graph.print_tabular()`.
Graph read_fx_table(const Text& text, const LoadOptions& options);
// At the first scheduler node of ir_pre_fusion.txt or ir_post_fusion.txt.
Graph read_inductor(const Text& text, const LoadOptions& options);

// The `op3` of a line that ends in `op3: SchedulerNode(ComputedBuffer)`, or nothing.
std::string_view scheduler_node_of(std::string_view line);

}  // namespace opweave::torch
