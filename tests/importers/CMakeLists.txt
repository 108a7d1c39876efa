pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
find_package(ZLIB REQUIRED)

opweave_add_test(opweave_importer_tests
  SOURCES corpus_test.cpp dot_test.cpp formats_test.cpp graph_json_test.cpp jaxpr_test.cpp load_test.cpp onnx_test.cpp
          changing_file_test.cpp csv_rows_test.cpp model_formats_test.cpp result_types_test.cpp
  LIBRARIES opweave_test_graphs PkgConfig::ZIP PkgConfig::ZSTD ZLIB::ZLIB)
target_include_directories(opweave_importer_tests SYSTEM PRIVATE ${OPWEAVE_RAPIDJSON_DIR})
add_subdirectory(dumps)
