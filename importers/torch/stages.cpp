// Finds PyTorch's graphs in a log.
#include <algorithm>
#include <optional>
#include <utility>

#include "core/string_table.h"
#include "importers/text/strings.h"
#include "importers/torch/pieces.h"
#include "importers/torch/torch.h"

namespace opweave::torch {
namespace {

constexpr std::string_view kFunction = "def forward(", kListing = "graph():", kModule = "(torch.nn.Module):";

std::string_view next_line(const Log& log, std::string_view line) {
  return log.line_at(std::min(log.offset_of(line) + line.size() + 1, log.text().size()));
}

// A model's own source, or a traceback, has a `forward` too. That of fx comes first in its class, or frees
// its values: `;  x = None`.
bool is_generated(const Log& log, std::size_t function) {
  if (trim(log.line_above(function)).ends_with(kModule)) return true;
  // A cache's key holds the code as a string, with its line breaks escaped.
  if (function > 0 && kWord(log.text()[function - 1])) return false;
  const std::size_t end = std::min(find_text(log.text(), kFunction, function + 1), log.text().size());
  for (std::string_view line = log.line_at(function); log.offset_of(line) + line.size() < end;) {
    line = next_line(log, line);
    const bool frees = trim(line).ends_with(" = None") && line.find(';') != kNowhere;
    if (frees || line.find("torch.ops.") != kNowhere || line.find("fx_pytree.") != kNowhere) return true;
    if (line.find("return ") != kNowhere) break;
  }
  return log.line_start(function) == function && log.line_above(function).empty();
}

// The stage that begins on this line, without its end or its title.
std::optional<Stage> stage_on(const Log& log, std::string_view line) {
  const std::size_t offset = log.offset_of(line);
  if (const std::size_t at = find_text(line, kFunction); at != kNowhere && is_generated(log, offset + at))
    return Stage{read_fx_code, offset + at, 0, {}};
  const std::string_view content = trim(line);
  if (content.ends_with(kListing) && next_line(log, line).find("users=") != kNowhere)
    return Stage{read_fx_listing, offset + line.rfind(kListing), 0, {}};
  if (const std::size_t at = content.ends_with("  kwargs") ? line.find("opcode  ") : kNowhere; at != kNowhere)
    return Stage{read_fx_table, offset + at, 0, {}};
  if (const std::string_view node = scheduler_node_of(line); !node.empty())
    return Stage{read_inductor, log.offset_of(node), 0, {}};
  return std::nullopt;
}

// A submodule's class stands within that of its parent, as far in as the parent's `def`.
bool is_submodule(const Log& log, const Stage& stage, const Stage& parent) {
  if (stage.read != read_fx_code || parent.read != read_fx_code) return false;
  const std::string_view above = log.line_above(stage.start), header = trim(above);
  return header.starts_with("class ") && header.ends_with(kModule) &&
         above.find(header) >= std::max<std::size_t>(parent.start - log.line_start(parent.start), 1) &&
         !trim(log.line_above(log.offset_of(above))).ends_with("ExportedProgram:");
}

// `===== Forward graph 0 =====` stands a few lines above a graph, and `AFTER FUSION` directly.
std::string title_above(const Log& log, std::size_t offset, std::size_t earliest) {
  constexpr int kMostLines = 4;
  constexpr std::size_t kLongestName = 16;
  for (int i = 0; i < kMostLines && log.line_start(offset) > earliest; ++i) {
    const std::string_view line = log.line_above(offset);
    for (const std::string_view title : {"BEFORE FUSION", "AFTER FUSION"})
      if (trim(line).ends_with(title)) return std::string(title);
    if (const std::size_t first = line.find("===== "), last = line.rfind(" =====");
        first < last && last != kNowhere) {
      const std::string_view title = trim(line.substr(first + 5, last - first - 5));
      // Dynamo ends the name of its graph with a random number.
      return std::string(
          title.starts_with("__compiled_fn_") ? title.substr(0, title.find('_', kLongestName - 1)) : title);
    }
    offset = log.offset_of(line);
  }
  return {};
}

}  // namespace

std::vector<Stage> find_stages(Log& log, std::size_t offset) {
  std::vector<Stage> stages;
  StringTable scheduled;  // The nodes of Inductor's latest dump: a name that comes again begins the next.
  const auto is_new = [&](std::size_t start) {
    const std::size_t known = scheduled.size();
    return scheduled.intern(scheduler_node_of(log.line_at(start))) >= known;
  };
  for (std::size_t at = log.line_start(offset); at < log.text().size();) {
    const std::string_view line = log.line_at(at);
    const std::size_t line_start = std::exchange(at, at + line.size() + 1);
    std::optional<Stage> stage = stage_on(log, line);
    if (!stage && stages.empty()) break;
    if (!stage) continue;
    if (!stages.empty() && stage->start < stages.back().end) {
      if (is_submodule(log, *stage, stages.back())) continue;
      if (stage->read == read_inductor && stages.back().read == read_inductor && is_new(stage->start))
        continue;
      const bool has_class =
          stage->read == read_fx_code && trim(log.line_above(line_start)).ends_with(kModule);
      stages.back().end =
          std::max(has_class ? log.offset_of(log.line_above(line_start)) : line_start, stages.back().start);
    }
    scheduled = {};
    is_new(stage->start);
    stage->title = title_above(log, line_start, stages.empty() ? 0 : stages.back().start);
    stage->end = log.blank_prefix(stage->start);
    stages.push_back(std::move(*stage));
  }
  return stages;
}

}  // namespace opweave::torch
