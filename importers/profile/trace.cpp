#include "importers/profile/trace.h"

#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <utility>

#include "core/error.h"
#include "importers/input/decompress.h"
#include "importers/input/encoding.h"
#include "importers/profile/chrome.h"
#include "importers/profile/xplane.h"

namespace opweave::profile {
namespace {

constexpr unsigned kPieceBytes = 1 << 20;

// A file's content, a piece at a time. zlib undoes gzip, and passes all else through.
class Pieces {
 public:
  explicit Pieces(const std::string& path)
      : path_(path),
        file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose) {
    if (!file_) fail_with(errno);
    read();
    if (!unread_.starts_with("\x28\xb5\x2f\xfd")) return;
    zstd_.reset(ZSTD_createDCtx());
    unpacked_.resize(kPieceBytes);
  }

  // Valid until the next call. Empty at the end.
  std::string_view next() {
    const std::string_view piece = zstd_ ? unpack() : std::exchange(unread_.empty() ? read() : unread_, {});
    check_expansion(content_bytes_ += piece.size(), gzoffset(file_.get()), path_);
    return piece;
  }

 private:
  [[noreturn]] void fail_with(int error) const { throw InputError(path_ + ": " + std::strerror(error)); }
  [[noreturn]] void fail(const std::string& problem) const {
    throw InputError(path_ + ": byte " + std::to_string(gzoffset(file_.get())) + ": " + problem);
  }

  std::string_view& read() {
    const int count = gzread(file_.get(), buffer_.data(), kPieceBytes);
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) fail_with(errno);
    if (status != Z_OK) fail(status == Z_BUF_ERROR ? "the gzip data is cut off" : "the gzip data is damaged");
    return unread_ = {buffer_.data(), static_cast<std::size_t>(count)};
  }

  std::string_view unpack() {
    ZSTD_outBuffer out{unpacked_.data(), unpacked_.size(), 0};
    while (out.pos == 0) {
      const bool is_last = unread_.empty() && read().empty();
      if (is_last && !is_within_frame_) break;
      ZSTD_inBuffer in{unread_.data(), unread_.size(), 0};
      const std::size_t pending = ZSTD_decompressStream(zstd_.get(), &out, &in);
      if (ZSTD_isError(pending) != 0)
        fail(std::string("the zstd data is damaged (") + ZSTD_getErrorName(pending) + ")");
      if (is_last && out.pos == 0) fail("the zstd data is cut off");
      is_within_frame_ = pending != 0;
      unread_.remove_prefix(in.pos);
    }
    return {unpacked_.data(), out.pos};
  }

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> zstd_{nullptr, ZSTD_freeDCtx};
  std::string buffer_ = std::string(kPieceBytes, '\0'), unpacked_;
  std::string_view unread_;
  std::uint64_t content_bytes_ = 0;
  bool is_within_frame_ = false;
};

// An object with a key, or an array of objects. A jaxpr begins with a brace too, and a log's line with a
// bracket.
bool starts_json(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n"),
                    second = text.find_first_not_of(" \t\r\n", first + 1);
  if (first == std::string_view::npos || second == std::string_view::npos) return false;
  return (text[first] == '{' && text[second] == '"') ||
         (text[first] == '[' && (text[second] == '{' || text[second] == ']'));
}

}  // namespace

std::optional<Trace> parse_trace(std::string_view bytes, const std::string& name) {
  if (starts_xplane(bytes)) return read_xplane(bytes, name);
  std::string storage;
  std::string_view text = clean_text(bytes, storage);
  if (!starts_json(text)) return std::nullopt;
  return read_chrome_trace([&] { return std::exchange(text, {}); }, name);
}

std::optional<Trace> read_trace(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  Pieces pieces(path);
  std::string_view first = pieces.next();
  if (first.starts_with(kByteOrderMark)) first.remove_prefix(kByteOrderMark.size());
  if (starts_json(first) && !starts_xplane(first))
    return read_chrome_trace([&] { return first.empty() ? pieces.next() : std::exchange(first, {}); }, path);
  Bytes whole;
  for (std::string_view piece = first; !piece.empty(); piece = pieces.next()) {
    piece.copy(whole.room(piece.size()), piece.size());
    whole.extend(piece.size());
  }
  return parse_trace(whole.view(), path);
}

}  // namespace opweave::profile
