// The numbered objects of a PDF file (ISO 32000-1, section 7.5), written as they come.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "render/output/sink.h"

namespace opweave {

class PdfFile {
 public:
  explicit PdfFile(const Sink& sink);

  // Each returns a reference to its object, such as "7 0 R".
  std::string add(std::string_view object);
  // Compresses `bytes`. `entries` go into the stream's dictionary.
  std::string add_stream(std::string_view bytes, std::string_view entries = {});
  // Ends the file, with one page of these entries.
  void finish(std::string_view page);

 private:
  void write(std::string_view bytes);

  const Sink& sink_;
  std::uint64_t size_ = 0;
  std::vector<std::uint64_t> offsets_;
};

}  // namespace opweave
