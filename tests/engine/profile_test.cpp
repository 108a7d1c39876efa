// Profilers' traces on graphs. tests/python/test_measure.py has the real profilers.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "core/error.h"
#include "tests/engine/documents.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string fixture(const std::string& extension) {
  return source_path("tests/importers/fixtures/profiled." + extension);
}

Setting trace_of(const std::string& events) {
  return {"profile", write_scratch("trace.json", "[" + events + "]")};
}

std::string event(std::string_view category, std::string_view name, int start, int duration,
                  std::string_view args = "") {
  return fmt::format(
      R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 1, "tid": 1, "ts": {}, "dur": {}, "args": {{{}}}}},)",
      category, name, start, duration, args);
}

auto is_refused(const std::string& reason) { return ThrowsMessage<InputError>(HasSubstr(reason)); }

TEST(Profile, GivesTheMeanOfTheRunsOrOneOfThem) {
  const std::string hlo = read_file(fixture("hlo"));
  const Setting trace{"profile", fixture("trace.json")};
  Made mean(hlo, {trace});
  EXPECT_EQ(mean.field("ynn_fusion", "time"), "35.663");
  EXPECT_THAT(mean.info(), HasSubstr("\"runs\": 2"));
  EXPECT_EQ(mean.warnings, "");
  EXPECT_EQ(Made(hlo, {trace, {"profile_run", "2"}}).field("ynn_fusion", "time"), "25.548");
  EXPECT_THAT([&] { Made(hlo, {trace, {"profile_run", "3"}}); }, is_refused("no run 3"));
  EXPECT_THROW(Made(hlo, {{"profile_run", "1"}}), UsageError);
  EXPECT_EQ(Made(hlo, {trace}, "name,time\nynn_fusion,7\n").field("ynn_fusion", "time"), "7");
  EXPECT_EQ(Made(mean.as("opw"), {}, "name,x\nynn_fusion,7\n").field("ynn_fusion", "time"), "35.663");
}

TEST(Profile, AnXplaneAloneIsGraphAndTimes) {
  const Made made(read_file(fixture("xplane.pb")));
  EXPECT_NEAR(std::stod(made.field("ynn_fusion", "time")), 35.663, 0.01);
}

TEST(Profile, TheProfilersFolderStandsForItsXplane) {
  std::filesystem::create_directories(scratch_path("jax/plugins/profile/run"));
  write_scratch("jax/plugins/profile/run/host.trace.json", "{}");
  write_scratch("jax/plugins/profile/run/host.xplane.pb", read_file(fixture("xplane.pb")));
  const Made made(read_file(fixture("mlir")), {{"profile", scratch_path("jax")}});
  EXPECT_NEAR(made.document.profile.value_or(ProfileSummary{}).matched_us, 35.663, 0.01);
  Context context;
  EXPECT_TRUE(source_of_file(scratch_path("jax"), {}, context)->trace);
}

TEST(Profile, CarriesOverToStableHloByScopes) {
  const std::string mlir = read_file(fixture("mlir"));
  const Setting trace{"profile", write_scratch("alone.trace.json", read_file(fixture("trace.json")))};
  for (const std::vector<Setting>& options : {std::vector<Setting>{{"profile", fixture("xplane.pb")}},
                                              {{"profile", fixture("trace.json")}},
                                              {trace, {"profile", fixture("hlo")}}}) {
    const Made made(mlir, options);
    EXPECT_THAT(made.warnings, HasSubstr("approximate"));
    EXPECT_NEAR(made.document.profile.value_or(ProfileSummary{}).matched_us, 35.663, 0.01);
    EXPECT_GT(std::stod(made.field("%0", "time")), std::stod(made.field("%1", "time")));
  }
  EXPECT_THAT(Made(mlir, {{"profile", fixture("xplane.pb")}, {"color_by", "time"}}).as("svg"),
              HasSubstr(">approximate time<"));
  EXPECT_THAT([&] { Made(mlir, {trace}); }, is_refused("add the compiled HLO"));
}

