// Gets a file's content into memory.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace opweave {

// Mapped memory: a file, whose pages are read only when touched, or a buffer that grows without copying.
class Bytes {
 public:
  Bytes() = default;
  Bytes(Bytes&& other) noexcept;
  Bytes& operator=(Bytes&& other) noexcept;
  ~Bytes();

  // "-" is standard input. Throws InputError.
  static Bytes read(const std::string& path);

  [[nodiscard]] std::string_view view() const { return {data_, size_}; }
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
