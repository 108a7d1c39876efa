#include "importers/mlir/result_types.h"

#include <algorithm>
#include <array>
#include <string>

#include "importers/text/scanner.h"
#include "importers/text/strings.h"

namespace opweave::mlir {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

// A step is a type, or one of these:
//   $head       the first types listed, one for each result     $last       the last type listed
//   $element    the element type of that                        $predicate  that, with elements of i1
//   $pointee    that, with what its elements point to           $member     the part of it at `[3, 0]`
//   $part       the first of two types: `f32 from vector<..>`   $tensor     the last type, as a tensor
//   $constant   the last type, or i1 for `true` and `false`     $operand    the last operands' types
//   $none       the text does not tell
// A type that ends in `$last` is completed by it: Triton writes `<f16>` for `!tt.ptr<f16>`.
struct Row {
  std::string_view ops;  // Each ends in a space. `dialect.*` stands for those that no row before it names.
  std::string_view steps;
  bool holds_after_arrow = false;
};

constexpr auto kRows = std::to_array<Row>({
    {"scf.for scf.index_switch llvm.getelementptr ", "$head", true},
    {"tt.addptr math.fpowi vector.scan ", "$head"},
    {"tt.split arith.mulsi_extended arith.mului_extended ", "$last", true},
    {"affine.load memref.load memref.generic_atomic_rmw tensor.extract vector.extractelement "
     "vector.to_elements llvm.extractelement tt.unsplat complex.abs complex.angle complex.re complex.im ",
     "$element"},
    {"arith.cmpf arith.cmpi llvm.fcmp llvm.icmp math.isfinite math.isinf math.isnan math.isnormal ",
     "$predicate"},
    {"tt.load llvm.load ", "$pointee"},
    {"llvm.extractvalue ", "$member"},
    {"vector.extract vector.scalable.extract ", "$part"},
    {"bufferization.to_tensor ", "$tensor"},
    {"arith.constant ", "$constant"},
    {"linalg.map linalg.reduce linalg.transpose linalg.broadcast ", "$operand"},
    {"vector.shuffle vector.outerproduct llvm.shufflevector llvm.cmpxchg bufferization.dealloc ", "$none"},
    {"tt.advance tt.make_tensor_ptr ", "!tt.ptr$last"},
    {"tt.make_tensor_descriptor ", "!tt.tensordesc$last"},
    {"ttg.async_copy_global_to_local ttg.async_commit_group ttg.async_wait ", "!ttg.async.token", true},
    {"gpu.shuffle gpu.rotate ", "$last i1"},
    {"gpu.alloc ", "$last !gpu.async.token"},
    {"gpu.wait gpu.dealloc gpu.memcpy gpu.memset gpu.launch gpu.launch_func ", "!gpu.async.token"},
    {"complex.eq complex.neq index.cmp index.bool.constant shape.shape_eq shape.is_broadcastable ", "i1"},
    {"shape.cstr_broadcastable shape.cstr_eq shape.cstr_require shape.const_witness shape.assuming_all ",
     "!shape.witness"},
    {"torch.constant.int ", "!torch.int"},
    {"torch.constant.float ", "!torch.float"},
    {"torch.constant.bool ", "!torch.bool"},
    {"torch.constant.none ", "!torch.none"},
    {"torch.constant.str ", "!torch.str"},
    {"torch.constant.device ", "!torch.Device"},
    {"index.casts index.castu ", ""},
    {"index.* tensor.dim tensor.rank memref.dim memref.rank affine.apply affine.min affine.max "
     "affine.linearize_index vector.vscale shape.size_to_index gpu.thread_id gpu.block_id gpu.block_dim "
     "gpu.grid_dim gpu.global_id gpu.lane_id gpu.cluster_id gpu.cluster_dim gpu.cluster_block_id "
     "gpu.cluster_dim_blocks ",
     "index"},
    {"affine.* arith.* bufferization.* builtin.* chlo.* complex.* func.* linalg.* llvm.* math.* memref.* "
     "mhlo.* scf.* sdy.* stablehlo.* tensor.* torch.* tosa.* tt.* ub.* vector.* flow.tensor.transfer "
     "flow.tensor.barrier flow.tensor.clone flow.tensor.tie_shape ",
     ""},
});

bool lists(std::string_view ops, const std::string& op) {
  return ops.starts_with(op + " ") || ops.find(" " + op + " ") != kNowhere;
}

// A type around its element type, which is all of a scalar's: `tensor<8x`, `f32` and `, #encoding>`.
struct Parts {
  std::string_view before, element, after;
};

Parts parts_of(std::string_view type) {
  if (!type.starts_with("tensor<") && !type.starts_with("memref<") && !type.starts_with("vector<") &&
      !type.starts_with("complex<"))
    return {{}, type, {}};
  static constexpr CharSet kSize = kDigit.with("?*[]x");
  std::size_t start = type.find('<') + 1;
  while (start < type.size() && kSize(type[start])) ++start;
  std::size_t end = start;
  for (int depth = 0; end < type.size() && (depth > 0 || (type[end] != ',' && type[end] != '>')); ++end)
    depth += type[end] == '<' ? 1 : type[end] == '>' ? -1 : 0;
  return {type.substr(0, start), type.substr(start, end - start), type.substr(end)};
}

std::string with_element(std::string_view type, std::string_view element) {
  const Parts parts = parts_of(type);
  return std::string(parts.before).append(element).append(parts.after);
}

std::string pointee_of(std::string_view type) {
  std::string_view element = parts_of(type).element;
  if (!(element.starts_with("!tt.ptr<") || element.starts_with("!llvm.ptr<")) || !element.ends_with('>'))
    return std::string(type);
  element = element.substr(0, element.size() - 1).substr(element.find('<') + 1);
  // An address space may follow what is pointed to: `!tt.ptr<f16, 1>`.
  return with_element(type, element.ends_with('>') ? element : element.substr(0, element.rfind(',')));
}

// Of `!llvm.struct<(ptr, array<2 x i64>)>`, `i64` lies at `[1, 0]`. LLVM's types lose their prefix within
// another.
std::string member_of(std::string_view type, std::string_view position) {
  static constexpr CharSet kComma(","), kOthers = kDigit.complement();
  constexpr std::size_t kLongestType = 1 << 16;
  constexpr int kDeepest = 16;
  if (type.size() > kLongestType) return {};
  Scanner path({"", position}, {});
  int depth = 0;
  for (path.take(kOthers); !path.at_end(); path.take(kOthers)) {
    const std::int32_t index = parse_count(path.take(kDigit)).value_or(0);
    const std::size_t open = type.find('<');
    if (open == kNowhere || ++depth > kDeepest) return {};
    if (type.substr(0, open).ends_with("array")) {
      type =
          trim(type.substr(0, type.size() - 1).substr(std::min(type.find('x', open), type.size() - 2) + 1));
      continue;
    }
    Scanner members({"", type, std::min(type.find('(', open), type.size() - 1) + 1}, {});
    for (std::int32_t i = 0; i <= index; ++i) {
      if (i > 0 && !members.take(',')) return {};
      type = trim(members.take_until(kComma, true));
    }
  }
  if (depth == 0) return {};
  const bool is_llvms = type.starts_with("ptr") || type.starts_with("struct<") || type.starts_with("array<");
  return (is_llvms ? "!llvm." : "") + std::string(type);
}

// Empty if the text does not tell.
std::string type_by_step(std::string_view step, const ListedTypes& listed) {
  const std::size_t sign = step.find('$');
  if (sign == kNowhere) return std::string(step);
  if (step == "$constant" && (listed.words == "true" || listed.words == "false")) return "i1";
  if (listed.types.empty() || step == "$none") return {};
  const std::string_view last = listed.types.back();
  if (step == "$element") return std::string(parts_of(last).element);
  if (step == "$predicate") return with_element(last, "i1");
  if (step == "$pointee") return pointee_of(last);
  if (step == "$member") return member_of(last, listed.words);
  if (step == "$part") return std::string(listed.types.size() == 2 ? listed.types[0] : "");
  if (step == "$tensor" && last.starts_with("memref<")) {
    const Parts parts = parts_of(last);
    return "tensor" + std::string(parts.before.substr(last.find('<'))).append(parts.element) + ">";
  }
  return std::string(last.starts_with('<') ? step.substr(0, sign) : "").append(last);
}

}  // namespace

