// What the parts of the module `opweave._engine` share. The module is private: _engine.pyi describes it.
#pragma once

#include <nanobind/nanobind.h>

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/command.h"
#include "app/comparison.h"
#include "engine/machine.h"

namespace opweave::python {

namespace nb = nanobind;

// Never changes once Python has it, so that any number of threads may work on it without the GIL.
struct Content {
  Drawing drawing;
  std::optional<Comparison> comparison{};
};

// One long call. Another thread may cancel it, which takes effect at its next report of progress.
struct Task {
  std::atomic<bool> cancelled = false;
  std::vector<std::string> warnings;

  // Calls `work` with a pipeline for the command's options, on its threads and without the GIL.
  template <class Work>
  void run(const Command& command, const Work& work) {
    const nb::gil_scoped_release release;
    PipelineOptions options = command.pipeline;
    options.load.warn = [this](const std::string& message) { warnings.push_back(message); };
    options.load.progress = [this](std::string_view, double) {
      if (cancelled) throw Cancelled();
    };
    Pipeline pipeline(std::move(options));
    with_threads(command.threads, [&] { work(pipeline); });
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
