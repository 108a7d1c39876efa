#include "app/view_flags.h"

#include <algorithm>

#include "core/limits.h"

namespace opweave {
namespace {

using Kind = ViewStep::Kind;
constexpr int kDefaultRadius = 2;

}  // namespace

void ViewFlags::add_step(Kind kind, std::string_view flag, std::string_view query) {
  try {
    steps_.push_back({kind, parse_query(query), 0, std::string(flag) + " '" + std::string(query) + "'"});
  } catch (const QueryError& error) {
    throw UsageError(error.what());
  }
}

void ViewFlags::add_collapse(std::string_view text) {
  constexpr std::string_view kDepth = "depth=";
  const std::string name = "--collapse " + std::string(text);
  if (text == "repeats") {
    steps_.push_back({Kind::kRollRepeats, {}, 0, name});
  } else if (text.starts_with(kDepth)) {
    steps_.push_back({Kind::kCollapseDepth,
                      {},
                      static_cast<int>(whole_number(text.substr(kDepth.size()), 0, kMaxGroups)),
                      name});
  } else {
    add_step(Kind::kCollapseGroups, "--collapse", text);
  }
}

void ViewFlags::add_to(std::vector<Flag>& flags) {
  flags.push_back({"--collapse", "WHAT", "repeats, depth=N, or the groups that a query matches",
                   [&](auto text) { add_collapse(text); }, "repeats depth=1"});
  flags.push_back({"--hide", "QUERY", "remove nodes, and join the edges through them",
                   [&](auto text) { add_step(Kind::kHide, "--hide", text); }});
  flags.push_back({"--focus", "QUERY", "keep only these nodes and those near them",
                   [&](auto text) { add_step(Kind::kFocus, "--focus", text); }});
  flags.push_back({"--radius", "N", "how many edges is near (default: 2)",
                   [&](auto text) { radius_ = static_cast<int>(whole_number(text, 0, kAnyDistance)); }});
  flags.push_back({"--per-user", "QUERY", "draw shared constants or weights once for each user",
                   [&](auto text) { add_step(Kind::kCopyPerUser, "--per-user", text); }});
  flags.push_back({"--nodes", "ops|both|values", "what is a node; with values, ops label the edges",
                   [&](auto text) {
                     const auto kind = one_of<std::optional<Kind>>(
                         text,
                         {{"ops", std::nullopt}, {"both", Kind::kValueNodes}, {"values", Kind::kOpsOnEdges}});
                     if (kind) steps_.push_back({*kind});
                   },
                   "ops both values"});
}

std::vector<ViewStep> ViewFlags::steps() && {
  if (radius_ && std::ranges::count(steps_, Kind::kFocus, &ViewStep::kind) == 0)
    throw UsageError("--radius has no effect without --focus");
  for (ViewStep& step : steps_)
    if (step.kind == Kind::kFocus) step.number = radius_.value_or(kDefaultRadius);
  return std::move(steps_);
}

}  // namespace opweave
