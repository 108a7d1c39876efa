#include "core/large_arrays.h"

#include <sys/mman.h>

#include <memory>

namespace opweave {

void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t kHugePageBytes = 2 << 20;
  if (std::align(kHugePageBytes, kHugePageBytes, memory, bytes) != nullptr)
    madvise(memory, bytes - bytes % kHugePageBytes, MADV_HUGEPAGE);
}

}  // namespace opweave
