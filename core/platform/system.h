// What opweave asks of the operating system beyond standard C++ and POSIX. linux.cpp answers for Linux, and
// generic.cpp for every other system, the browser included. No other folder makes a call that only Linux has.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <ctime>
#include <string>

namespace opweave {

// Only advice. `memory` is the start of a page.
void advise_huge_pages(void* memory, std::size_t bytes, bool wanted = true);

// Zeros that take no memory until they are written. Returns null if there is no room.
void* map_zeros(std::size_t bytes);
// Grows such a block, or makes one if `memory` is null. Returns null, and keeps the block, if there is no
// room.
void* grow_mapping(void* memory, std::size_t bytes, std::size_t wanted);
void unmap(void* memory, std::size_t bytes);

// Opens a file that has no name, and so vanishes however the process ends. Returns -1 where there is none.
int open_unnamed_file(const std::string& folder, mode_t mode);
// Returns false, and sets errno, if the file cannot have this name.
bool name_file(int descriptor, const char* name);

std::timespec modification_time(const struct stat& status);

// Empty where the system does not tell.
std::string program_path();
std::string cpu_name();

std::int64_t peak_rss_bytes();
// Of another process; 0 once it has ended.
std::int64_t peak_rss_bytes_of(int process);
// Starts the peak again from what is in use now. Returns false where the system cannot.
bool reset_peak_rss();
// Ends another process once it has computed for this long, where the system can.
void limit_cpu_seconds(int process, std::int64_t seconds);

// What the system shows of graphics cards before any driver is loaded.
struct CardSigns {
  bool nvidia = false;
  bool any = false;
  std::string render_node;  // The file through which Mesa reaches a card, if there is one.
};
CardSigns card_signs();

}  // namespace opweave
