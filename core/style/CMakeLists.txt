# The built-in styles are compiled in, the default first.
set(styles "")
foreach(name default dark diff mono overview size types jax nnabla textgrad torch trace tvm)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS styles/${name}.toml)
  file(READ styles/${name}.toml text)
  string(APPEND styles "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in_styles.inc CONTENT "@styles@" @ONLY)

add_library(opweave_style STATIC
  ../dot/as_written.cpp ../dot/attrs.cpp ../dot/layout_attrs.cpp
  abbreviations.cpp bidi.cpp cascade.cpp color.cpp edge_ends.cpp label_maker.cpp label_template.cpp
  layout_input.cpp numbers.cpp rich_text.cpp shapes.cpp sheet.cpp shown_numbers.cpp style_graph.cpp table_label.cpp typesetter.cpp)
target_include_directories(opweave_style PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(opweave_style PUBLIC opweave_query PRIVATE fmt::fmt PkgConfig::BIDI PkgConfig::TOML)
