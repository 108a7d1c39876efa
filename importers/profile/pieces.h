// Reads a file that may be too large to hold.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;
struct ZSTD_DCtx_s;

namespace opweave::profile {

// The content of a file that may be compressed, a piece at a time. Throws InputError.
class Pieces {
 public:
  explicit Pieces(const std::string& path);

  // Valid until the next call. Empty at the end.
  std::string_view next();

 private:
  [[noreturn]] void fail_with(int error) const;
  [[noreturn]] void fail(const std::string& problem) const;
  std::string_view& read();
  std::string_view unpack();

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;  // zlib undoes gzip, and passes all else through.
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> zstd_;
  std::string buffer_, unpacked_;
  std::string_view unread_;
  std::uint64_t content_bytes_ = 0;
  bool is_within_frame_ = false;
};

}  // namespace opweave::profile
