// Finds the dumps in a log: each follows a banner of --mlir-print-ir-after-all or a `// -----`, or is a
// module.
#include <algorithm>
#include <string>
#include <unordered_set>
#include <utility>

#include "importers/mlir/lookahead.h"
#include "importers/mlir/mlir.h"
#include "importers/text/strings.h"

namespace opweave::mlir {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos, kWindowBytes = 4096;
constexpr std::string_view kSeparator = "// -----", kOldBanner = "// *** IR Dump ", kDump = "IR Dump ";

// Where on `line` a dump may begin behind a logger's prefix.
std::size_t column_behind_prefix(std::string_view line) {
  const std::string_view content = trim(line);
  if (content.starts_with("//") || content.starts_with('#') || content.starts_with('%')) return kNowhere;
  for (const std::string_view word : {"#loc", "\"builtin.module\"", "module "}) {
    const std::size_t at = line.substr(0, kWindowBytes).find(word);
    if (at == kNowhere || at == 0 || kIdentifier(line[at - 1])) continue;
    const std::string_view rest = line.substr(at);
    if (word[0] == '#' ? starts_alias(rest) : content.ends_with('{') && starts_builtin_module(rest))
      return at;
  }
  return kNowhere;
}

// The braces that a line opens, less those that it closes. `opens` tells whether it ends by opening one.
std::int64_t count_braces(std::string_view line, bool& opens) {
  std::int64_t balance = 0;
  opens = false;
  bool in_string = false;
  for (std::size_t at = 0; at < line.size() && (in_string || line.substr(at, 2) != "//"); ++at) {
    const char c = line[at];
    if (c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (!in_string) balance += c == '{' ? 1 : c == '}' ? -1 : 0;
    if (!kSpace(c)) opens = c == '{';
  }
  return balance;
}

class Finder {
 public:
  explicit Finder(Log& log) : log_(log) {}

  std::vector<Stage> find(std::size_t offset) && {
    if (banner_of(log_.line_at(offset)).empty()) {
      const std::size_t start = start_on_line(offset);
      if (start == kNowhere) return {};
      begin(start, {});
    }
    std::vector<std::size_t> marks;
    for (const std::string_view mark : {kSeparator, kOldBanner, std::string_view("module")})
      for (std::size_t at = log_.line_start(offset); (at = find_text(log_.text(), mark, at)) != kNowhere;) {
        const std::string_view line = log_.line_at(at);
        marks.push_back(log_.offset_of(line));
        at = marks.back() + line.size();
      }
    std::ranges::sort(marks);
    marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
    for (const std::size_t mark : marks) look_at(mark);
    return std::move(stages_);
  }

 private:
  // `After CSE (cse)` for `// -----// IR Dump After CSE (cse) //----- //`.
  static std::string_view banner_of(std::string_view line) {
    const std::size_t mark = std::min(find_text(line, kSeparator), find_text(line, kOldBanner));
    const std::size_t at = mark == kNowhere ? mark : line.find(kDump, mark);
    if (at == kNowhere) return {};
    line.remove_prefix(at + kDump.size());
    return trim(line.substr(0, std::min({line.find("//-----"), line.find("***"), line.find("('")})));
  }

  // Where a dump begins on the line at `offset`, if one may.
  [[nodiscard]] std::size_t start_on_line(std::size_t offset) const {
    const std::string_view line = log_.line_at(offset), content = trim(line);
    if (content.empty()) return kNowhere;
    const std::size_t start = log_.offset_of(content);
    if (starts_alias(content) || starts_definition(log_.text().substr(start, kWindowBytes))) return start;
    const std::size_t column = column_behind_prefix(line);
    return column == kNowhere ? column : log_.offset_of(line) + column;
  }

  void end_at(std::size_t offset) {
    if (!stages_.empty()) stages_.back().end = std::clamp(offset, stages_.back().start, stages_.back().end);
  }

  void begin(std::size_t start, std::string_view title) {
    end_at(log_.line_start(start));
    std::string own_title(title);
    stages_.push_back({read_text, start, log_.blank_prefix(start), std::move(own_title)});
    counted_ = log_.line_start(start);
    depth_ = 0;
    has_module_ = has_op_ = follows_banner_ = false;
  }

  void look_at(std::size_t offset) {
    const std::string_view line = log_.line_at(offset);
    if (const std::string_view banner = banner_of(line); !banner.empty()) {
      const std::size_t mark = offset + std::min(line.find(kSeparator), line.find(kOldBanner));
      begin(mark, banner);
      follows_banner_ = true;
    } else if (trim(line) == kSeparator) {
      begin_behind_separator(offset);
    } else if (const std::size_t start = start_on_line(offset);
               start != kNowhere && starts_builtin_module(log_.text().substr(start, kWindowBytes))) {
      note_module(start);
    }
  }

  void begin_behind_separator(std::size_t offset) {
    count_to(offset);
    if (depth_ > 0) return;
    end_at(offset);
    for (std::size_t at = offset; (at = log_.text().find('\n', at)) != kNowhere;) {
      const std::string_view line = trim(log_.line_at(++at));
      if (line.starts_with(kSeparator)) return;
      if (!line.empty() && !line.starts_with("//")) return begin(log_.offset_of(line), {});
    }
  }

  void count_to(std::size_t offset) {
    while (counted_ < offset) {
      const std::string_view line = log_.line_at(counted_);
      bool opens = false;
      const std::int64_t balance = count_braces(line, opens);
      // Between dumps, the log may hold anything.
      if (depth_ > 0 || opens) depth_ = std::max<std::int64_t>(depth_ + balance, 0);
      has_op_ = has_op_ || opens;
      counted_ += line.size() + 1;
    }
  }

  void note_module(std::size_t start) {
    count_to(log_.line_start(start));
    if (depth_ > 0 || stages_.empty()) return;
    if (has_module_ || (follows_banner_ && has_op_)) begin(first_alias_above(start), {});
    has_module_ = true;
    Scanner in({"", log_.line_at(start), start - log_.line_start(start)}, {});
    in.take(kIdentifier);
    if (in.accept('@') && stages_.back().title.empty()) stages_.back().title = in.take(kValueName);
  }

  // The alias on the line at `offset`, or nothing.
  [[nodiscard]] std::string_view alias_on_line(std::size_t offset) const {
    const std::size_t start = start_on_line(offset);
    if (start == kNowhere || !starts_alias(log_.text().substr(start))) return {};
    return log_.text().substr(start, log_.text().find(' ', start) - start);
  }

  // Aliases stand above a module, but most of its locations below it. Where those of two modules meet, the
  // second's begin with the first name that comes again.
  [[nodiscard]] std::size_t first_alias_above(std::size_t module) const {
    std::vector<std::string_view> run;
    std::string_view line = log_.line_above(module);
    for (; log_.offset_of(line) > stages_.back().start; line = log_.line_above(log_.offset_of(line))) {
      const std::string_view alias = alias_on_line(log_.offset_of(line));
      if (alias.empty()) break;
      run.push_back(alias);
    }
    if (run.empty()) return module;
    if (!trim(line).starts_with('}') || line.find("loc(#") == kNowhere) return log_.offset_of(run.back());
    std::unordered_set<std::string_view> seen;
    for (std::size_t at = stages_.back().start; at < module && !alias_on_line(at).empty();
         at = log_.text().find('\n', at) + 1)
      seen.insert(alias_on_line(at));
    const auto again = std::find_if(run.rbegin(), run.rend(),
                                    [&](std::string_view alias) { return !seen.insert(alias).second; });
    return again == run.rend() ? module : log_.offset_of(*again);
  }

  Log& log_;
  std::vector<Stage> stages_;
  // Of the latest stage:
  std::size_t counted_ = 0;  // Its braces are counted up to this line.
  std::int64_t depth_ = 0;
  bool has_module_ = false, has_op_ = false, follows_banner_ = false;
};

}  // namespace

std::vector<Stage> find_stages(Log& log, std::size_t offset) { return Finder(log).find(offset); }

}  // namespace opweave::mlir
