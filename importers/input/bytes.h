// Gets a file's content into memory.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace opweave {

// A buffer that grows without copying, and whose pages take memory only once they are written.
class Bytes {
 public:
  Bytes() = default;
  Bytes(Bytes&& other) noexcept;
  Bytes& operator=(Bytes&& other) noexcept;
  ~Bytes();

  // A copy of one version of the file, in which a large model's weights read as zeros (importers/weights.h).
  // "-" is standard input. Throws InputError, also if the file keeps changing.
  static Bytes read(const std::string& path);
  // Throws std::bad_alloc.
  static Bytes zeros(std::size_t size);

  [[nodiscard]] std::string_view view() const { return {data_, size_}; }
  char* data() { return data_; }
  // Room for `bytes` more at the end, of which `extend` then keeps some. Throws std::bad_alloc.
  char* room(std::size_t bytes);
  void extend(std::size_t bytes) { size_ += bytes; }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

// What messages call the input at `path`.
inline std::string display_name(const std::string& path) { return path == "-" ? "<stdin>" : path; }

}  // namespace opweave
