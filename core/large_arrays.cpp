#include "core/large_arrays.h"

#include <memory>

#include "core/platform/system.h"

namespace opweave {

void prefer_huge_pages(void* memory, std::size_t bytes) {
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr)
    advise_huge_pages(memory, bytes - bytes % kHugePage);
}

}  // namespace opweave
