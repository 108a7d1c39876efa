# The options' types are written from the engine's table: for the wheel, and into the checkout for mypy.
add_executable(opweave_write_option_types EXCLUDE_FROM_ALL write_option_types.cpp)
target_link_libraries(opweave_write_option_types PRIVATE opweave_engine fmt::fmt)
add_custom_target(opweave_option_types
  COMMAND opweave_write_option_types ${CMAKE_CURRENT_SOURCE_DIR}/opweave/_option_types.py)
if(NOT SKBUILD)
  return()
endif()

# The Python package's compiled parts. scikit-build-core configures these; see pyproject.toml.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
find_package(nanobind CONFIG REQUIRED)

# With nanobind's back end in a package of its own, one wheel serves every Python from 3.10 on.
nanobind_add_module(opweave_python BACKEND_MODULE nanobind_backend NB_SUPPRESS_WARNINGS NOMINSIZE
  binding/builders.cpp binding/drawings.cpp binding/layouts.cpp binding/module.cpp)
set_target_properties(opweave_python PROPERTIES OUTPUT_NAME _engine)
target_link_libraries(opweave_python PRIVATE opweave_engine)
target_link_options(opweave_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
target_compile_definitions(opweave_python PRIVATE PACKAGE_VERSION="${PROJECT_VERSION}")

add_dependencies(opweave_python opweave_write_option_types)
add_custom_command(TARGET opweave_python POST_BUILD COMMAND opweave_write_option_types _option_types.py)

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_option_types.py DESTINATION opweave COMPONENT python)
install(TARGETS opweave_python DESTINATION opweave COMPONENT python)
install(TARGETS opweave DESTINATION opweave/bin COMPONENT python)
