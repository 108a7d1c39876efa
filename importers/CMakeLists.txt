pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
find_package(ZLIB REQUIRED)

add_library(opweave_importers STATIC
  dot/dot.cpp
  dot/lexer.cpp
  dot/ops.cpp
  dot/subgraphs.cpp
  formats.cpp
  input/bytes.cpp
  input/decompress.cpp
  input/encoding.cpp
  load.cpp
  text/scanner.cpp
  text/strings.cpp
  text/trailer.cpp)
target_link_libraries(opweave_importers PUBLIC opweave_core PRIVATE PkgConfig::ZSTD ZLIB::ZLIB)
