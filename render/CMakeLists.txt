add_library(opweave_render STATIC
  cpu/rasteriser.cpp gl/cards.cpp gl/map_renderer.cpp gl/renderer.cpp
  output/dot.cpp output/image.cpp output/json.cpp output/key.cpp output/names.cpp output/opw.cpp output/opw_graph.cpp
  output/opw_layout.cpp output/page.cpp output/pdf.cpp
  output/pdf_file.cpp output/pdf_font.cpp output/placed_attrs.cpp output/plain.cpp output/png.cpp output/sections.cpp
  output/gzip.cpp output/image_map.cpp output/markup.cpp output/path_canvas.cpp
  output/postscript.cpp output/svg.cpp output/vector.cpp output/xdot.cpp
  scene/backdrop.cpp scene/beside_edges.cpp scene/box_index.cpp scene/describe.cpp scene/detail.cpp scene/draw_list.cpp scene/frame.cpp scene/legend.cpp
  scene/overlays.cpp scene/painter.cpp scene/path.cpp scene/scene.cpp
  text/font_files.cpp text/fonts.cpp text/glyph_atlas.cpp)
target_compile_options(opweave_render PRIVATE -fno-math-errno)
# Its loops over pixels are then vectorised.
set_source_files_properties(cpu/rasteriser.cpp PROPERTIES COMPILE_OPTIONS "-fno-trapping-math;$<$<CONFIG:Release>:-O3>")
target_link_libraries(opweave_render PUBLIC opweave_style PRIVATE opweave_layout PkgConfig::FONTS PkgConfig::PIXELS ZLIB::ZLIB)
target_include_directories(opweave_render SYSTEM PRIVATE ${OPWEAVE_FONTCONFIG_DIR})
if(EMSCRIPTEN)
  target_sources(opweave_render PRIVATE gl/no_headless.cpp output/no_pixel_formats.cpp)
  set_source_files_properties(scene/backdrop.cpp scene/draw_list.cpp scene/frame.cpp scene/painter.cpp scene/path.cpp
                              PROPERTIES COMPILE_OPTIONS -O2)
else()
  target_sources(opweave_render PRIVATE gl/headless.cpp output/pixel_formats.cpp)
  target_link_libraries(opweave_render PRIVATE GIF::GIF)
endif()

foreach(style Regular Bold Italic BoldItalic)
  opweave_embed(opweave_render kSans${style} ${OPWEAVE_FONTS_DIR}/LiberationSans-${style}.ttf)
endforeach()
opweave_embed(opweave_render kMonoRegular ${OPWEAVE_MONO_FONT_DIR}/LiberationMono-Regular.ttf)
