// The module itself: errors, options and tasks.
#include "core/error.h"
#include "python/binding/binding.h"

namespace opweave::python {
namespace {

void raise(const char* class_name, const std::exception& error) {
  PyErr_SetObject(nb::module_::import_("opweave._errors").attr(class_name).ptr(),
                  text_of(error.what()).ptr());
}

void translate(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const UsageError& error) {
    raise("UsageError", error);
  } catch (const MachineError& error) {
    raise("MachineError", error);
  } catch (const Cancelled& error) {
    raise("Error", error);
  }
}

// Keeps the GIL, which guards getopt's globals.
Command parse(const nb::list& arguments) { return parse_command(strings_of(arguments)); }

void check_backend(const Command& command) {
  if (command.pipeline.layout.backend != Backend::kCuda) return;
  const nb::gil_scoped_release release;
  if (const CudaStatus status = cuda_status(); !status.usable)
    throw MachineError("CUDA cannot run: " + status.problem + "; leave backend out to use the CPU");
}

}  // namespace
}  // namespace opweave::python

NB_MODULE(_engine, module) {
  using namespace opweave;
  using namespace opweave::python;
  // A script may well end while it holds drawings.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("VERSION") = PACKAGE_VERSION;

  nb::class_<Command>(module, "Command")
      .def_static("parse", parse)
      .def("check_backend", check_backend)
      .def_prop_ro("has_view", [](const Command& command) { return !command.pipeline.view.empty(); });

  nb::class_<Task>(module, "Task")
      .def(nb::init<>())
      .def("cancel", [](Task& task) { task.cancelled = true; })
      .def_prop_ro("warnings", [](const Task& task) {
        nb::list messages;
        for (const std::string& message : task.warnings) messages.append(text_of(message));
        return messages;
      });

  bind_layouts(module);
  bind_drawings(module);
  bind_builders(module);
}
