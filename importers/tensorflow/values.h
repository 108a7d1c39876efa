// TensorFlow's attribute values and types as text.
#pragma once

#include <string>

#include "importers/proto/message.h"

namespace opweave::tensorflow {

// "f32" for DT_FLOAT, by name or by number.
std::string element_type(const proto::Message& data_type);
std::string describe_value(const proto::Message& attr_value);
// The types of a NodeDef's results, as far as its attributes tell.
std::vector<std::string> result_types(const proto::Message& node);

}  // namespace opweave::tensorflow
