#include "core/large_arrays.h"

#include <sys/mman.h>

#include <memory>

namespace opweave {

void prefer_huge_pages(void* memory, std::size_t bytes) {
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr)
    madvise(memory, bytes - bytes % kHugePage, MADV_HUGEPAGE);
}

}  // namespace opweave
