#include "app/flags.h"

#include <getopt.h>

#include <algorithm>

#include "core/query/fields.h"

namespace opweave {
namespace {

constexpr int kFirstLongCode = 256;

bool is_long(const Flag& flag) { return flag.name.starts_with("--"); }

[[noreturn]] void fail_unknown(std::span<const Flag> flags, const std::string& word) {
  std::vector<std::string> names;
  for (const Flag& flag : flags) names.push_back(flag.name);
  if (std::ranges::find(names, word) != names.end()) throw UsageError(word + " takes no value");
  throw UsageError("unknown option " + word +
                   (word.size() > 2 ? "; did you mean " + nearest_word(word, names) + "?" : ""));
}

// The table in the form that getopt_long wants.
struct GetoptTable {
  explicit GetoptTable(std::span<const Flag> flags) {
    for (const Flag& flag : flags) {
      const int takes = flag.value.empty()     ? no_argument
                        : flag.value[0] == '[' ? optional_argument
                                               : required_argument;
      codes.push_back(is_long(flag) ? kFirstLongCode + static_cast<int>(codes.size()) : flag.name[1]);
      if (is_long(flag)) {
        long_options.push_back({flag.name.c_str() + 2, takes, nullptr, codes.back()});
      } else {
        short_options.append(1, flag.name[1]).append(takes, ':');
      }
    }
    long_options.push_back({});
  }

  std::string short_options = "-:";  // Files come back in order, and a missing value is told apart.
  std::vector<option> long_options;
  std::vector<int> codes;  // Per flag.
};

}  // namespace

ParsedFlags parse_flags(std::span<const Flag> flags, std::span<const std::string> arguments) {
  const GetoptTable table(flags);
  std::vector<std::string> words{"opweave"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

  ParsedFlags parsed;
  optind = 0;
  for (int at = 1, code = 0;
       (code = getopt_long(static_cast<int>(words.size()), argv.data(), table.short_options.c_str(),
                           table.long_options.data(), nullptr)) != -1;
       at = optind) {
    if (code == 1) {
      parsed.files.emplace_back(optarg);
      continue;
    }
    const std::string word = words[at].starts_with("--") ? words[at].substr(0, words[at].find('='))
                                                         : std::string{'-', static_cast<char>(optopt)};
    if (code == ':') throw UsageError(word + " needs a value");
    if (code == '?') fail_unknown(flags, word);
    const Flag& flag = flags[std::ranges::find(table.codes, code) - table.codes.begin()];
    // An abbreviation would stop working once another flag begins the same way.
    if (is_long(flag) && flag.name != word) fail_unknown(flags, word);
    const std::string value = optarg == nullptr ? "" : optarg;
    try {
      flag.apply(value);
    } catch (const UsageError& error) {
      throw UsageError(flag.name + " '" + value + "': " + error.what());
    }
    parsed.given.push_back(flag.name);
  }
  parsed.files.insert(parsed.files.end(), words.begin() + optind, words.end());
  return parsed;
}

std::vector<Flag> without_actions(std::vector<Flag> flags) {
  for (Flag& flag : flags) flag.apply = nullptr;
  return flags;
}

std::string describe_flags(std::span<const Flag> flags) {
  constexpr std::size_t kHelpColumn = 26;
  std::string text;
  for (const Flag& flag : flags) {
    std::string line = "  " + flag.name + (flag.value.starts_with('[') ? "" : " ") + flag.value + " ";
    line.resize(std::max(line.size(), kHelpColumn), ' ');
    text += line + flag.help + "\n";
  }
  return text;
}

}  // namespace opweave
