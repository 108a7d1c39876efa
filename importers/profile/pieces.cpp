#include "importers/profile/pieces.h"

#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "core/error.h"
#include "importers/input/decompress.h"

namespace opweave::profile {
namespace {

constexpr unsigned kPieceBytes = 1 << 20;

}  // namespace

Pieces::Pieces(const std::string& path)
    : path_(path),
      file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose),
      zstd_(nullptr, ZSTD_freeDCtx) {
  if (!file_) fail_with(errno);
  buffer_.resize(kPieceBytes);
  read();
  if (!unread_.starts_with("\x28\xb5\x2f\xfd")) return;
  zstd_.reset(ZSTD_createDCtx());
  unpacked_.resize(kPieceBytes);
}

std::string_view Pieces::next() {
  const std::string_view piece = zstd_ ? unpack() : std::exchange(unread_.empty() ? read() : unread_, {});
  check_expansion(content_bytes_ += piece.size(), gzoffset(file_.get()), path_);
  return piece;
}

void Pieces::fail_with(int error) const { throw InputError(path_ + ": " + std::strerror(error)); }

void Pieces::fail(const std::string& problem) const {
  throw InputError(path_ + ": byte " + std::to_string(gzoffset(file_.get())) + ": " + problem);
}

std::string_view& Pieces::read() {
  const int count = gzread(file_.get(), buffer_.data(), kPieceBytes);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) fail_with(errno);
  if (status != Z_OK) fail(status == Z_BUF_ERROR ? "the gzip data is cut off" : "the gzip data is damaged");
  return unread_ = {buffer_.data(), static_cast<std::size_t>(count)};
}

std::string_view Pieces::unpack() {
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

}  // namespace opweave::profile
