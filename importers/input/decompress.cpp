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

Bytes decompress_zstd(std::string_view bytes, const std::string& name) {
  const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, 31);  // As `zstd --long=31` writes.
  // With room for a whole frame, zstd writes in place and not through its window.
  std::size_t room = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  if (room >= ZSTD_CONTENTSIZE_ERROR) room = 0;
  check_expansion(room, bytes.size(), name);
  Bytes content;
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  for (room = std::max(room, kChunkBytes);; room = kChunkBytes) {
    ZSTD_outBuffer out{content.room(room), room, 0};
    const std::size_t pending = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_isError(pending) != 0)
      fail(name, in.pos, std::string("the zstd data is damaged (") + ZSTD_getErrorName(pending) + ")");
    content.extend(out.pos);
    check_expansion(content.view().size(), bytes.size(), name);
    if (in.pos == in.size && pending == 0) return content;
    if (in.pos == in.size && out.pos < out.size) fail(name, in.pos, "the zstd data is cut off");
  }
}

Bytes decompress_gzip(std::string_view bytes, const std::string& name) {
  z_stream stream{};
  constexpr int kGzipHeader = 16;
  if (inflateInit2(&stream, MAX_WBITS + kGzipHeader) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end_stream(&stream, inflateEnd);
  Bytes content;
  for (std::size_t at = 0;;) {
    const std::size_t offered = std::min(bytes.size() - at, kChunkBytes);
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data() + at);
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(content.room(kChunkBytes));
    stream.avail_out = kChunkBytes;
    const int status = inflate(&stream, Z_NO_FLUSH);
    at += offered - stream.avail_in;
    content.extend(kChunkBytes - stream.avail_out);
    check_expansion(content.view().size(), bytes.size(), name);
    if (status == Z_STREAM_END) {
      if (!is_gzip(bytes.substr(at))) return content;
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
  if (is_zstd(bytes)) return decompress_zstd(bytes, name);
  if (is_gzip(bytes)) return decompress_gzip(bytes, name);
  return std::nullopt;
}

}  // namespace opweave
