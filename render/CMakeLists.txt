pkg_check_modules(FONTS REQUIRED IMPORTED_TARGET fontconfig freetype2 harfbuzz)

add_library(opweave_render STATIC
  output/names.cpp output/plain.cpp
  scene/path.cpp
  text/fonts.cpp)
target_link_libraries(opweave_render PUBLIC opweave_style PRIVATE PkgConfig::FONTS)
