// The profiles of XLA and TensorFlow (tsl/profiler/protobuf/xplane.proto).
#pragma once

#include "importers/profile/trace.h"

namespace opweave::profile {

bool starts_xplane(std::string_view bytes);

// Its `modules` are those that ran, the slowest first. Throws InputError.
Trace read_xplane(std::string_view bytes, const std::string& name);

}  // namespace opweave::profile
