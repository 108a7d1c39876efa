// The module itself: errors, options and tasks.
#include "core/error.h"
#include "engine/options.h"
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

// `given` has a flag and its value by turns.
Recipe recipe_of(const nb::list& given) {
  const std::vector<std::string> words = strings_of(given);
  Recipe recipe;
  for (std::size_t i = 0; i + 1 < words.size(); i += 2) set_option(recipe, words[i], words[i + 1]);
  finish_options(recipe);
  return recipe;
}

void check_backend(const Recipe& recipe) {
  const LayoutOptions& options = recipe.arrangement.options;
  if (options.backend != Backend::kCuda) return;
  const nb::gil_scoped_release release;
  if (const CudaStatus status = cuda_status_of(options.device); !status.usable)
    throw MachineError("CUDA cannot run: " + status.problem + "; leave backend out to use the CPU");
}

void bind_options(nb::module_& module) {
  using enum Option::Takes;
  nb::class_<Option>(module, "Option")
      .def_prop_ro("flag", [](const Option& o) { return text_of(o.flag); })
      .def_prop_ro("keyword", [](const Option& o) { return text_of(o.keyword); })
      .def_prop_ro("is_switch", [](const Option& o) { return o.takes == kSwitch || o.takes == kOffSwitch; })
      .def_prop_ro("is_negated", [](const Option& o) { return o.takes == kOffSwitch; })
      .def_prop_ro("is_on_off", [](const Option& o) { return o.takes == kOnOff; })
      .def_prop_ro("is_level", [](const Option& o) { return o.takes == kLevel; })
      .def_prop_ro("is_mapping", [](const Option& o) { return o.takes == kMapping; })
      .def_prop_ro("is_size", [](const Option& o) { return o.takes == kSize; })
      .def_prop_ro("is_data", [](const Option& o) { return o.takes == kData; })
      .def_prop_ro("arranges", [](const Option& o) { return o.has(Option::kArranges); })
      .def_prop_ro("is_of_picture", [](const Option& o) { return o.has(Option::kOfPicture); })
      .def_prop_ro("is_of_reading", [](const Option& o) { return o.has(Option::kOfReading); });
  nb::list options;
  for (const Option& option : all_options())
    if (!option.keyword.empty()) options.append(nb::cast(option));
  module.attr("OPTIONS") = options;
  nb::class_<Recipe>(module, "Recipe").def_static("of", recipe_of).def("check_backend", check_backend);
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

  bind_options(module);

  nb::class_<Task>(module, "Task")
      .def(nb::init<>())
      .def("cancel", [](Task& task) { task.cancelled = true; })
      .def("forget_warnings", [](Task& task) { task.warnings.clear(); })
      .def_prop_ro("warnings", [](const Task& task) {
        nb::list messages;
        for (const std::string& message : task.warnings) messages.append(text_of(message));
        return messages;
      });

  bind_layouts(module);
  bind_drawings(module);
  bind_builders(module);
}
