// TensorFlow's attribute values and types as text. Each function appends to `out`.
#pragma once

#include <string>

#include "importers/proto/message.h"

namespace opweave::tensorflow {

// "f32" for DT_FLOAT, by name or by number.
void append_element_type(const proto::Message& data_type, std::string& out);
// "[?,4]", or nothing if the rank is not known.
void append_shape(const proto::Message& shape, std::string& out);
void append_value(const proto::Message& attr_value, std::string& out);

}  // namespace opweave::tensorflow
