// Numbers for people to read.
#pragma once

#include <string>

namespace opweave {

// Three significant digits, with k, M or G for large numbers.
std::string short_number(double value);

// 1,234,567
std::string with_commas(double number);

// "1 node", "1,234 nodes"
std::string counted(double number, const std::string& noun);

}  // namespace opweave
