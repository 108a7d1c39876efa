#include "importers/proto/wire.h"

#include <bit>
#include <cstring>
#include <protozero/pbf_reader.hpp>

#include "importers/text/strings.h"

namespace opweave::proto {
namespace {

template <typename Number>
void append_packed(std::string_view bytes, std::vector<double>& values, std::size_t at_most) {
  for (; bytes.size() >= sizeof(Number) && values.size() < at_most; bytes.remove_prefix(sizeof(Number))) {
    Number value = 0;
    std::memcpy(&value, bytes.data(), sizeof value);
    values.push_back(value);
  }
}

}  // namespace

Fields& Fields::operator++() {
  field_ = {};
  protozero::pbf_reader reader(rest_.data(), rest_.size());
  try {
    if (!reader.next()) return *this;
    field_.tag = reader.tag();
    if (reader.wire_type() == protozero::pbf_wire_type::varint) {
      field_.bits = reader.get_uint64();
    } else if (reader.wire_type() == protozero::pbf_wire_type::fixed32) {
      field_.kind = Field::Kind::kFixed32;
      field_.bits = reader.get_fixed32();
    } else if (reader.wire_type() == protozero::pbf_wire_type::fixed64) {
      field_.kind = Field::Kind::kFixed64;
      field_.bits = reader.get_fixed64();
    } else {
      const protozero::data_view view = reader.get_view();
      field_.kind = Field::Kind::kBytes;
      field_.bytes = {view.data(), view.size()};
    }
  } catch (const protozero::end_of_buffer_exception&) {
    throw Error{rest_.data(), "a field runs past the end of its message; is the file cut off?"};
  } catch (const protozero::exception&) {
    throw Error{rest_.data(), "this is not a valid protocol buffer field; is the file damaged?"};
  }
  if (field_.kind != Field::Kind::kBytes) field_.bytes = rest_.substr(0, 0);
  rest_.remove_prefix(rest_.size() - reader.length());
  return *this;
}

std::string Field::text() const {
  check_token_bytes(std::ssize(bytes));
  return is_utf8(bytes) ? std::string(bytes) : repair_utf8(bytes);
}

void Field::append_integers(std::vector<std::int64_t>& values, std::size_t at_most) const {
  if (kind != Kind::kBytes && values.size() < at_most) values.push_back(integer());
  const char* at = bytes.data();
  const char* end = at + bytes.size();
  try {
    while (at != end && values.size() < at_most)
      values.push_back(static_cast<std::int64_t>(protozero::decode_varint(&at, end)));
  } catch (const protozero::exception&) {
    throw Error{at, "a list of numbers ends within a number; is the file damaged?"};
  }
}

void Field::append_floats(std::vector<double>& values, std::size_t at_most) const {
  if (kind == Kind::kFixed32 && values.size() < at_most)
    values.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  append_packed<float>(bytes, values, at_most);
}

void Field::append_doubles(std::vector<double>& values, std::size_t at_most) const {
  if (kind == Kind::kFixed64 && values.size() < at_most) values.push_back(std::bit_cast<double>(bits));
  append_packed<double>(bytes, values, at_most);
}

Field find(std::string_view message, std::uint32_t tag) {
  Field found;
  for (const Field& field : Fields(message))
    if (field.tag == tag) found = field;
  return found;
}

}  // namespace opweave::proto
