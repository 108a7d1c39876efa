// The server's work: reading the files that it was started on, and laying out. Any thread may call it. One
// job runs at a time, with all cores or the GPU.
#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "engine/exchange.h"
#include "viewer/model/file_watch.h"

namespace opweave {

class Supplier {
 public:
  explicit Supplier(Recipe recipe);

  // Both throw what the engine throws.
  std::string source(SourceChoice choice, const Progress& progress);
  std::string layout(std::string_view request, const Progress& progress);

  // Grows when `look_at_files`, which one thread calls now and then, has seen a file change.
  [[nodiscard]] int version() const { return version_; }
  void look_at_files();

 private:
  std::unique_lock<std::timed_mutex> take_turn(const Progress& progress);
  [[nodiscard]] Recipe recipe_for(const SourceChoice& choice) const;

  std::vector<std::string> files_;
  FileWatch watch_;
  std::atomic<int> version_ = 0;

  std::timed_mutex turn_;  // Guards what follows.
  Recipe recipe_;
  std::vector<std::string> timeline_;
  struct Packed {
    SourceChoice choice;
    int version = kNone;
    std::string bytes;
  } latest_;
};

}  // namespace opweave
