#include "importers/hlo/proto_values.h"

#include <algorithm>
#include <array>
#include <bit>

#include "importers/hlo/module.h"
#include "importers/text/numbers.h"
#include "importers/text/strings.h"

namespace opweave::hlo {
namespace {

using proto::Field;
using proto::Fields;

// By PrimitiveType.
constexpr auto kElements = std::to_array<std::string_view>(
    {"",           "pred",       "s8",   "s16",      "s32",      "s64",      "u8",     "u16",
     "u32",        "u64",        "f16",  "f32",      "f64",      "tuple",    "opaque", "c64",
     "bf16",       "token",      "c128", "f8e5m2",   "f8e4m3fn", "s4",       "u4",     "f8e4m3b11fnuz",
     "f8e5m2fnuz", "f8e4m3fnuz", "s2",   "u2",       "f8e4m3",   "f8e3m4",   "s1",     "u1",
     "f4e2m1fn",   "f8e8m0fnu",  "b",    "f6e3m2fn", "f6e2m3fn", "f8e5m3fnu"});

enum ShapeTag : std::uint8_t { kElement = 2, kDimensions = 3, kMembers = 4, kLayout = 5, kIsDynamic = 6 };

template <typename Items, typename Spell>
std::string joined(const Items& items, std::string_view separator, Spell spell_item) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : separator).append(spell_item(item));
  return text;
}

std::string in_braces(const std::vector<std::int64_t>& numbers) {
  return "{" + joined(numbers, ",", [](std::int64_t number) { return spell(number); }) + "}";
}

std::vector<std::string_view> messages(std::string_view message, std::uint32_t tag) {
  std::vector<std::string_view> found;
  for (const Field& field : Fields(message))
    if (field.tag == tag) found.push_back(field.bytes);
  return found;
}

std::string number_in(std::string_view message, std::uint32_t tag) {
  return spell(proto::find(message, tag).integer());
}

// `{size=3x3 stride=2x2 pad=0_1x0_1}`
std::string spell_window(std::string_view window) {
  struct Part {
    std::string_view name, usual;
    std::uint32_t tag;
  };
  constexpr std::uint32_t kLow = 3, kHigh = 4;
  constexpr std::array<Part, 6> kParts{{{"size", "", 1},
                                        {"stride", "1", 2},
                                        {"pad", "0_0", kLow},
                                        {"lhs_dilate", "1", 6},
                                        {"rhs_dilate", "1", 5},
                                        {"rhs_reversal", "0", 7}}};
  const std::vector<std::string_view> dimensions = messages(window, 1);
  std::string text;
  for (const Part& part : kParts) {
    bool is_usual = true;
    const std::string values = joined(dimensions, "x", [&](std::string_view dimension) {
      std::string value = number_in(dimension, part.tag);
      if (part.tag == kLow) value += "_" + number_in(dimension, kHigh);
      is_usual = is_usual && value == part.usual;
      return value;
    });
    if (!is_usual) text.append(text.empty() ? "" : " ").append(part.name).append("=").append(values);
  }
  return text.empty() ? text : "{" + text + "}";
}

// `b01f_01io->b01f`
std::string spell_dimension_labels(std::string_view numbers) {
  const auto labels = [&](std::string_view letters, std::uint32_t first, std::uint32_t second,
                          std::uint32_t spatial) {
    const std::vector<std::int64_t> places = integers(numbers, spatial);
    std::string text(places.size() + 2, '?');
    const auto set = [&](std::uint64_t place, char letter) {
      if (place < text.size()) text[place] = letter;
    };
    set(proto::find(numbers, first).bits, letters[0]);
    set(proto::find(numbers, second).bits, letters[1]);
    for (std::size_t i = 0; i < places.size(); ++i) set(places[i], static_cast<char>('0' + i % 10));
    return text;
  };
  return labels("bf", 7, 8, 11) + "_" + labels("io", 3, 4, 6) + "->" + labels("bf", 9, 10, 12);
}

// Each message's fields 1 and 2, and its field 3 if that is unusual in any of them.
std::string spell_triples(const std::vector<std::string_view>& triples, std::string_view between,
                          const std::string& within, std::string_view usual) {
  const bool has_third =
      std::ranges::any_of(triples, [&](std::string_view triple) { return number_in(triple, 3) != usual; });
  return joined(triples, between, [&](std::string_view triple) {
    return number_in(triple, 1) + within + number_in(triple, 2) +
           (has_third ? within + number_in(triple, 3) : "");
  });
}

