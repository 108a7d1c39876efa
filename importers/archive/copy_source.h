#pragma once

#include <zip.h>

#include <exception>

#include "importers/input/file_copy.h"

namespace opweave {

// Lets libzip read a file, and fetches into the file's copy whatever it reads.
class CopySource {
 public:
  explicit CopySource(FileCopy& file) : file_(file) {}

  // A source for libzip, which must not outlive this.
  zip_source_t* create() { return zip_source_function_create(answer, this, nullptr); }
  // Throws what a fetch has thrown, which cannot pass through libzip.
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  static zip_int64_t answer(void* source, void* data, zip_uint64_t size, zip_source_cmd_t command);
  zip_int64_t read(void* data, zip_uint64_t size);

  FileCopy& file_;
  zip_int64_t offset_ = 0;
  zip_error_t error_{};
  std::exception_ptr failure_;
};

}  // namespace opweave
