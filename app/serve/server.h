// The routes of `opweave serve`, on the loopback address. docs/browser.md lists them.
#pragma once

#include <atomic>
#include <string>

#include "app/serve/guard.h"
#include "app/serve/supplier.h"

struct mg_connection;
struct mg_context;

namespace opweave {

class Server {
 public:
  // Port 0 is any free one. Throws MachineError if it cannot listen.
  Server(int port, const Guard& guard, Supplier& supplier, std::string page);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  [[nodiscard]] int port() const;
  // Since the last request that had the token, or since the start.
  [[nodiscard]] double idle_seconds() const { return clock_.seconds() - asked_at_; }

 private:
  // Returns the status.
  int answer(mg_connection* connection);

  const Guard& guard_;
  Supplier& supplier_;
  std::string page_;
  Timer clock_;
  std::atomic<double> asked_at_ = 0;
  mg_context* context_ = nullptr;
};

}  // namespace opweave
