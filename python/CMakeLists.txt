# The Python package's compiled parts. scikit-build-core configures this folder; see pyproject.toml.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
find_package(nanobind CONFIG REQUIRED)

# With nanobind's back end in a package of its own, one wheel serves every Python from 3.10 on.
nanobind_add_module(opweave_python BACKEND_MODULE nanobind_backend NB_SUPPRESS_WARNINGS NOMINSIZE
  binding/builders.cpp binding/drawings.cpp binding/layouts.cpp binding/module.cpp)
set_target_properties(opweave_python PROPERTIES OUTPUT_NAME _engine)
target_link_libraries(opweave_python PRIVATE opweave_cli)
target_link_options(opweave_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
target_compile_definitions(opweave_python PRIVATE PACKAGE_VERSION="${PROJECT_VERSION}")

install(TARGETS opweave_python DESTINATION opweave COMPONENT python)
install(TARGETS opweave DESTINATION opweave/bin COMPONENT python)