ResultRule result_rule_of(std::string_view op) {
  const std::string name(op), dialect = name.substr(0, name.find('.')) + ".*";
  const auto row = std::ranges::find_if(
      kRows, [&](const Row& one) { return lists(one.ops, name) || lists(one.ops, dialect); });
  return row == kRows.end() ? ResultRule{} : ResultRule{row->steps, row->holds_after_arrow, true};
}

void find_result_types(std::string_view steps, const ListedTypes& listed, std::int64_t results,
                       GraphBuilder& builder, std::vector<StringId>& types) {
  constexpr std::int64_t kMostByOneStep = 1024;
  // What begins with `<` is only the end of a type's name.
  const auto add = [&](std::string_view type) {
    types.push_back(builder.intern(type.starts_with('<') ? "" : type));
  };
  types.clear();
  if (steps.empty() || steps == "$head") {
    if (std::ssize(listed.types) >= results)
      std::ranges::for_each(steps.empty() ? listed.types.last(results) : listed.types.first(results), add);
  } else if (steps == "$operand") {
    if (std::ssize(listed.of_operands) >= results)
      types.assign(listed.of_operands.end() - results, listed.of_operands.end());
  } else if (results <= kMostByOneStep) {
    for (std::int64_t i = 0; i < results; ++i, steps.remove_prefix(steps.find(' ') + 1))
      add(type_by_step(steps.substr(0, steps.find(' ')), listed));
  }
}

}  // namespace opweave::mlir