TEST(Profile, LinesUpEagerOpsAndTheirGradients) {
  std::string events;
  int at = 0;
  for (int run = 0; run < 2; ++run) {
    for (int layer = 0; layer < 6; ++layer) {
      const std::string sequence = fmt::format("\"Sequence number\": {}", 10 * run + layer);
      events += event("cpu_op", "aten::matmul", at, 10 + layer + 2 * run,
                      sequence + R"(, "Input Dims": [[8], [8, 8]])");
      events += event("cpu_op", "aten::mm", at + 1, 5);
      at += 100;
      for (const char* op : {"aten::add", "aten::relu_", "aten::mul"})
        events += event("cpu_op", op, at += 10, 1, R"("Input Dims": [[8]])");
      at += 10;
    }
    events += event("cpu_op", "aten::sum", at += 10, 1, R"("Input Dims": [[8]])");
    events += event("cpu_op", "autograd::engine::evaluate_function: MmBackward0", at += 10, 50,
                    fmt::format("\"Sequence number\": {}", 10 * run + 4));
    events += event("cpu_op", "aten::mm", at + 1, 40);
    at += 100;
  }
  const Made made(layers(), {trace_of(events)});
  EXPECT_EQ(made.field("l3.matmul", "time"), "14");
  EXPECT_EQ(made.field("l3.relu", "time"), "1");
  EXPECT_EQ(made.field("l4.matmul", "time"), "55");
  EXPECT_EQ(made.field("l4.matmul", "backward_us"), "40");
  std::string wider = events;
  for (std::size_t found = 0; (found = wider.find("[8, 8]")) != std::string::npos;) wider[found + 4] = '9';
  EXPECT_THAT([&] { Made(layers(), {trace_of(wider)}); }, is_refused("another model"));
}

TEST(Profile, SaysWhatItCouldNotPlace) {
  std::string events =
      event("Session", "model_run", 0, 1000) + event("Node", "stranger_kernel_time", 900, 15);
  for (int layer = 0; layer < 6; ++layer)
    events += event("Node", fmt::format("l{}.matmul_kernel_time", layer), 100 * layer, 10);
  const Made made(layers(), {trace_of(events)});
  EXPECT_EQ(made.field("l5.matmul", "time"), "10");
  EXPECT_THAT(made.warnings, HasSubstr("20% of the op time"));
}

TEST(Profile, FollowsOnnxRuntimesOptimiser) {
  std::string events = event("Node", "ReorderOutput_kernel_time", 900, 500);
  for (int layer = 0; layer < 6; ++layer) {
    events += event("Node", fmt::format("l{}.relu_output_0_nchwc_kernel_time", layer), 100 * layer, 10,
                    R"("op_name": "Conv")");
    events += event("Node", fmt::format("token_{}_kernel_time", layer), 100 * layer + 20, 3,
                    R"("op_name": "Skipmul")");
  }
  const Made made(layers(), {trace_of(events)});
  EXPECT_EQ(made.field("l2.matmul", "time"), "10");
  EXPECT_EQ(made.field("l2.mul", "time"), "3");
  EXPECT_THAT(made.warnings, HasSubstr("approximate"));
}

TEST(Profile, SharesALayerOfTensorRtAmongItsNodes) {
  std::string layers_timed = R"({"count": 100})";
  for (int layer = 0; layer < 6; ++layer)
    layers_timed +=
        fmt::format(R"(, {{"name": "l{0}.matmul + l{0}.add", "timeMs": 13.6, "averageMs": 0.136}})", layer);
  const Made made(layers(), {trace_of(layers_timed)});
  EXPECT_NEAR(std::stod(made.field("l2.matmul", "time")) + std::stod(made.field("l2.add", "time")), 136,
              0.001);
  EXPECT_THAT(made.warnings, HasSubstr("approximate"));
}

TEST(Profile, RefusesWhatIsNoTraceOfThisModel) {
  const std::string whole = read_file(fixture("trace.json"));
  const auto opening = [](const std::string& graph, const std::string& trace) {
    return [=] { Made(graph, {{"profile", write_scratch("other.json", trace)}}); };
  };
  EXPECT_THAT(opening(layers(), whole), is_refused("another model"));
  EXPECT_THAT(opening(layers(), whole.substr(0, 400)), is_refused("other.json:3:"));
  EXPECT_THAT(opening(layers(), "{\"traceEvents\": []}"), is_refused("no times of ops"));
  EXPECT_THAT(opening(layers(), R"([{"name": "a", "averageMs": NaN}])"), is_refused("not a finite number"));
  EXPECT_THAT(opening(layers(), "name,time\n"), is_refused("no trace in a known format"));
}

TEST(Profile, PlacesRealTraces) {
  OPWEAVE_SKIP_WITHOUT_SHARED("models/truth.json");
  struct Case {
    std::string model, trace;
    double total_us, least_share;
  };
  for (const Case& it : {Case{"flax_train.compiled.hlo", "flax_train.trace.json", 215496, 0.95},
                         Case{"llama.pt2", "llama.trace.json", 146523, 0.9},
                         Case{"minilm.onnx", "minilm.profile.json", 87472, 0.95}}) {
    const Made made(read_file(shared_path("models/" + it.model + ".zst")),
                    {{"overview", ""}, {"profile", shared_path("models/" + it.trace + ".zst")}});
    const ProfileSummary summary = made.document.profile.value_or(ProfileSummary{});
    EXPECT_NEAR(summary.total_us / it.total_us, 1, 0.05) << it.model;
    EXPECT_GE(summary.matched_us / summary.total_us, it.least_share) << it.model;
  }
}

}  // namespace
}  // namespace opweave::testing
