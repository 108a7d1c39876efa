// ONNX's own syntax, as onnx.printer writes it and onnx.parser reads it. Older printers do not quote names.
#include <algorithm>
#include <array>

#include "importers/onnx/facts.h"
#include "importers/onnx/fields.h"
#include "importers/onnx/text.h"
#include "importers/text/strings.h"

namespace opweave::onnx {
namespace {

using proto::index_in;
using proto::SchemaField;

// In the order of their numbers.
constexpr std::string_view kElements =
    "undefined float uint8 int8 uint16 int16 int32 int64 string bool float16 double uint32 uint64 complex64 "
    "complex128 bfloat16 float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz uint4 int4 float4e2m1 "
    "float8e8m0 uint2 int2 float6e2m3 float6e3m2 ";
constexpr std::string_view kAttributeTypes =
    "undefined float int string tensor graph floats ints strings tensors graphs sparse_tensor sparse_tensors "
    "type_proto type_protos ";
constexpr std::string_view kTypeHolders = "seq optional map sparse_tensor opaque ";
constexpr std::string_view kHeaderKeys =
    "ir_version opset_import producer_name producer_version domain model_version doc_string metadata_props "
    "overload ";

constexpr CharSet kInName = kWord.with("./:-@|;~+*$%&'"), kNumber = kWord.with("+-.");

class Parser {
 public:
  Parser(Scanner& in, proto::Transcript& out) : in_(in), out_(out) {}

  void model() {
    message(model_proto::kGraph, [&] {
      header(false);
      graph();
    });
    while (in_.next() == '<' || starts_onnx_syntax(in_.rest().substr(0, kLookahead)))
      message(model_proto::kFunctions, [&] { function(); });
  }

 private:
  static constexpr std::size_t kLookahead = 4096;

  template <typename Content>
  void message(std::uint32_t tag, Content content) {
    in_.next();
    out_.open(tag, in_.offset());
    content();
    out_.close();
  }

  // After the opening bracket.
  template <typename Item>
  void items_until(char closing, Item item) {
    if (in_.accept(closing)) return;
    do {
      item();
    } while (in_.accept(','));
    in_.expect(closing);
  }

  // Empty if there is none. Valid until the next call.
  std::string_view name(const CharSet& members = kInName) {
    if (in_.next() != '"') return in_.take(members);
    const std::string_view text = in_.take_quoted();
    if (text.find('\\') == std::string_view::npos) return text;
    unquoted_.clear();
    for (std::size_t i = 0; i < text.size(); ++i) unquoted_ += text[text[i] == '\\' ? ++i : i];
    return unquoted_;
  }

  std::string_view expect_name(std::string_view what, const CharSet& members = kInName) {
    if (in_.next() != '"' && !members(in_.peek())) in_.fail_expected(what);
    return name(members);
  }

  void header(bool of_function) {
    if (!in_.accept('<')) return;
    items_until('>', [&] {
      const std::string_view key = in_.expect_word("a key such as 'opset_import'");
      in_.expect(':');
      const std::string_view value = in_.next() == '[' ? in_.take_bracketed() : expect_name("a value");
      if (of_function && key == "domain") out_.add_text(function_proto::kDomain, value);
      if (of_function && key == "overload") out_.add_text(function_proto::kOverload, value);
    });
  }

  // A word is a type if a shape or a name follows it.
  bool at_type() {
    in_.next();
    const std::size_t start = in_.offset();
    const std::string_view word = in_.take(kInName);
    const char next = in_.next();
    in_.seek(start);
    if (next == '(') return index_in(kTypeHolders, word) >= 0;
    return (next == '[' || next == '"' || kInName(next)) && !word.empty();
  }

  std::int64_t element() {
    in_.next();
    const std::size_t start = in_.offset();
    const std::string_view word = in_.expect_word("a type");
    const std::int64_t number = index_in(kElements, word);
    if (number < 0) in_.fail_at(start, quoted(word) + " is no element type of ONNX");
    return number;
  }

  void tensor_type() {
    using namespace type_proto;
    static constexpr CharSet kEndsSize(",]");
    out_.add_integer(kElement, element());
    const bool has_sizes = in_.accept('[');
    if (has_sizes && in_.accept(']')) return;
    const auto size = [&] {
      const std::string_view text = in_.next() == '"' ? name() : trim(in_.take_until(kEndsSize));
      if (!out_.add_number(kDimValue, SchemaField::kInteger, text)) out_.add_text(kDimParam, text);
    };
    message(kShape, [&] {
      if (has_sizes) items_until(']', [&] { message(kDim, size); });
    });
  }

