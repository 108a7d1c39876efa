# opweave_embed(TARGET NAME FILE) gives TARGET the bytes of FILE, as the std::string_view opweave::embedded::NAME.
# The build runs this file as a script to write that source.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${file} bytes HEX)
  file(SIZE ${file} size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  file(WRITE ${source} "#include <string_view>\nnamespace opweave::embedded {\n"
                       "extern const std::string_view ${name}(\"${bytes}\", ${size});\n}\n")
  return()
endif()

function(opweave_embed target name file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp)
  add_custom_command(OUTPUT ${source} DEPENDS ${file} ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM
    COMMAND ${CMAKE_COMMAND} -Dname=${name} -Dfile=${file} -Dsource=${source} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  target_sources(${target} PRIVATE ${source})
endfunction()
