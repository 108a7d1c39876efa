#include <gmock/gmock.h>

#include "tests/support/graphs.h"

namespace opweave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(Jaxpr, KeepsOperandsResultsTypesAndParameters) {
  const Graph graph = parse(R"({ lambda k:f32[2]; a:f32[6]. let
    _:f32[2] b:key<fry>[] = split[axis=0 sizes=(2, 4)] a
    c:f32[4] = clamp -inf:f32[] b k
  in (c, 1.0:f32[]) })");
  EXPECT_THAT(edges_of(graph), ElementsAre("a>b", "-inf>c", "b.1>c", "k>c", "c>c", "1.0>1.0"));
  EXPECT_EQ(graph.strings[graph.type[node_named(graph, "b")]], "(f32[2], key<fry>[])");
  EXPECT_EQ(attr_of(graph, "b", "sizes"), "(2, 4)");
  EXPECT_EQ(graph.kind[node_named(graph, "-inf")], NodeKind::kConstant);
  EXPECT_EQ(graph.kind.back(), NodeKind::kOutput);
  EXPECT_EQ(graph.ops_top_level, 2);
}

TEST(Jaxpr, CopiesAHoistedBodyForEachCallWithTheCallLastInItsGroup) {
  const Graph graph = parse(R"(let outer = { lambda ; a:f32[] u:f32[]. let
    b:f32[] = jit[name=inner jaxpr=inner] a
  in (b,) } in
let inner = { lambda ; a:f32[]. let s:f32[] = sin a in (s,) } in
{ lambda ; x:f32[] w:f32[]. let
    y:f32[] = jit[name=outer jaxpr=outer] x w
    z:f32[] = jit[name=inner jaxpr=inner] y
  in (z,) })");
  EXPECT_THAT(edges_of(graph), ElementsAre("x>s", "s>b", "w>y", "b>y", "y>s", "s>z", "z>z"));
  EXPECT_EQ(groups_of(graph, node_named(graph, "s")), "outer/inner");
  EXPECT_EQ(groups_of(graph, node_named(graph, "y")), "outer");
  EXPECT_EQ(graph.ops_total, 5);
}

TEST(Jaxpr, FeedsEachBodyOfAWhileItsOwnOperands) {
  const Graph graph = parse(R"({ lambda ; limit:i32[] step:i32[] start:i32[]. let
    r:i32[] = while[
      body_jaxpr={ lambda ; s:i32[] i:i32[]. let n:i32[] = add i s in (n,) }
      body_nconsts=1
      cond_jaxpr={ lambda ; l:i32[] j:i32[]. let t:bool[] = lt j l in (t,) }
      cond_nconsts=1
    ] limit step start
  in () })");
  EXPECT_THAT(edges_of(graph), ElementsAre("step>s", "start>i", "i>n", "s>n", "limit>l", "start>j", "j>t",
                                           "l>t", "n>r", "t>r"));
  EXPECT_EQ(groups_of(graph, node_named(graph, "t")), "while/cond_jaxpr");
}

TEST(Jaxpr, TellsVariablesFromTheWordsThatSpellThem) {
  const Graph graph = parse(R"({ lambda ; in:f32[] let:f32[]. let
    a:c64[] = mul in (1-2j):c64[]
    nan:f32[] inf:f32[] = sort let nan:f32[]
    add:f32[] = add inf in
    b:f32[] = max add
      inf:f32[]
  in (in,) })");
  EXPECT_THAT(edges_of(graph), ElementsAre("in>a", "(1-2j)>a", "let>nan", "nan>nan", "nan.1>add", "in>add",
                                           "add>b", "inf>b", "in>in"));
  EXPECT_EQ(graph.ops_total, 4);
}

