#include "app/serve/server.h"

#include <civetweb.h>
#include <fmt/core.h>

#include <array>
#include <semaphore>

#include "core/error.h"
#include "engine/options.h"
#include "render/task.h"

namespace opweave {
namespace {

constexpr long long kLargestRequest = 128 << 20;
constexpr int kOk = 200, kBadRequest = 400, kForbidden = 403, kNotFound = 404, kWrongMethod = 405,
              kLengthRequired = 411, kTooLarge = 413, kFailed = 500;

class Exchange {
 public:
  explicit Exchange(mg_connection* connection)
      : request(*mg_get_request_info(connection)), connection_(connection) {}

  [[nodiscard]] std::vector<Setting> headers() const {
    std::vector<Setting> all;
    for (const mg_header& header : std::span(request.http_headers, std::max(request.num_headers, 0)))
      all.push_back({header.name, header.value});
    return all;
  }

  [[nodiscard]] std::string parameter(const char* name) const {
    const std::string_view query = request.query_string == nullptr ? "" : request.query_string;
    std::array<char, 128> value{};
    return mg_get_var(query.data(), query.size(), name, value.data(), value.size()) > 0 ? value.data() : "";
  }

  [[nodiscard]] int number(const char* name, int least) const {
    const std::string text = parameter(name);
    return text.empty() ? least : static_cast<int>(whole_number(text, least, INT32_MAX));
  }

  // Memory is taken only for what really arrives.
  std::string body() {
    std::string bytes, piece(1 << 16, '\0');
    for (int got = 0; (got = mg_read(connection_, piece.data(), piece.size())) > 0;)
      bytes.append(piece, 0, got);
    if (std::ssize(bytes) != request.content_length) throw UsageError("the request was cut off");
    return bytes;
  }

  int send(int status, std::string_view text, std::string_view type = "text/plain; charset=utf-8") {
    begin(status, type, fmt::format("Content-Length: {}", text.size()));
    if (std::string_view(request.request_method) != "HEAD") mg_write(connection_, text.data(), text.size());
    return status;
  }

  // Lines "progress FRACTION STEP" while `work` runs, then the line "answer" or "error", and that. A client
  // that has gone makes a line fail, which cancels the work.
  int stream(std::function<std::string(const Progress&)> work) {
    begin(kOk, "application/octet-stream", "Transfer-Encoding: chunked\r\nX-Accel-Buffering: no");
    std::binary_semaphore ended(0);
    Task<std::string> task(std::move(work), [&] { ended.release(); });
    while (!ended.try_acquire_for(std::chrono::milliseconds(100))) {
      const TaskProgress progress = task.progress();
      if (!send_chunk(fmt::format("progress {:.3f} {}\n", progress.fraction, progress.step))) return kOk;
    }
    try {
      const std::string answer = task.take();
      send_chunk("answer\n");
      send_chunk(answer);
    } catch (const std::bad_alloc&) {
      send_chunk("error\nThe server is out of memory");
    } catch (const std::exception& error) {
      send_chunk(std::string("error\n") + error.what());
    }
    send_chunk("");
    return kOk;
  }

  const mg_request_info& request;

 private:
  void begin(int status, std::string_view type, std::string_view more) {
    const std::string head = fmt::format(
        "HTTP/1.1 {} {}\r\nContent-Type: {}\r\n{}\r\nCache-Control: no-store\r\nX-Content-Type-Options: "
        "nosniff\r\n"
        "Referrer-Policy: same-origin\r\nConnection: close\r\n\r\n",
        status, mg_get_response_code_text(connection_, status), type, more);
    mg_write(connection_, head.data(), head.size());
  }

  bool send_chunk(std::string_view bytes) {
    return mg_send_chunk(connection_, bytes.data(), static_cast<unsigned>(bytes.size())) > 0;
  }

  mg_connection* connection_;
};

}  // namespace

Server::Server(int port, const Guard& guard, Supplier& supplier, std::string page)
    : guard_(guard), supplier_(supplier), page_(std::move(page)) {
  const std::string address = fmt::format("127.0.0.1:{}", port);
  // The library has no folder to serve from, and every request goes to `answer`.
  std::array options{"listening_ports",
                     address.c_str(),
                     "num_threads",
                     "96",
                     "request_timeout_ms",
                     "20000",
                     "tcp_nodelay",
                     "1",
                     static_cast<const char*>(nullptr)};
  mg_callbacks callbacks{};
  callbacks.begin_request = [](mg_connection* connection) {
    try {
      return static_cast<Server*>(mg_get_user_data(mg_get_context(connection)))->answer(connection);
    } catch (const UsageError& error) {
      return Exchange(connection).send(kBadRequest, error.what());
    } catch (const std::exception& error) {
      return Exchange(connection).send(kFailed, error.what());
    }
  };
  callbacks.log_message = [](const mg_connection*, const char*) { return 1; };
  mg_init_library(0);
  context_ = mg_start(&callbacks, this, options.data());
  if (context_ == nullptr)
    throw MachineError("cannot listen on " + address + "; choose another --port, or 0 for any free one");
}

Server::~Server() {
  mg_stop(context_);
  mg_exit_library();
}

int Server::port() const {
  mg_server_port port{};
  mg_get_server_ports(context_, 1, &port);
  return port.port;
}

int Server::answer(mg_connection* connection) {
  Exchange exchange(connection);
  const mg_request_info& request = exchange.request;
  const std::string_view objection = guard_.objection(exchange.headers(), exchange.parameter("token"));
  if (!objection.empty()) return exchange.send(kForbidden, objection);
  if (request.content_length > kLargestRequest)
    return exchange.send(kTooLarge, "A request may have at most 128 MiB.");
  asked_at_ = clock_.seconds();

  // A proxy may leave its prefix in the path, so only the last part counts.
  const std::string_view path = request.local_uri == nullptr ? "" : request.local_uri;
  const std::string_view route = path.substr(path.rfind('/') + 1), method = request.request_method;
  if (!route.empty() && route != "version" && route != "source" && route != "layout")
    return exchange.send(kNotFound, "There is nothing here. The viewer's path ends with a slash.");
  if (method != (route == "layout" ? "POST" : "GET") && !(route.empty() && method == "HEAD"))
    return exchange.send(kWrongMethod, "This path does not take that method.");
  if (route.empty()) return exchange.send(kOk, page_, "text/html; charset=utf-8");
  if (route == "version") return exchange.send(kOk, std::to_string(supplier_.version()));
  if (route == "source") {
    const SourceChoice choice{exchange.number("step", kNone), exchange.number("baseline", kNone),
                              exchange.number("run", 0)};
    return exchange.stream([&](const Progress& progress) { return supplier_.source(choice, progress); });
  }
  if (request.content_length < 0) return exchange.send(kLengthRequired, "The request must state its length.");
  const std::string body = exchange.body();
  return exchange.stream([&](const Progress& progress) { return supplier_.layout(body, progress); });
}

}  // namespace opweave
