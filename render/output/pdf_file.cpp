#include "render/output/pdf_file.h"

#include <libdeflate.h>

#include <new>

#include "render/owned.h"

namespace opweave {
namespace {

std::string reference_to(std::size_t number) { return std::to_string(number) + " 0 R"; }

std::string deflated(std::string_view bytes) {
  const Owned<libdeflate_compressor, libdeflate_free_compressor> compressor(libdeflate_alloc_compressor(2));
  if (!compressor) throw std::bad_alloc();
  std::string packed(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), '\0');
  packed.resize(
      libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), packed.data(), packed.size()));
  return packed;
}

}  // namespace

// The comment of high bytes tells programs that the file is not text.
PdfFile::PdfFile(const Sink& sink) : sink_(sink) { write("%PDF-1.6\n%\xf0\xf1\xf2\xf3\n"); }

void PdfFile::write(std::string_view bytes) {
  sink_(bytes);
  size_ += bytes.size();
}

std::string PdfFile::add(std::string_view object) {
  offsets_.push_back(size_);
  write(std::to_string(offsets_.size()).append(" 0 obj\n").append(object).append("\nendobj\n"));
  return reference_to(offsets_.size());
}

std::string PdfFile::add_stream(std::string_view bytes, std::string_view entries) {
  const std::string packed = deflated(bytes);
  return add("<</Filter/FlateDecode/Length " + std::to_string(packed.size()) + std::string(entries) +
             ">>\nstream\n" + packed + "\nendstream");
}

void PdfFile::finish(std::string_view page) {
  const std::string pages = reference_to(offsets_.size() + 2);
  const std::string only_page = add("<</Type/Page/Parent " + pages + std::string(page) + ">>");
  add("<</Type/Pages/Count 1/Kids[" + only_page + "]>>");
  const std::string catalog = add("<</Type/Catalog/Pages " + pages + ">>");
  // Without a date, the same drawing gives the same bytes.
  const std::string info = add("<</Creator(opweave)>>");
  const std::string count = std::to_string(offsets_.size() + 1);
  std::string table = "xref\n0 " + count + "\n0000000000 65535 f \n";
  for (const std::uint64_t offset : offsets_)
    table.append(std::to_string(10'000'000'000 + offset), 1).append(" 00000 n \n");
  write(table + "trailer\n<</Size " + count + "/Root " + catalog + "/Info " + info + ">>\nstartxref\n" +
        std::to_string(size_) + "\n%%EOF\n");
}

}  // namespace opweave
