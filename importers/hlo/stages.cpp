// Finds HLO modules in a log.
#include <algorithm>

#include "importers/hlo/hlo.h"
#include "importers/text/strings.h"

namespace opweave::hlo {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos, kWindowBytes = 4096;
constexpr std::string_view kHeader = "HloModule ";
constexpr CharSet kName = kWord.with("%.-");

// The module's name, if a header stands at `offset`, and no sentence that mentions one.
std::string_view name_in_header(const Log& log, std::size_t offset) {
  const std::string_view before =
      log.text().substr(0, offset).substr(offset - std::min(offset, kWindowBytes));
  const std::string_view prefix = trim(before.substr(before.rfind('\n') + 1));
  Scanner in({"", log.text().substr(offset + kHeader.size(), kWindowBytes)}, {});
  in.take(kBlank);
  const std::string_view name = in.take(kName);
  if (prefix.empty()) return name.empty() ? "module" : name;
  in.take(kBlank);
  const bool is_header =
      !prefix.starts_with("//") && !kWord(before.back()) && (in.peek() == ',' || in.peek() == '\n');
  return is_header ? name : std::string_view();
}

// Steps over `[ENTRY] name [(parameters) -> shape] {`, which may take several lines.
bool skip_header(Scanner& in) {
  static constexpr CharSet kSignature = kName.with(" \t\n()[]{}<>=,:/*?#");
  in.accept_word("ENTRY", kName);
  in.next();
  if (in.take(kName).empty()) return false;
  if (in.accept('{')) return true;
  if (in.peek() != '(') return false;
  const std::size_t start = in.offset();
  const std::string_view signature = in.take(kSignature);
  const std::size_t body = signature.find("{\n", signature.find("->"));
  in.seek(start + body + 1);
  return body != kNowhere;
}

}  // namespace

bool starts_computation(std::string_view text) {
  const std::string_view line = trim(text.substr(0, text.find('\n')));
  if (line.starts_with("ENTRY ") && (line.ends_with('{') || line.find('(') != kNowhere)) return true;
  if (line.find('{') == kNowhere && line.find(": ") == kNowhere) return false;
  Scanner in({"", text.substr(0, line.size() + kWindowBytes)}, {});
  if (!skip_header(in)) return false;
  in.accept_word("ROOT", kName);
  in.next();
  if (in.take(kName).empty() || !in.accept('=')) return false;
  // A computation begins with an instruction that has no operands, and so with a shape.
  while (in.accept('(')) continue;
  return !in.take(kWord).empty() && in.peek() == '[';
}

std::vector<Stage> find_stages(Log& log, std::size_t offset) {
  const std::string_view line = log.line_at(offset);
  const std::size_t column = find_text(line, kHeader);
  std::size_t header = column == kNowhere ? kNowhere : log.offset_of(line) + column;
  std::vector<Stage> stages;
  if (header == kNowhere || name_in_header(log, header).empty()) {
    if (trim(line) != "FileNames" && !starts_computation(log.text().substr(offset))) return {};
    stages.push_back({read_text, offset, log.text().size(), {}});
    header = find_text(log.text(), kHeader, offset);
  }
  for (; header != kNowhere; header = find_text(log.text(), kHeader, log.text().find('\n', header))) {
    const std::string name(name_in_header(log, header));
    if (name.empty()) continue;
    if (!stages.empty())
      stages.back().end = std::clamp(log.line_start(header), stages.back().start, stages.back().end);
    stages.push_back({read_text, header, log.blank_prefix(header), name});
  }
  return stages;
}

}  // namespace opweave::hlo
