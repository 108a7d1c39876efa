#include "importers/input/decompress.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

#include "core/limits.h"

namespace opweave {
namespace {

constexpr std::size_t kChunkBytes = 4 << 20;
constexpr std::size_t kKeptAtFirst = 1 << 30;

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

bool is_zstd(std::string_view bytes) {
  const bool skippable_frame =
      bytes.size() > 4 && (bytes[0] & 0xf0) == 0x50 && bytes.substr(1, 3) == "*M\x18";
  return skippable_frame || bytes.starts_with("\x28\xb5\x2f\xfd");
}

[[noreturn]] void fail(const std::string& name, std::size_t offset, const std::string& problem) {
  throw InputError(name + ": byte " + std::to_string(offset) + ": " + problem +
                   "; copy or compress it again");
}

// Where a decoder writes. Past `kept_bytes` it only counts, so that content beyond a limit is refused
// without first filling the memory.
class Content {
 public:
  Content(std::uint64_t kept_bytes, const std::string& name) : kept_bytes_(kept_bytes), name_(name) {}

  char* room(std::size_t bytes) { return bytes_.room(bytes); }
  // `consumed` is how much compressed data all content so far has come from.
  void extend(std::size_t bytes, std::size_t consumed) {
    check_expansion(size_ += bytes, consumed, name_);
    if (is_whole()) bytes_.extend(bytes);
  }
  [[nodiscard]] bool is_whole() const { return size_ <= kept_bytes_; }
  Bytes take() && { return std::move(bytes_); }

 private:
  Bytes bytes_;
  std::uint64_t size_ = 0, kept_bytes_;
  const std::string& name_;
};

void decode_zstd(std::string_view bytes, const std::string& name, Content& content) {
  const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  // As `zstd --long=31` writes.
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax,
                         ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  std::uint64_t declared = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  if (declared >= ZSTD_CONTENTSIZE_ERROR) declared = 0;
  check_expansion(declared, bytes.size(), name);
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  // With room for a whole frame, zstd writes in place and not through its window.
  for (std::size_t room = std::clamp<std::uint64_t>(declared, kChunkBytes, kKeptAtFirst);;
       room = kChunkBytes) {
    ZSTD_outBuffer out{content.room(room), room, 0};
    const std::size_t pending = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_isError(pending) != 0)
      fail(name, in.pos, std::string("the zstd data is damaged (") + ZSTD_getErrorName(pending) + ")");
    content.extend(out.pos, in.pos);
    if (in.pos == in.size && pending == 0) return;
    if (in.pos == in.size && out.pos < out.size) fail(name, in.pos, "the zstd data is cut off");
  }
}

void decode_gzip(std::string_view bytes, const std::string& name, Content& content) {
  z_stream stream{};
  constexpr int kGzipHeader = 16;
  if (inflateInit2(&stream, MAX_WBITS + kGzipHeader) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end_stream(&stream, inflateEnd);
  for (std::size_t at = 0;;) {
    const std::size_t offered = std::min(bytes.size() - at, kChunkBytes);
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data() + at);
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(content.room(kChunkBytes));
    stream.avail_out = kChunkBytes;
    const int status = inflate(&stream, Z_NO_FLUSH);
    at += offered - stream.avail_in;
    content.extend(kChunkBytes - stream.avail_out, at);
    if (status == Z_STREAM_END) {
      if (!is_gzip(bytes.substr(at))) return;
      inflateReset(&stream);
    } else if (status != Z_OK) {
      fail(name, at, status == Z_BUF_ERROR ? "the gzip data is cut off" : "the gzip data is damaged");
    }
  }
}

}  // namespace

void check_expansion(std::uint64_t content_bytes, std::uint64_t compressed_bytes, const std::string& name) {
  if (content_bytes > kMaxTextBytes)
    throw InputError(name + ": the content passes the limit of 8 GiB; export a part of it");
  if (content_bytes > kFreeExpansionBytes && content_bytes > kMaxExpansion * compressed_bytes)
    throw InputError(name +
                     ": the content passes the limit of 1,000 times its compressed size; "
                     "if you trust the file, decompress it first");
}

std::optional<Bytes> decompress(std::string_view bytes, const std::string& name) {
  if (!is_zstd(bytes) && !is_gzip(bytes)) return std::nullopt;
  for (std::uint64_t kept_bytes = kKeptAtFirst;; kept_bytes = kMaxTextBytes) {
    Content content(kept_bytes, name);
    (is_zstd(bytes) ? decode_zstd : decode_gzip)(bytes, name, content);
    if (content.is_whole()) return std::move(content).take();
  }
}

}  // namespace opweave
