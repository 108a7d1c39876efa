// Numbers for people to read.
#pragma once

#include <string>

#include "core/query/fields.h"

namespace opweave {

// Three significant digits, with k, M or G for large numbers.
std::string short_number(double value);

// "4.73 GFLOP", "81 MB", "12.5 ms"; as short_number() for an unknown unit.
std::string amount_text(double value, Unit unit);

// "23%", "0.4%" or "<0.1%".
std::string share_text(double part, double whole);

// 1,234,567
std::string with_commas(double number);

// "1 node", "1,234 nodes"
std::string counted(double number, const std::string& noun);

}  // namespace opweave
