#include <gtest/gtest.h>

#include <cmath>

#include "core/graph_builder.h"
#include "core/types/parse_type.h"
#include "core/types/value_types.h"

namespace opweave {
namespace {

// The element types, the shape and the bytes.
std::string summary(const ValueType& type) {
  std::string text;
  for (const std::string& name : type.element_names()) text += name + " ";
  const double bytes = type.bytes();
  return text + type.shape_text() + " = " + (std::isnan(bytes) ? "?" : std::to_string(std::llround(bytes)));
}

void expect_types(std::string_view format, std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [text, expected] : cases)
    EXPECT_EQ(summary(parse_type(text, type_dialect_of(format))), expected) << text;
}

TEST(Types, ReadsJaxpr) {
  expect_types("jaxpr", {{"f32[768,3072]", "f32 768×3072 = 9437184"},
                         {"bool[]", "bool scalar = 1"},
                         {"~i32[]", "i32 scalar = 4"},
                         {"key<fry>[3]", "key<fry> 3 = 24"},
                         {"float0[5]", "f0 5 = 0"},
                         {"f32[b,2*b + 1]", "f32 b×(2*b + 1) = ?"},
                         {"f32[floordiv(b, 2),4]", "f32 floordiv(b, 2)×4 = ?"},
                         {"bf16[8@(x,y),4@z]{V:x}", "bf16 8×4 = 64"},
                         {"f32<host>[2]", "f32 2 = 8"},
                         {"Ref<vmem>{float32[8,128]}", "f32 8×128 = 4096"},
                         {"f8_e4m3fn[3]", "f8e4m3fn 3 = 3"}});
}

TEST(Types, ReadsHlo) {
  expect_types("hlo",
               {{"bf16[8,128]{1,0:T(8,128)(2,1)S(1)}", "bf16 8×128 = 2048"},
                {"s32[<=8,2]", "i32 ≤8×2 = ?"},
                {"s4[3]{0:E(4)}", "i4 3 = 2"},
                {"(f32[2]{0}, /*index=1*/(pred[], token[]), ())", "f32 bool (2, (scalar, none), ?) = 9"},
                {"(s32[<=2], u8[1])", "i32 u8 (≤2, 1) = ?"},
                {"c128[0,?]", "c128 0×? = 0"},
                {"opaque[]", " = ?"}});
}

TEST(Types, ReadsMlir) {
  expect_types("mlir", {{"tensor<8x16xf32>", "f32 8×16 = 512"},
                        {"tensor<ui8>", "u8 scalar = 1"},
                        {"index", "index scalar = 8"},
                        {"tensor<2xindex>", "index 2 = 16"},
                        {"tensor<9xi1>", "bool 9 = 9"},
                        {"tensor<4xcomplex<f32>>", "c64 4 = 32"},
                        {"tensor<3xf6E2M3FN>", "f6e2m3fn 3 = 3"},
                        {"tensor<*xf32>", "f32  = ?"},
                        {"tensor<?x?xf32, #stablehlo.bounds<8, ?>>", "f32 ≤8×? = ?"},
                        {"tensor<4xf32, #ttg.blocked<{order = [1, 0]}>>", "f32 4 = 16"},
                        {"tensor<6x!quant.uniform<i4<-7:7>:f32, 0.5:1>>", "qi4 6 = 3"},
                        {"tensor<8x!tt.ptr<f16>>", "!tt.ptr<f16> 8 = ?"},
                        {"memref<2x3xf64, affine_map<(d0, d1) -> (d1, d0)>, 1>", "f64 2×3 = 48"},
                        {"memref<2xvector<4xf16>>", "f16 2×4 = 16"},
                        {"vector<2x[4]xf32>", "f32 2×4*vscale = ?"},
                        {"tuple<tensor<2xi16>, !stablehlo.token>", "i16 (2, none) = 4"},
                        {"!torch.vtensor<[2,3],si64>", "i64 2×3 = 48"},
                        {"!torch.vtensor<*,f16>", "f16  = ?"},
                        {"!torch.list<vtensor<[2],f32>>", " = ?"},
                        {"(tensor<2xf32>) -> tensor<2xf32>", " = ?"}});
}

TEST(Types, ReadsTvm) {
  expect_types("relay",
               {{"(Tensor[(1, 3), float32], Tensor[(?), int8], uint8)", "f32 i8 u8 (1×3, ?, scalar) = ?"},
                {"Tensor[(2i64), float16]", "f16 2 = 4"},
                {"List[Tensor[(2), float32]]", " = ?"},
                {"float32x4[2]", "float32x4 2 = ?"}});
  expect_types("relax", {{R"(R.Tensor((T.int64(2), "n"), dtype="bfloat16"))", "bf16 2×n = ?"},
                         {R"(R.Tuple(R.Tensor((3,), "int32"), R.Prim("int64")))", "i32 i64 (3, scalar) = 20"},
                         {R"(R.Tensor(dtype="float32", ndim=2))", "f32 ?×? = ?"},
                         {"R.Shape([2, 3])", " = ?"}});
}

TEST(Types, ReadsWhatImportersAndAdaptersSpell) {
  expect_types("onnx", {{"f32", "f32  = ?"},
                        {"f32[...]", "f32  = ?"},
                        {"f32[-1,3]", "f32 ?×3 = ?"},
                        {"?[2]", "2 = ?"},
                        {"[2,3]", "2×3 = ?"},
                        {"f4e2m1[3]", "f4e2m1fn 3 = 2"},
                        {"string[2]", "string 2 = ?"},
                        {"sequence<f32[2]>", " = ?"},
                        {"sparse<f32[9,9]>", "f32 9×9 = ?"},
                        {"(f32[2], ?)", "f32 (2, ?) = ?"},
                        {"(none, u2[5])", "u2 (none, 5) = 2"},
                        {"torch.float32[1, 3]", "f32 1×3 = 12"},
                        {"torch.Size([1, 3])", "1×3 = ?"},
                        {"((1, 3), (4,))", "(1×3, 4) = ?"},
                        {"8x16", "8×16 = ?"}});
}

TEST(Types, DamagedOrHugeTextIsUnknown) {
  for (const std::string& text :
       {std::string("f32[2"), std::string("tensor<2xf32"), std::string("f32[2]x"),
        std::string("f32[99999999999999999999]"), std::string("R.Tensor(ndim=9999999999)"),
        std::string(100'000, '(') + "f32[]" + std::string(100'000, ')')})
    EXPECT_TRUE(std::isnan(parse_type(text).elements())) << text.substr(0, 40);
}

Graph two_results_and_a_user(const char* format, std::int32_t result) {
  GraphBuilder builder;
  builder.graph().format = format;
  builder.add_node({.type = builder.intern("(f32[2], i8[3])")});
  builder.add_node({});
  builder.add_edge(0, 1, result);
  return std::move(builder).finish();
}

TEST(Types, EachResultHasItsOwnType) {
  const Graph graph = two_results_and_a_user("jaxpr", 1);
  const ValueTypes types(graph);
  EXPECT_EQ(types.result_count(0), 2);
  EXPECT_EQ(summary(types.of(0, 0)), "f32 2 = 8");
  EXPECT_EQ(summary(types.of_edge(0)), "i8 3 = 3");
  EXPECT_EQ(types.of(0, 2).form, ValueType::Form::kUnknown);
  EXPECT_EQ(types.bytes(0), 11);
  EXPECT_TRUE(std::isnan(types.bytes(1)));
}

TEST(Types, ATupleInHloIsOneResult) {
  const Graph graph = two_results_and_a_user("hlo", 0);
  const ValueTypes types(graph);
  EXPECT_EQ(types.result_count(0), 1);
  EXPECT_EQ(types.of_edge(0).bytes(), 11);
}

}  // namespace
}  // namespace opweave
