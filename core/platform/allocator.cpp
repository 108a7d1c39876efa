// How the program gets its memory. A run makes and drops hundreds of large arrays, and on a virtual machine
// faulting in their pages can cost as much as the work on them. So freed memory is kept for the next array,
// and large ones ask for huge pages. The libraries leave this choice to the program that embeds them.
#include <cstdint>
#include <cstdlib>
#include <new>

#include "core/large_arrays.h"

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__)

#include <malloc.h>
#include <sys/mman.h>

namespace {

[[gnu::constructor]] void keep_freed_memory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_TOP_PAD, 16 << 20);
}

// Whole huge pages round the block, since its neighbours on the heap are mostly arrays too.
void advise_huge_pages(void* block, std::size_t bytes) {
  using opweave::kHugePage;
  if (bytes < kHugePage / 4) return;
  const std::size_t before = reinterpret_cast<std::uintptr_t>(block) % kHugePage;
  madvise(static_cast<char*>(block) - before, (before + bytes + kHugePage - 1) / kHugePage * kHugePage,
          MADV_HUGEPAGE);
}

}  // namespace

void* operator new(std::size_t bytes) {
  void* const block = std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  advise_huge_pages(block, bytes);
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }

#endif