// The elements of a LiteralProto, if they are few and of a common type.
std::string spell_literal(std::string_view literal) {
  enum : std::uint8_t {
    kShape = 1,
    kPred,
    kU8,
    kS32,
    kS64,
    kU32,
    kU64,
    kF32,
    kF64,
    kF16 = 11,
    kBf16 = 13,
    kS8 = 15,
    kU16,
    kS16
  };
  constexpr std::size_t kMostShown = 10;
  std::vector<std::int64_t> whole;
  std::vector<double> real;
  std::uint32_t tag = 0;
  for (const Field& field : Fields(literal)) {
    tag = field.tag;
    if (tag == kPred || (tag >= kS32 && tag <= kU64)) field.append_integers(whole, kMostShown + 1);
    if (tag == kF32) field.append_floats(real, kMostShown + 1);
    if (tag == kF64) field.append_doubles(real, kMostShown + 1);
    const std::string_view raw = field.bytes.substr(0, 2 * (kMostShown + 1));
    const auto byte = [&](std::size_t at) { return std::uint32_t{static_cast<unsigned char>(raw[at])}; };
    for (std::size_t at = 0; (tag == kU8 || tag == kS8) && at < raw.size(); ++at)
      whole.push_back(tag == kU8 ? std::int64_t{byte(at)} : std::int64_t{static_cast<std::int8_t>(raw[at])});
    for (std::size_t at = 0;
         (tag == kF16 || tag == kBf16 || tag == kU16 || tag == kS16) && at + 1 < raw.size(); at += 2) {
      const std::uint32_t bits = byte(at) | byte(at + 1) << 8;
      if (tag == kU16 || tag == kS16) {
        whole.push_back(tag == kU16 ? std::int64_t{bits} : std::int64_t{static_cast<std::int16_t>(bits)});
      } else {
        real.push_back(tag == kF16 ? from_half(bits) : from_bfloat16(bits));
      }
    }
  }
  const std::size_t count = whole.size() + real.size();
  if (count == 0 || count > kMostShown) return "{...}";
  const std::string text =
      joined(real, ", ", [](double number) { return spell(number); }) +
      joined(whole, ", ", [&](std::int64_t number) {
        if (tag == kPred) return std::string(number != 0 ? "true" : "false");
        return tag == kU64 ? std::to_string(static_cast<std::uint64_t>(number)) : spell(number);
      });
  return integers(proto::find(literal, kShape).bytes, kDimensions).empty() ? text : "{" + text + "}";
}

// A field, and the name of the attribute that the text makes of it.
struct Member {
  std::string_view name;
  std::uint32_t tag;
  bool is_printed_if_empty = true;
};

constexpr std::array<Member, 4> kFlags{
    {{"is_stable", 60}, {"indices_are_sorted", 67}, {"unique_indices", 69}, {"largest", 85}}};
constexpr std::array<Member, 4> kDot{{{"lhs_batch_dims", 3, false},
                                      {"lhs_contracting_dims", 1},
                                      {"rhs_batch_dims", 4, false},
                                      {"rhs_contracting_dims", 2}}};
constexpr std::array<Member, 2> kRaggedDot{{{"lhs_ragged_dims", 2}, {"rhs_group_dims", 3, false}}};
constexpr std::array<Member, 6> kGather{{{"offset_dims", 1},
                                         {"collapsed_slice_dims", 2},
                                         {"start_index_map", 3},
                                         {"operand_batching_dims", 5, false},
                                         {"start_indices_batching_dims", 6, false},
                                         {"index_vector_dim", 4}}};
constexpr std::array<Member, 6> kScatter{{{"update_window_dims", 1},
                                          {"inserted_window_dims", 2},
                                          {"scatter_dims_to_operand_dims", 3},
                                          {"input_batching_dims", 5, false},
                                          {"scatter_indices_batching_dims", 6, false},
                                          {"index_vector_dim", 4}}};

class AttributeWriter {
 public:
  AttributeWriter(GraphBuilder& builder, std::vector<Attr>& attrs) : builder_(builder), attrs_(attrs) {}

