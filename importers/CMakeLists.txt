pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
find_package(ZLIB REQUIRED)
find_path(OPWEAVE_PROTOZERO_DIR protozero/pbf_reader.hpp REQUIRED)
find_path(OPWEAVE_CSV_DIR csv.h REQUIRED)
find_library(OPWEAVE_CSV_LIBRARY csv REQUIRED)

add_library(opweave_importers STATIC
  archive/archive.cpp
  archive/copy_source.cpp
  data/csv_rows.cpp
  dot/dot.cpp
  dot/lexer.cpp
  dot/ops.cpp
  dot/subgraphs.cpp
  formats.cpp
  hlo/hlo.cpp
  hlo/hlo_proto.cpp
  hlo/metadata.cpp
  hlo/module.cpp
  hlo/proto_values.cpp
  hlo/stages.cpp
  input/bytes.cpp
  input/decompress.cpp
  input/encoding.cpp
  input/file_copy.cpp
  jaxpr/jaxpr.cpp
  jaxpr/lookahead.cpp
  jaxpr/passing.cpp
  jaxpr/stages.cpp
  json/document.cpp
  json/graph_json.cpp
  json/json_formats.cpp
  json/model_explorer.cpp
  json/node_link.cpp
  json/sympy.cpp
  json/tensorrt.cpp
  json/torch_export.cpp
  load.cpp
  log/folder.cpp
  log/log.cpp
  matrix/matrix.cpp
  mlir/constants.cpp
  mlir/locations.cpp
  mlir/lookahead.cpp
  mlir/mlir.cpp
  mlir/op_reader.cpp
  mlir/result_types.cpp
  mlir/stages.cpp
  model_formats.cpp
  nnabla/nnabla.cpp
  onnx/arithmetic_rules.cpp
  onnx/control_flow.cpp
  onnx/facts.cpp
  onnx/layer_rules.cpp
  onnx/movement_rules.cpp
  onnx/onnx.cpp
  onnx/rules.cpp
  onnx/runtime_rules.cpp
  onnx/sequence_rules.cpp
  onnx/stated_types.cpp
  onnx/syntax.cpp
  onnx/text.cpp
  onnx/values.cpp
  plain/edge_list.cpp
  plain/gml.cpp
  plain/graphml.cpp
  plain/plain_graph.cpp
  plain/rows.cpp
  profile/xplane.cpp
  program/expand.cpp
  program/program.cpp
  program/scopes.cpp
  program/settle_scopes.cpp
  proto/message.cpp
  proto/transcript.cpp
  proto/wire.cpp
  refusals.cpp
  tensorflow/tensorflow.cpp
  tensorflow/values.cpp
  text/charsets.cpp
  text/scanner.cpp
  text/strings.cpp
  text/trailer.cpp
  tflite/flat_table.cpp
  tflite/schema.cpp
  tflite/tflite.cpp
  torch/fx_code.cpp
  torch/fx_listing.cpp
  torch/fx_module.cpp
  torch/fx_writer.cpp
  torch/inductor.cpp
  torch/python_text.cpp
  torch/spelling.cpp
  torch/stages.cpp
  tvm/module.cpp
  tvm/relax.cpp
  tvm/relay.cpp
  weights.cpp)
target_include_directories(opweave_importers SYSTEM PRIVATE ${OPWEAVE_CSV_DIR} ${OPWEAVE_PROTOZERO_DIR} ${OPWEAVE_RAPIDJSON_DIR})
target_link_libraries(opweave_importers PUBLIC opweave_core PRIVATE PkgConfig::EXPAT PkgConfig::ZIP PkgConfig::ZSTD ZLIB::ZLIB)
target_link_libraries(opweave_importers PRIVATE $<BUILD_INTERFACE:${OPWEAVE_CSV_LIBRARY}> $<INSTALL_INTERFACE:csv>)

# Values for a graph's nodes.
add_library(opweave_data STATIC
  data/csv.cpp
  data/data_file.cpp
  profile/alignment.cpp
  profile/chrome.cpp
  profile/pieces.cpp
  profile/placement.cpp
  profile/profile.cpp
  profile/runtimes.cpp
  profile/torch.cpp
  profile/torch_order.cpp
  profile/trace.cpp
  profile/xla.cpp)
target_include_directories(opweave_data SYSTEM PRIVATE ${OPWEAVE_RAPIDJSON_DIR})
target_link_libraries(opweave_data PUBLIC opweave_importers opweave_style PRIVATE PkgConfig::ZSTD ZLIB::ZLIB)
