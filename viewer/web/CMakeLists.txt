# engine.js and engine.wasm. build_page.py puts them and the TypeScript into viewer.html.
add_executable(opweave_web bindings.cpp page_viewer.cpp)
set_target_properties(opweave_web PROPERTIES OUTPUT_NAME engine SUFFIX .js)
target_link_libraries(opweave_web PRIVATE opweave_viewer PkgConfig::WINDOW embind)
# The page's Content-Security-Policy allows no code that is made from text.
target_link_options(opweave_web PRIVATE -Os -sDYNAMIC_EXECUTION=0 -sMODULARIZE -sENVIRONMENT=web,worker
  -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2 -sGL_ENABLE_GET_PROC_ADDRESS=0 -sEXPORTED_RUNTIME_METHODS=GL,FS
  -sALLOW_MEMORY_GROWTH -sABORTING_MALLOC=0 -sINITIAL_MEMORY=64MB -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=8MB)

# It has a copy of zstd's decoder that is compiled for speed.
file(GLOB decoder ${OPWEAVE_SOURCES}/libzstd/lib/common/*.c ${OPWEAVE_SOURCES}/libzstd/lib/decompress/*.c)
add_executable(opweave_unpacker unpacker.cpp ${decoder})
set_target_properties(opweave_unpacker PROPERTIES OUTPUT_NAME unpacker SUFFIX .wasm)
target_include_directories(opweave_unpacker SYSTEM PRIVATE ${OPWEAVE_SOURCES}/libzstd/lib)
target_compile_options(opweave_unpacker PRIVATE -O3 -mbulk-memory -DZSTD_DISABLE_ASM -DZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT)
target_link_options(opweave_unpacker PRIVATE -O3 --no-entry -sINITIAL_MEMORY=32MB -sMALLOC=emmalloc)

find_program(OPWEAVE_PYTHON python3 REQUIRED NO_CMAKE_FIND_ROOT_PATH)
file(GLOB shell CONFIGURE_DEPENDS *.ts)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/viewer.html
  DEPENDS opweave_web opweave_unpacker build_page.py ${shell} VERBATIM
  COMMAND ${OPWEAVE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/build_page.py ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_BINARY_DIR})
add_custom_target(opweave_page ALL DEPENDS ${PROJECT_BINARY_DIR}/viewer.html)
