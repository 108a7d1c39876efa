# The libraries that opweave uses: the system's, or with OPWEAVE_SOURCES, copies that are compiled into it.
set(OPWEAVE_SOURCES "" CACHE PATH "A folder that tools/sources has filled, for a build that needs no system library")

find_path(OPWEAVE_FONTS_DIR LiberationSans-Regular.ttf REQUIRED NO_CMAKE_FIND_ROOT_PATH PATHS /usr/share/fonts
          PATH_SUFFIXES truetype/liberation2 truetype/liberation liberation-sans liberation)
find_path(OPWEAVE_MONO_FONT_DIR LiberationMono-Regular.ttf REQUIRED NO_CMAKE_FIND_ROOT_PATH
          PATHS ${OPWEAVE_FONTS_DIR} /usr/share/fonts/liberation-mono)

if(OPWEAVE_SOURCES)
  include(cmake/bundled.cmake)
else()
  find_package(PkgConfig REQUIRED)
  find_package(fmt REQUIRED)
  find_package(GIF 5 REQUIRED)
  find_package(TBB REQUIRED)
  find_package(ZLIB REQUIRED)
  pkg_check_modules(BIDI REQUIRED IMPORTED_TARGET fribidi)
  pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
  pkg_check_modules(FONTS REQUIRED IMPORTED_TARGET freetype2 harfbuzz harfbuzz-subset)
  pkg_check_modules(PIXELS REQUIRED IMPORTED_TARGET epoxy libdeflate libjpeg libwebp libzstd)
  pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
  pkg_check_modules(TOML REQUIRED IMPORTED_TARGET tomlplusplus)
  pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)
  pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
  pkg_check_modules(WINDOW QUIET IMPORTED_TARGET imgui)
  find_library(OPWEAVE_CSV_LIBRARY csv REQUIRED)
  find_library(OPWEAVE_HTTP_LIBRARY civetweb REQUIRED)
endif()

# Of these only the headers are needed. fontconfig and GLFW are loaded when they are used.
find_path(OPWEAVE_CSV_DIR csv.h REQUIRED)
find_path(OPWEAVE_FAST_FLOAT_DIR fast_float/fast_float.h REQUIRED)
find_path(OPWEAVE_FONTCONFIG_DIR fontconfig/fontconfig.h REQUIRED)
find_path(OPWEAVE_GLFW_DIR GLFW/glfw3.h)
find_path(OPWEAVE_PROTOZERO_DIR protozero/pbf_reader.hpp REQUIRED)
find_path(OPWEAVE_UTFCPP_DIR utf8cpp/utf8.h REQUIRED)
include(cmake/rapidjson.cmake)
