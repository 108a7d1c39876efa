pkg_check_modules(FONTS REQUIRED IMPORTED_TARGET fontconfig freetype2 harfbuzz harfbuzz-subset)
pkg_check_modules(PIXELS REQUIRED IMPORTED_TARGET epoxy libdeflate libjpeg libwebp libzstd)
find_package(GIF 5 REQUIRED)
find_package(ZLIB REQUIRED)

add_library(opweave_render STATIC
  cpu/rasteriser.cpp gl/cards.cpp gl/headless.cpp gl/map_renderer.cpp gl/renderer.cpp
  output/dot.cpp output/image.cpp output/json.cpp output/key.cpp output/names.cpp output/opw.cpp output/opw_graph.cpp output/page.cpp output/pdf.cpp
  output/pdf_file.cpp output/pdf_font.cpp output/placed_attrs.cpp output/plain.cpp output/png.cpp output/sections.cpp
  output/gzip.cpp output/image_map.cpp output/markup.cpp output/path_canvas.cpp output/pixel_formats.cpp
  output/postscript.cpp output/svg.cpp output/vector.cpp output/xdot.cpp
  scene/backdrop.cpp scene/beside_edges.cpp scene/box_index.cpp scene/describe.cpp scene/detail.cpp scene/draw_list.cpp scene/frame.cpp scene/legend.cpp
  scene/overlays.cpp scene/painter.cpp scene/path.cpp scene/scene.cpp
  text/fonts.cpp text/glyph_atlas.cpp)
target_compile_options(opweave_render PRIVATE -fno-math-errno)
# Its loops over pixels are then vectorised.
set_source_files_properties(cpu/rasteriser.cpp PROPERTIES COMPILE_OPTIONS "-fno-trapping-math;$<$<CONFIG:Release>:-O3>")
target_link_libraries(opweave_render PUBLIC opweave_style PRIVATE opweave_layout ${CMAKE_DL_LIBS} GIF::GIF PkgConfig::FONTS PkgConfig::PIXELS ZLIB::ZLIB)