  void type() {
    using namespace type_proto;
    const NestingGuard nested(depth_);
    const auto holder = [&](std::string_view word, std::uint32_t tag, auto content) {
      if (!in_.accept_word(word)) return false;
      in_.expect('(');
      message(tag, content);
      in_.expect(')');
      return true;
    };
    const auto held = [&] { message(kElement, [&] { type(); }); };
    const auto key_and_value = [&] {
      out_.add_integer(kElement, element());
      in_.expect(',');
      message(kMapValue, [&] { type(); });
    };
    if (in_.accept_word("opaque")) {
      if (in_.next() == '(') in_.take_bracketed();
    } else if (!holder("seq", kSequence, held) && !holder("optional", kOptional, held) &&
               !holder("map", kMap, key_and_value) &&
               !holder("sparse_tensor", kSparseTensor, [&] { tensor_type(); })) {
      message(kTensor, [&] { tensor_type(); });
    }
  }

  void number(std::uint32_t tag, SchemaField::Kind kind) {
    in_.next();
    const std::size_t start = in_.offset();
    if (const std::string_view word = in_.expect_word("a number", kNumber); !out_.add_number(tag, kind, word))
      in_.fail_at(start, "expected a number, not " + quoted(word));
  }

  // `float[2] name = {1, 2}`, in which the name and the sign may be missing.
  void tensor() {
    using namespace tensor_proto;
    const std::int64_t type = element();
    out_.add_integer(kDataType, type);
    if (in_.accept('[')) items_until(']', [&] { number(kDims, SchemaField::kInteger); });
    std::string_view own_name = name();
    const bool is_elided = own_name.ends_with("...");
    if (!is_elided) out_.add_text(kName, own_name);
    in_.accept('=');
    if (in_.next() == '[') {
      out_.add_integer(kLocation, 1);
      in_.take_bracketed();
    } else if (in_.accept('{')) {
      const bool is_real = type == element::kFloat || type == element::kDouble;
      std::int64_t count = 0;
      items_until('}', [&] {
        if (++count > kMostValues || !(is_real || is_integral(type)))
          return void(expect_name("a value", kNumber));
        if (!is_real) return number(kInt64s, SchemaField::kInteger);
        type == element::kFloat ? number(kFloats, SchemaField::kFloat)
                                : number(kDoubles, SchemaField::kDouble);
      });
    } else {
      in_.accept("...");
    }
  }

  // `type name`, of which the type may be missing. Returns the name's place.
  std::size_t value_info(std::uint32_t tag) {
    std::size_t place = 0;
    message(tag, [&] {
      if (at_type()) message(kContent, [&] { type(); });
      place = in_.offset();
      out_.add_text(kKey, expect_name("a value's name"));
    });
    return place;
  }

  // With `= {...}` behind it, a value is an initializer too.
  void value_or_initializer(std::uint32_t tag) {
    const std::size_t start = in_.offset();
    value_info(tag);
    if (in_.next() != '=') return;
    in_.seek(start);
    message(graph_proto::kInitializer, [&] { tensor(); });
  }

  void graph() {
    using namespace graph_proto;
    const NestingGuard nested(depth_);
    out_.add_text(kName, name());
    // A function that is printed alone lists its attributes here.
    if (in_.next() == '<') in_.take_bracketed(true);
    if (in_.accept('(')) items_until(')', [&] { value_or_initializer(kInput); });
    in_.expect("=>");
    in_.expect('(');
    items_until(')', [&] { value_info(kOutput); });
    if (in_.accept('<')) items_until('>', [&] { value_or_initializer(kValueInfo); });
    nodes(kNode);
  }

  void function() {
    using namespace function_proto;
    header(true);
    out_.add_text(kName, expect_name("a function's name"));
    if (in_.accept('<'))
      items_until('>', [&] {
        const std::size_t start = in_.offset();
        expect_name("an attribute's name", kWord);
        if (in_.next() != ':' && in_.peek() != '=') return;
        in_.seek(start);
        message(kDefault, [&] { attribute(); });
      });
    for (const std::uint32_t tag : {kInput, kOutput}) {
      if (tag == kOutput) in_.expect("=>");
      in_.expect('(');
      items_until(')', [&] {
        in_.seek(value_info(kValueInfo));
        out_.add_text(tag, name());
      });
    }
    if (in_.accept('<')) items_until('>', [&] { value_info(kValueInfo); });
    nodes(kNode);
  }

  void nodes(std::uint32_t tag) {
    in_.expect('{');
    const std::size_t opening = in_.offset() - 1;
    while (!in_.accept('}')) {
      if (in_.at_end()) in_.fail_unclosed(opening);
      message(tag, [&] { node(); });
    }
  }

