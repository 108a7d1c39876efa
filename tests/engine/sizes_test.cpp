// Symbolic sizes, and --dim.
#include <gmock/gmock.h>

#include "core/types/size_expr.h"
#include "core/types/value_types.h"
#include "tests/engine/documents.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::HasSubstr;

std::string simplified(std::string_view text) { return parse_size(text, SizeExpr::named).text(); }

TEST(Sizes, HaveOneNormalForm) {
  EXPECT_EQ(simplified("(2*n + 4)//2"), "n+2");
  EXPECT_EQ(simplified("((h - 1)//2 + 1 - 1)//2 + 1"), "(h+3)//4");
  EXPECT_EQ(simplified("floor(h/2 - 1/2) + 1"), "(h+1)//2");
  EXPECT_EQ(simplified("FloorDiv(12*b*(n + 1), b*n + b)"), "12");
  EXPECT_EQ(simplified("max(n, T.min(n, 512))"), "n");
  EXPECT_EQ(simplified("3 - n//2*5"), "-5*(n//2)+3");
  for (const char* broken : {"n +", "n/2", "f(n)", "1//0", "9223372036854775807 + 1", "(a+b+c)**40"})
    EXPECT_EQ(simplified(broken), "?") << broken;
}

TEST(Sizes, ASimplifiedExpressionHasTheSameValues) {
  for (const char* text :
       {"((a - 7)//2 + 3)//3", "(6*a + 4*b + 5)//4", "(3 - a)//2 + a % 3", "(a*b + 1)//b",
        "min(a + b, a) * max(b, 3)", "ceil(a/3) - (a + 1)//(-2)", "max(a, min(b, 9) - b + a)"})
    for (std::int64_t a = 1; a < 14; ++a)
      for (std::int64_t b = 1; b < 14; ++b) {
        const auto value = [&](std::string_view name) { return SizeExpr(name == "a" ? a : b); };
        ASSERT_TRUE(parse_size(text, value).number()) << text;
        ASSERT_EQ(parse_size(simplified(text), value).text(), parse_size(text, value).text()) << text;
      }
}

constexpr std::string_view kSymbolic =
    "{ lambda ; a:int32[n,m]. let\n b:f32[2*n + 1,floordiv(m*n, 2)] = f a\n in (b,) }";

TEST(Dim, FixesASizeInEveryTypeThatHasIt) {
  const Made made(kSymbolic, {{"dim", "n=4"}});
  EXPECT_EQ(made.field("a", "type"), "int32[4,m]");
  EXPECT_EQ(made.field("b", "type"), "f32[9,2*m]");
  EXPECT_EQ(made.warnings, "");
  EXPECT_EQ(Made(kSymbolic, {{"dim", "n=4"}, {"dim", "m=3"}}).field("b", "elements"), "54");
}

TEST(Dim, AppliesToAStoredDrawing) {
  EXPECT_EQ(Made(Made(kSymbolic).as("opw"), {{"dim", "m=2"}}).field("a", "type"), "int32[n,2]");
  EXPECT_EQ(Made(Made(kSymbolic, {{"dim", "m=2"}}).as("opw"), {{"dim", "m=2"}}).warnings, "");
}

TEST(Dim, AnUnknownNameIsReported) {
  EXPECT_THAT(Made(kSymbolic, {{"dim", "k=1"}}).warnings,
              HasSubstr("--dim k=1: the graph has no symbolic size of that name; it has m, n"));
  for (const char* bad : {"n", "=3", "n=-1", "n=x"})
    EXPECT_THROW(Made(kSymbolic, {{"dim", bad}}), UsageError);
}

TEST(Dim, GivesEveryOpOfAnExportedModelItsShape) {
  OPWEAVE_SKIP_WITHOUT_SHARED("models/minilm.onnx.zst");
  const Made made(read_file(shared_path("models/minilm.onnx.zst")),
                  {{"dim", "batch_size=1"}, {"dim", "sequence_length=128"}});
  const Graph& graph = made.document.graph();
  const ValueTypes types(graph);
  for (NodeId v = 0; v < graph.node_count(); ++v)
    EXPECT_GE(types.bytes(v), 0) << graph.strings[graph.name[v]];
  EXPECT_EQ(made.field("/encoder/layer.5/attention/self/Softmax", "type"), "f32[1,12,128,128]");
  EXPECT_EQ(made.warnings, "");
}

}  // namespace
}  // namespace opweave::testing