  // The numbers are the tags of HloInstructionProto.
  void write(std::string_view opcode, std::span<const Field> fields) {
    // A field that is zero or empty is left out of the message.
    if (opcode == "get-tuple-element") add("index", "0");
    if (opcode == "broadcast" || opcode == "reduce") add("dimensions", "{}");
    std::vector<std::string_view> slices;
    for (const Field& field : fields) {
      for (const Member& flag : kFlags)
        if (field.tag == flag.tag && field.bits != 0) add(flag.name, "true");
      switch (field.tag) {
        case 8:
          add("value", spell_literal(field.bytes));
          break;
        case 11:
          add("kind", field.text());
          break;
        case 13:
          add("index", spell(field.integer()));
          break;
        case 14:
          opcode == "iota" ? add_list("iota_dimension", field, false) : add_list("dimensions", field);
          break;
        case 15:
          add("window", spell_window(field.bytes));
          break;
        case 16:
          add("dim_labels", spell_dimension_labels(field.bytes));
          break;
        case 17:
          slices.push_back(field.bytes);
          break;
        case 20:
          add_list("dynamic_slice_sizes", field);
          break;
        case 21:
          add("padding", spell_triples(messages(field.bytes, 1), "x", "_", "0"));
          break;
        case 24:
          add("epsilon", spell(double{std::bit_cast<float>(static_cast<std::uint32_t>(field.bits))}));
          break;
        case 25:
          add("feature_index", spell(field.integer()));
          break;
        case 26:
          add("channel_id", spell(field.integer()));
          break;
        case 28:
          add("custom_call_target", '"' + field.text() + '"');
          break;
        case 30:
          add_members(field.bytes, kDot);
          break;
        case 32:
          add_list("fft_length", field);
          break;
        case 33:
          add_members(field.bytes, kGather);
          break;
        case 34:
          add_list("slice_sizes", field);
          break;
        case 43:
          add("backend_config", repair_utf8(field.bytes.substr(0, 2 * kLongestValue)));
          break;
        case 48:
          add_members(field.bytes, kScatter);
          break;
        case 50:
          add("feature_group_count", field.integer() > 1 ? spell(field.integer()) : "");
          break;
        case 58:
          add("batch_group_count", field.integer() > 1 ? spell(field.integer()) : "");
          break;
        case 63:
          add("direction", field.text());
          break;
        case 81:
          add("k", spell(field.integer()));
          break;
        case 90:
          add_members(proto::find(field.bytes, 1).bytes, kDot);
          add_members(field.bytes, kRaggedDot);
          break;
        default:
          break;
      }
    }
    if (!slices.empty()) add("slice", "{[" + spell_triples(slices, "], [", ":", "1") + "]}");
  }

 private:
  void add(std::string_view key, const std::string& value) {
    if (!value.empty()) attrs_.push_back(builder_.attr(key, first_bytes(value, kLongestValue)));
  }

  void add_list(std::string_view key, const Field& field, bool has_braces = true) {
    std::vector<std::int64_t> numbers;
    field.append_integers(numbers, kLongestValue);
    add(key, has_braces || numbers.empty() ? in_braces(numbers) : spell(numbers[0]));
  }

  void add_members(std::string_view message, std::span<const Member> members) {
    for (const Member& member : members) {
      const std::vector<std::int64_t> numbers = integers(message, member.tag);
      if (member.name == "index_vector_dim") {
        add(member.name, number_in(message, member.tag));
      } else if (member.is_printed_if_empty || !numbers.empty()) {
        add(member.name, in_braces(numbers));
      }
    }
  }

  GraphBuilder& builder_;
  std::vector<Attr>& attrs_;
};

}  // namespace

std::vector<std::int64_t> integers(std::string_view message, std::uint32_t tag) {
  std::vector<std::int64_t> values;
  for (const Field& field : Fields(message))
    if (field.tag == tag) field.append_integers(values, kMaxNodes);
  return values;
}

std::string spell_shape(std::string_view shape, int depth) {
  check_nesting(depth);
  const std::uint64_t element = proto::find(shape, kElement).bits;
  const std::string name =
      element < kElements.size() ? std::string(kElements[element]) : "type" + std::to_string(element);
  if (name.empty()) throw proto::Error{shape.data(), "a shape has no element type; is the file damaged?"};
  if (name == "tuple" || name == "b")
    return (name == "b" ? "b(" : "(") +
           joined(messages(shape, kMembers), ", ",
                  [&](std::string_view member) { return spell_shape(member, depth + 1); }) +
           ")";
  const std::vector<std::int64_t> is_dynamic = integers(shape, kIsDynamic);
  std::size_t axis = 0;
  return name + "[" +
         joined(integers(shape, kDimensions), ",",
                [&](std::int64_t size) {
                  const bool has_bound = axis < is_dynamic.size() && is_dynamic[axis++] != 0;
                  return size < 0 ? "?" : (has_bound ? "<=" : "") + spell(size);
                }) +
         "]";
}

std::string spell_layout(std::string_view shape) {
  const std::vector<std::int64_t> minor_to_major = integers(proto::find(shape, kLayout).bytes, 1);
  return minor_to_major.empty() ? "" : in_braces(minor_to_major);
}

StackFrames::StackFrames(std::string_view index)
    : files_(messages(index, 1)), locations_(messages(index, 3)), frames_(messages(index, 4)) {}

// A frame names its location, and that its file, by their first fields. Ids count from 1.
std::string StackFrames::source_of(std::uint64_t frame_id) const {
  constexpr std::uint32_t kLine = 3;
  const auto row = [](const std::vector<std::string_view>& table, std::uint64_t id) {
    return id - 1 < table.size() ? table[id - 1].substr(0, kLongestValue) : std::string_view();
  };
  const std::string_view location = row(locations_, proto::find(row(frames_, frame_id), 1).bits);
  const std::string_view file = row(files_, proto::find(location, 1).bits);
  return file.empty() ? "" : repair_utf8(file) + ":" + number_in(location, kLine);
}

void add_attributes(std::string_view opcode, std::span<const Field> fields, GraphBuilder& builder,
                    std::vector<Attr>& attrs) {
  AttributeWriter(builder, attrs).write(opcode, fields);
}

}  // namespace opweave::hlo