  // `[name] a, b = domain.Op:overload <attributes> (x, y) <attributes>`
  void node() {
    using namespace node_proto;
    if (in_.accept('[')) {
      out_.add_text(kName, name());
      in_.expect(']');
    }
    items_until('=', [&] { out_.add_text(kOutput, name()); });
    op_.clear();
    domain_.clear();
    do {
      domain_.append(domain_.empty() ? "" : ".").append(op_);
      op_ = expect_name("an op", kWord);
    } while (in_.accept('.'));
    out_.add_text(kOpType, op_);
    if (!domain_.empty()) out_.add_text(kDomain, domain_);
    if (in_.accept(':')) out_.add_text(kOverload, name());
    const auto attributes = [&] {
      if (in_.accept('<')) items_until('>', [&] { message(kAttribute, [&] { attribute(); }); });
    };
    attributes();
    in_.expect('(');
    items_until(')', [&] { out_.add_text(kInput, name()); });
    attributes();
  }

  // The field of the value at the cursor, where the attribute has no type.
  std::uint32_t guess_field() {
    using namespace attribute_proto;
    in_.next();
    const std::size_t start = in_.offset();
    const bool is_string = in_.peek() == '"';
    const std::string_view word = name(kNumber);
    const char next = in_.next();
    in_.seek(start);
    if (next == '(')
      return index_in(kTypeHolders, word) >= 0 ? std::uint32_t{kTypeProto} : std::uint32_t{kGraph};
    if (is_string) return kString;
    if (index_in(kElements, word) >= 0) return kTensor;
    return word.find_first_not_of("+-0123456789") == std::string_view::npos ? kInt : kFloat;
  }

  void attribute_value(std::uint32_t field, std::uint32_t tag) {
    using namespace attribute_proto;
    if (field == kFloat || field == kInt)
      return number(tag, field == kInt ? SchemaField::kInteger : SchemaField::kFloat);
    if (field == kString) return out_.add_text(tag, expect_name("a string"));
    message(tag, [&] { field == kTensor ? tensor() : field == kGraph ? graph() : type(); });
  }

  void attribute() {
    using namespace attribute_proto;
    // By the attribute's type: the field of one of its values, or 0 if the value must tell.
    constexpr std::array<std::uint32_t, 15> kFields{0,      kFloat, kInt, kString,    kTensor,
                                                    kGraph, kFloat, kInt, kString,    kTensor,
                                                    kGraph, 0,      0,    kTypeProto, kTypeProto};
    out_.add_text(kName, expect_name("an attribute's name", kWord));
    const std::int64_t type =
        in_.accept(':') ? std::max<std::int64_t>(index_in(kAttributeTypes, in_.expect_word("a type")), 0) : 0;
    out_.add_integer(kType, type);
    in_.expect('=');
    if (in_.accept('@')) return out_.add_text(kReference, expect_name("an attribute's name"));
    // The printer writes nothing for a sparse tensor.
    if (in_.next() == ',' || in_.peek() == '>') return;
    const bool is_list = in_.accept('[');
    const std::uint32_t field = kFields[type] != 0 ? kFields[type] : guess_field();
    if (!is_list) return attribute_value(field, field);
    const std::uint32_t tag = field == kTypeProto ? std::uint32_t{kTypeProtos} : field + kFloats - kFloat;
    items_until(']', [&] { attribute_value(field, tag); });
  }

  Scanner& in_;
  proto::Transcript& out_;
  std::string unquoted_, op_, domain_;
  int depth_ = 0;
};

}  // namespace

void transcribe_syntax(Scanner& in, proto::Transcript& out) { Parser(in, out).model(); }

}  // namespace opweave::onnx

namespace opweave {

// `<ir_version: 8` or `name (float[4] x) => (`.
bool starts_onnx_syntax(std::string_view text) {
  using proto::index_in;
  Scanner in({"", text}, {});
  if (in.take('<')) {
    in.next();
    return index_in(onnx::kHeaderKeys, in.take(kWord)) >= 0 && in.accept(':');
  }
  in.take('"');
  if (in.take(onnx::kInName).empty()) return false;
  in.take('"');
  in.take(kBlank);
  // A function's attributes.
  if (static constexpr CharSet kInAttributes = kWord.with(", "); in.take('<')) {
    in.take(kInAttributes);
    if (in.take('>')) in.take(kBlank);
  }
  if (!in.take('(')) return false;
  in.next();
  if (index_in(onnx::kElements, in.take(kWord)) > 0 && in.peek() == '[') return true;
  static constexpr CharSet kInList = onnx::kInName.with(" \n,[]\"?");
  in.take(kInList);
  return in.take(')') && in.accept("=>") && in.accept('(');
}

}  // namespace opweave