TEST(Jaxpr, ParameterValuesAreFreeText) {
  const Graph graph = parse(R"({ lambda ; a:f32[]. let
    debug_print[
      fmt=step #1 :) [ x={}
      ordered=False
    ] a
  in () })");
  EXPECT_EQ(graph.attr(graph.node_attrs[1], "fmt"), "step #1 :) [ x={}");
  EXPECT_EQ(graph.attr(graph.node_attrs[1], "ordered"), "False");
}

TEST(Jaxpr, ReadsOlderPrintersAndMutableArrays) {
  EXPECT_THAT(edges_of(parse("{ lambda  ; a.\n  let b = sin a\n      c = mul b 3.0\n  in (c,) }")),
              ElementsAre("a>b", "b>c", "3.0>c", "c>c"));
  EXPECT_THAT(edges_of(parse("{ lambda ; a:f32[]. let b:f32[] = sin a; c:f32[] = cos b in () }")),
              ElementsAre("a>b", "b>c"));
  EXPECT_THAT(
      edges_of(parse("{ lambda ; r:Ref{f32[2]} i:i32[]. let\n  v:f32[] <- r[i]\n  r[0] <- v\n in () }")),
      ElementsAre("r>v", "i>v", "r>", "v>", "0>"));
}

TEST(Jaxpr, NameStacksBecomeGroups) {
  const Graph graph = parse(R"({ lambda ; a:f32[]. let
    b:f32[] = mul a 2.0:f32[]   # model.py:3:1 (f)
                                # [net/jvp(a/b)]
    c:f32[] = sin b             # [net/jvp(a/b)]
    d:f32[] = cos c             # [alone]
  in (d,) })");
  EXPECT_EQ(attr_of(graph, "b", "source"), "model.py:3:1 (f)");
  EXPECT_EQ(groups_of(graph, node_named(graph, "c")), "net/jvp(a/b)");
  EXPECT_EQ(groups_of(graph, node_named(graph, "2.0")), "net/jvp(a/b)");
  EXPECT_EQ(graph.group_count(), 1);
}

TEST(Jaxpr, AScopeRoundOneCallKeepsItsName) {
  const Graph graph = parse(R"(let two = { lambda ; x:f32[]. let y:f32[] = sin x; z:f32[] = cos y in (z,) } in
  let one = { lambda ; p:f32[]. let q:f32[] = neg p in (q,) } in
  { lambda ; a:f32[]. let
    b:f32[] = jit[name=block jaxpr=two] a   # [encoder]
    c:f32[] = jit[name=small jaxpr=one] b   # [alone]
  in (c,) })");
  EXPECT_EQ(groups_of(graph, node_named(graph, "y")), "encoder/block");
  EXPECT_EQ(groups_of(graph, node_named(graph, "q")), "small");
}

TEST(Jaxpr, ErrorsNameThePlaceAndTheCause) {
  EXPECT_THAT(error_of("{ lambda ; a:f32[]. let\n b:f32[] = sin q\n in (b,) }"),
              StartsWith("in:2:16: the variable 'q' is not defined"));
  EXPECT_THAT(error_of("{ lambda ; . let\n jit[jaxpr=gone]\n in () }"),
              StartsWith("in:2:12: the body 'gone' is not defined"));
  EXPECT_THAT(error_of("{ lambda ; a:f32[]. let\n b:f32[] = f[x=1 a\n c:f32[] = g[y=2] a\n in () }"),
              StartsWith("in:2:13: this '[' is never closed"));
}

TEST(Jaxpr, RefusesCallsThatMultiplyPastTheLimit) {
  std::string text = "let f0 = { lambda ; . let  in () } in\n";
  for (int i = 1; i < 70; ++i) {
    const std::string call = " jit[jaxpr=f" + std::to_string(i - 1) + "]\n";
    text += "let f" + std::to_string(i) + " = { lambda ; . let\n" + call + call + " in () } in\n";
  }
  EXPECT_THAT(error_of(text + "{ lambda ; . let jit[jaxpr=f69] in () }"), HasSubstr("20,000,000 nodes"));
}

}  // namespace
}  // namespace opweave::testing
