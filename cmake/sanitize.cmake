# Keeps the preset `sanitize` short: the standard library and GoogleTest are parsed once a target, and only the
# libraries in which tests spend their time are optimised.
add_compile_options(-fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/sanitize_ignore.txt)

function(opweave_tune_for_sanitizers folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    if(target MATCHES "^opweave_(core|layout|layout_checks|render|structure)$")
      target_compile_options(${target} PRIVATE -O1)
    endif()
    get_target_property(sources ${target} SOURCES)
    list(LENGTH sources count)
    if(target MATCHES "_tests$" AND count GREATER 2)
      target_precompile_headers(${target} PRIVATE <gmock/gmock.h>)
    elseif(count GREATER 4)
      target_precompile_headers(${target} PRIVATE <algorithm> <array> <charconv> <chrono> <cmath> <functional> <map> <memory>
                                <numeric> <optional> <span> <stdexcept> <string> <unordered_map> <vector>)
    endif()
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    opweave_tune_for_sanitizers(${inner})
  endforeach()
endfunction()

cmake_language(DEFER CALL opweave_tune_for_sanitizers ${PROJECT_SOURCE_DIR})
# AddressSanitizer brings its own operator new.
cmake_language(DEFER CALL set_source_files_properties core/platform/allocator.cpp DIRECTORY app
               PROPERTIES HEADER_FILE_ONLY ON)
# Instrumented loops cannot be vectorised.
cmake_language(DEFER CALL set_property SOURCE core/layout/force/cpu.cpp DIRECTORY core/layout
               APPEND PROPERTY COMPILE_OPTIONS -Wno-pass-failed)
