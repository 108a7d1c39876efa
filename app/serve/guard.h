// Decides which requests the server answers at all.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/dot/settings.h"

namespace opweave {

class Guard {
 public:
  // Makes a new token. `allowed_hosts` are names, beside those of the loopback address.
  explicit Guard(const std::vector<std::string>& allowed_hosts);

  [[nodiscard]] const std::string& token() const { return token_; }
  // Why a request with these headers and this token is refused. Empty if it is not.
  [[nodiscard]] std::string_view objection(const std::vector<Setting>& headers, std::string_view token) const;

 private:
  [[nodiscard]] bool is_allowed(const std::string& host) const;

  std::string token_;
  std::vector<std::string> allowed_;
};

}  // namespace opweave
