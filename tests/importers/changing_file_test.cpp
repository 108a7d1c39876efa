// Files that change while they are read, and large files of which only a part is read.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>
#include <zip.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <thread>

#include "core/error.h"
#include "importers/input/file_copy.h"
#include "importers/load.h"
#include "tests/importers/proto_writer.h"
#include "tests/support/files.h"
#include "tests/support/graphs.h"

namespace opweave::testing {
namespace {

using ::testing::HasSubstr;

std::string chain(char letter) {
  std::string dot = "digraph {\n";
  for (int i = 0; i < 20'000; ++i)
    dot += letter + std::to_string(i) + " -> " + letter + std::to_string(i + 1) + "\n";
  return dot + "}\n";
}

// No byte of these is zero, so any zero in a copy is a byte that was left out.
std::string weights() { return std::string(3 << 20, '\x41'); }

std::string onnx_model() {
  const auto tensor = [](const char* name) {
    return number_field(1, 3 << 18) + number_field(2, 1) + field(9, weights()) + field(8, name);
  };
  const std::string constant =
      field(2, "c") + field(4, "Constant") + field(5, field(1, "value") + field(5, tensor("")));
  const std::string sum = field(1, "w") + field(1, "c") + field(2, "y") + field(4, "Add");
  return number_field(1, 8) + field(7, field(5, tensor("w")) + field(1, constant) + field(1, sum)) +
         field(8, number_field(2, 17));
}

std::string graph_def() {
  const auto constant = [](const char* name, int tag) {
    const std::string tensor = field(tag, weights()) + number_field(1, 1);
    return field(
        1, field(1, name) + field(2, "Const") + field(5, field(1, "value") + field(2, field(8, tensor))));
  };
  return constant("raw", 4) + constant("listed", 5) +
         field(1, field(1, "y") + field(2, "Neg") + field(3, "raw"));
}

std::string stored_archive() {
  const std::string path = scratch_path("stored.zip"), data = weights(),
                    json = read_file(source_path("tests/importers/samples/exported.json"));
  zip_t* archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  for (const auto& [name, content] :
       {std::pair{"m/data/0", &data}, {"m/models/model.json", &json}, {"m/data/1", &data}}) {
    const zip_int64_t index =
        zip_file_add(archive, name, zip_source_buffer(archive, content->data(), content->size(), 0), 0);
    if (content == &data) zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
  }
  zip_close(archive);
  return read_file(path);
}

TEST(ChangingFile, TruncatingItWhileItIsParsedChangesNothing) {
  for (const std::string& content : {chain('a'), onnx_model(), graph_def(), stored_archive()}) {
    const std::string path = write_scratch("dump", content);
    LoadOptions options;
    options.progress = [&](auto /*stage*/, auto /*share*/) { std::filesystem::resize_file(path, 0); };
    EXPECT_EQ(as_json(load(path, options)), as_json(parse(content)));
    EXPECT_EQ(std::filesystem::file_size(path), 0);
  }
}

TEST(ChangingFile, ACopyKnowsWhetherItIsOfOneVersion) {
  const auto is_consistent_after = [](const auto& change) {
    const std::string path = write_scratch("dump", std::string(10'000, 'a'));
    const int descriptor = open(path.c_str(), O_RDONLY);
    FileCopy copy(descriptor, path);
    copy.fetch(0, 5000);
    change(path);
    copy.fetch_all();
    const bool is_consistent = copy.is_consistent();
    close(descriptor);
    return is_consistent;
  };
  EXPECT_TRUE(is_consistent_after(
      [](const std::string& path) { std::filesystem::rename(write_scratch("next", "b"), path); }));
  EXPECT_FALSE(
      is_consistent_after([](const std::string& path) { std::filesystem::resize_file(path, 6000); }));
  EXPECT_FALSE(
      is_consistent_after([](const std::string& path) { std::ofstream(path, std::ios::app) << "more"; }));
  // The same size and, as within one tick of the clock, the same time.
  EXPECT_FALSE(is_consistent_after([](const std::string& path) {
    const auto time = std::filesystem::last_write_time(path);
    std::ofstream(path) << std::string(10'000, 'b');
    std::filesystem::last_write_time(path, time);
  }));
}

TEST(ChangingFile, AWriterThatKeepsRewritingItCausesAnErrorOrAWholeVersion) {
  const std::array versions{chain('a'), chain('b')};
  const std::string path = write_scratch("dump.dot", versions[0]);
  const std::array expected{as_json(parse(versions[0])), as_json(parse(versions[1]))};
  std::atomic<bool> done = false;
  std::thread writer([&] {
    for (int i = 0; !done; ++i) {
      std::ofstream(path) << versions[i % 2];
      std::this_thread::sleep_for(std::chrono::microseconds(300 * (i % 8)));
    }
  });
  for (int i = 0; i < 12; ++i) {
    try {
      EXPECT_EQ(std::ranges::count(expected, as_json(load(path))), 1);
    } catch (const InputError& error) {
      // A writer may also pause within an arrow.
      EXPECT_THAT(error.what(), ::testing::ContainsRegex("keeps changing|is empty|cut off|found '-'"));
    }
  }
  done = true;
  writer.join();
}

TEST(LargeFile, WeightsAreLeftOutOfItsCopy) {
  const std::string meta_graph = field(1, field(1, "v1")) + field(2, graph_def());
  for (const std::string& content :
       {onnx_model(), graph_def(), meta_graph, number_field(1, 1) + field(2, meta_graph), stored_archive()}) {
    const std::string path = write_scratch("model", content);
    const Bytes copy = Bytes::read(path);
    EXPECT_GT(std::ranges::count(copy.view(), '\0'), 4 << 20);
    EXPECT_EQ(as_json(load(path)), as_json(parse(content)));
  }
}

TEST(LargeFile, OneThatIsCutOffIsAnError) {
  for (const std::string& content : {onnx_model(), graph_def(), stored_archive()})
    EXPECT_THAT([&] { load(write_scratch("model", content.substr(0, 5 << 20))); },
                ::testing::ThrowsMessage<InputError>(HasSubstr("cut off")));
}

}  // namespace
}  // namespace opweave::testing
