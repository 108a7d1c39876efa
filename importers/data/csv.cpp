#include "importers/data/csv.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.h"
#include "core/query/fields.h"
#include "importers/data/csv_rows.h"

namespace opweave {
namespace {

constexpr auto kNotFound = std::string_view::npos;
constexpr std::string_view kNoBreakSpace = "\xc2\xa0";

// The one that gives the most rows the same number of cells. A comma comes last, since it is also found in
// numbers and types.
char find_separator(std::string_view text) {
  constexpr std::size_t kSampledRows = 200;
  char best = ',';
  int most = 0;
  for (const char separator : {'\t', ';', '|', ','}) {
    std::vector<CsvRow> rows;
    split_rows(text, separator, kSampledRows, rows);
    std::map<std::size_t, int> rows_of_width;
    for (const CsvRow& row : rows) {
      if (row.cells.size() < 2 || ++rows_of_width[row.cells.size()] <= most) continue;
      most = rows_of_width[row.cells.size()];
      best = separator;
    }
  }
  return best;
}

// Without a percent sign and the spaces and apostrophes that group digits, and with an ASCII minus.
std::string plain_digits(std::string_view cell) {
  if (cell.ends_with('%')) cell.remove_suffix(1);
  std::string text(cell);
  for (const auto& [from, to] : {std::pair<std::string_view, std::string_view>{kNoBreakSpace, ""},
                                 {"\xe2\x80\xaf", ""},
                                 {" ", ""},
                                 {"'", ""},
                                 {"\xe2\x88\x92", "-"}})
    for (std::size_t at = text.find(from); at != kNotFound; at = text.find(from, at))
      text.replace(at, from.size(), to);
  return text;
}

// NaN unless `grouping` only ever comes before three digits, and before the decimal mark.
double number_with(std::string text, char grouping, char decimal) {
  for (std::size_t at = text.find(grouping); at != kNotFound; at = text.find(grouping, at + 1)) {
    const std::size_t end = std::min(text.find_first_not_of("0123456789", at + 1), text.size());
    const std::size_t first = text.find_first_not_of("+-");
    if (end - at != 4 || text.find(decimal) < at || text[first] == '0' || text.find(grouping) - first - 1 > 2)
      return parse_number("");
  }
  std::erase(text, grouping);
  std::replace(text.begin(), text.end(), decimal, '.');
  return parse_number(text);
}

}  // namespace

Csv read_csv(std::string_view text, const std::string& file) {
  Csv csv;
  const bool declared = text.size() > 5 && text.starts_with("sep=") && text[5] == '\n';
  csv.separator = declared ? text[4] : find_separator(text);
  if (const int line = split_rows(text.substr(declared ? 5 : 0), csv.separator, SIZE_MAX, csv.rows))
    throw InputError(file + ":" + std::to_string(line) + ":1: a quote on this line is never closed");
  return csv;
}

std::vector<double> read_numbers(const std::vector<std::string_view>& cells, char separator,
                                 std::size_t& ambiguous) {
  constexpr std::size_t kLongestNumber = 64;
  std::vector<double> with_point, with_comma;
  std::size_t only_point = 0, only_comma = 0, either = kNotFound;
  for (const std::string_view cell : cells) {
    const std::string text = plain_digits(cell.size() > kLongestNumber ? "" : cell);
    const double point = with_point.emplace_back(number_with(text, ',', '.')),
                 comma = with_comma.emplace_back(number_with(text, '.', ','));
    if (std::isnan(point) != std::isnan(comma)) ++(std::isnan(comma) ? only_point : only_comma);
    // `1.234` is what every script writes. Only in a file with semicolons may it mean a thousand.
    else if (!std::isnan(point) && point != comma && either == kNotFound &&
             (separator == ';' || text.find(',') != kNotFound))
      either = with_point.size() - 1;
  }
  ambiguous = only_point == 0 && only_comma == 0 ? either : kNotFound;
  const bool commas = only_comma > only_point;
  for (std::size_t i = 0; i < cells.size(); ++i)
    if (std::isnan(with_point[i]) || (commas && !std::isnan(with_comma[i]))) with_point[i] = with_comma[i];
  return with_point;
}

}  // namespace opweave
