# RapidJSON 1.1.0, as Debian 12 ships it, has an assignment operator that writes to a constant member. Nothing
# calls it, but GCC 14 and Clang 19 reject it all the same. They get a copy of the headers in which it is deleted.
find_path(OPWEAVE_RAPIDJSON_DIR rapidjson/document.h REQUIRED)

block()
  if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 14) OR
     (CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19))
    file(READ ${OPWEAVE_RAPIDJSON_DIR}/rapidjson/document.h original)
    string(REPLACE "{ s = rhs.s; length = rhs.length; }" "= delete;" mended "${original}")
    if(NOT mended STREQUAL original)
      set(folder ${PROJECT_BINARY_DIR}/mended_headers)
      file(REAL_PATH ${OPWEAVE_RAPIDJSON_DIR}/rapidjson headers)
      file(COPY ${headers} DESTINATION ${folder} PATTERN document.h EXCLUDE)
      if(NOT EXISTS ${folder}/rapidjson/document.h)
        file(WRITE ${folder}/rapidjson/document.h "${mended}")
      endif()
      include_directories(BEFORE SYSTEM ${folder})
    endif()
  endif()
endblock()
