#include "app/serve/guard.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "core/style/rich_text.h"

namespace opweave {
namespace {

// A tunnel may arrive on any port.
std::string without_port(const std::string& host) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  return colon != std::string::npos && host[colon] == ':' ? host.substr(0, colon) : host;
}

// Takes as long wherever they differ.
bool are_equal(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  int difference = 0;
  for (std::size_t i = 0; i < a.size(); ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

}  // namespace

Guard::Guard(const std::vector<std::string>& allowed_hosts) {
  constexpr int kWords = 6;
  std::random_device random("/dev/urandom");
  for (int i = 0; i < kWords; ++i) token_ += fmt::format("{:08x}", random());
  for (const std::string& host : allowed_hosts) allowed_.push_back(without_port(lowered(host)));
}

bool Guard::is_allowed(const std::string& host) const {
  return std::ranges::count(allowed_, without_port(host)) > 0;
}

std::string_view Guard::objection(const std::vector<Setting>& headers, std::string_view token) const {
  std::vector<std::string> hosts, origins;
  for (const auto& [key, value] : headers) {
    if (lowered(key) == "host") hosts.push_back(lowered(value));
    if (lowered(key) == "origin") origins.push_back(lowered(value));
  }
  // A foreign site can make its own name lead here, but cannot make a browser send another name.
  const std::string name = hosts.size() == 1 ? without_port(hosts[0]) : "";
  if (name.empty() || !(name == "127.0.0.1" || name == "localhost" || name == "[::1]" || is_allowed(name)))
    return "This server does not answer to that host name. Behind a proxy, start it with --allow-host NAME.";
  for (const std::string& origin : origins) {
    const std::string host = origin.starts_with("http://") || origin.starts_with("https://")
                                 ? origin.substr(origin.find('/') + 2)
                                 : "";
    if (host.empty() || (host != hosts[0] && !is_allowed(host)))
      return "This request comes from another site. Behind a proxy, start the server with --allow-host NAME.";
  }
  return are_equal(token, token_)
             ? ""
             : "The token is missing or wrong. Open the whole URL that opweave serve printed.";
}

}  // namespace opweave
