# The readers of compilers' dumps.
target_sources(opweave_importers PRIVATE
  hlo/hlo_proto.cpp
  hlo/module.cpp
  hlo/proto_values.cpp
  hlo/stages.cpp
  log/folder.cpp
  log/log.cpp
  jaxpr/stages.cpp
  mlir/constants.cpp
  mlir/stages.cpp
  torch/fx_code.cpp
  torch/fx_listing.cpp
  torch/fx_module.cpp
  torch/fx_writer.cpp
  torch/inductor.cpp
  torch/python_text.cpp
  torch/spelling.cpp
  torch/stages.cpp)
