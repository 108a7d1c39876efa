#include "importers/archive/copy_source.h"

#include <algorithm>

namespace opweave {

zip_int64_t CopySource::read(void* data, zip_uint64_t size) {
  try {
    const std::string_view bytes = file_.fetch(offset_, size);
    std::ranges::copy(bytes, static_cast<char*>(data));
    offset_ += std::ssize(bytes);
    return std::ssize(bytes);
  } catch (...) {
    failure_ = std::current_exception();
    zip_error_set(&error_, ZIP_ER_READ, 0);
    return -1;
  }
}

zip_int64_t CopySource::answer(void* source, void* data, zip_uint64_t size, zip_source_cmd_t command) {
  CopySource& self = *static_cast<CopySource*>(source);
  const zip_uint64_t file_size = self.file_.view().size();
  switch (command) {
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_OPEN:
      return self.offset_ = 0;
    case ZIP_SOURCE_READ:
      return self.read(data, size);
    case ZIP_SOURCE_TELL:
      return self.offset_;
    case ZIP_SOURCE_SEEK: {
      const zip_int64_t to =
          zip_source_seek_compute_offset(self.offset_, file_size, data, size, &self.error_);
      if (to < 0) return -1;
      self.offset_ = to;
      return 0;
    }
    case ZIP_SOURCE_STAT: {
      auto* facts = static_cast<zip_stat_t*>(data);
      zip_stat_init(facts);
      facts->size = file_size;
      facts->valid = ZIP_STAT_SIZE;
      return sizeof(zip_stat_t);
    }
    case ZIP_SOURCE_ERROR:
      return zip_error_to_data(&self.error_, data, size);
    default:
      return 0;
  }
}

}  // namespace opweave
