// What the parts of the module `opweave._engine` share. The module is private: _engine.pyi describes it.
#pragma once

#include <nanobind/nanobind.h>

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/layout/device.h"
#include "core/threads.h"
#include "engine/document.h"

namespace opweave::python {

namespace nb = nanobind;

// Never changes once Python has it, so that any number of threads may work on it without the GIL.
struct Content {
  std::shared_ptr<const Source> source;
};

// One long call. Another thread may cancel it, which takes effect at its next report of progress.
struct Task {
  std::atomic<bool> cancelled = false;
  std::vector<std::string> warnings;
  // Of the thread that made the task, since another does the work.
  int callers_device = current_cuda_device();

  // A layout runs on its caller's GPU. It starts CUDA only if asked to, since children forked later could not
  // use it.
  void place(LayoutOptions& options) const {
    options.may_start_cuda = options.device != kAnyDevice;
    if (options.device == kAnyDevice) options.device = callers_device;
  }

  // Calls `work` with a context, on the recipe's threads and without the GIL. Returns what it returns.
  template <class Work>
  auto run(const Recipe& recipe, const Work& work) {
    const nb::gil_scoped_release release;
    Context context{[this](std::string_view, double) {
                      if (cancelled) throw Cancelled();
                    },
                    [this](const std::string& message) { warnings.push_back(message); }};
    std::optional<decltype(work(context))> result;
    with_threads(recipe.threads, [&] { result.emplace(work(context)); });
    return std::move(result).value();
  }
};

inline std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

inline std::vector<std::string> strings_of(const nb::list& list_of_bytes) {
  std::vector<std::string> strings;
  for (const nb::handle item : list_of_bytes) strings.emplace_back(view_of(nb::cast<nb::bytes>(item)));
  return strings;
}

template <class Value>
nb::bytes bytes_of(const std::vector<Value>& values) {
  return nb::bytes(values.data(), values.size() * sizeof(Value));
}

// Messages quote paths and input, which need not be UTF-8.
inline nb::object text_of(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

// Where the nodes and edges of a drawing or of a bare graph are.
struct Placement {
  std::vector<Size> size;
  std::vector<NodeId> tail, head;
  Layout layout;
};

void bind_builders(nb::module_& module);
void bind_drawings(nb::module_& module);
void bind_layouts(nb::module_& module);

}  // namespace opweave::python
