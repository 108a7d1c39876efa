#include "importers/load.h"

#include <gmock/gmock.h>
#include <zlib.h>
#include <zstd.h>

#include <filesystem>

#include "core/error.h"
#include "tests/support/files.h"
#include "tests/support/graphs.h"

namespace opweave::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string zstd(std::string_view text) {
  std::string bytes(ZSTD_compressBound(text.size()), '\0');
  bytes.resize(ZSTD_compress(bytes.data(), bytes.size(), text.data(), text.size(), 1));
  return bytes;
}

std::string gzip(std::string_view text) {
  const std::string path = scratch_path("sample.gz");
  gzFile file = gzopen(path.c_str(), "wb");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return read_file(path);
}

std::string replace_line_ends(std::string_view text, std::string_view line_end) {
  std::string replaced;
  for (const char& c : text) replaced += c == '\n' ? line_end : std::string_view(&c, 1);
  return replaced;
}

std::string widen(std::string_view ascii, bool big_endian) {
  std::string wide;
  for (const char c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

// Every example, and a sample of each other text format.
std::vector<std::string> text_samples() {
  std::vector<std::string> paths;
  for (const char* folder : {"examples", "tests/importers/samples"})
    for (const auto& entry : std::filesystem::directory_iterator(source_path(folder)))
      if (entry.path().extension() != ".md" && entry.path().extension() != ".toml" &&
          entry.path().extension() != ".csv" && entry.is_regular_file())
        paths.push_back(entry.path());
  return paths;
}

TEST(Load, AFileGivesTheSameGraphHoweverItWasSaved) {
  for (const std::string& path : text_samples()) {
    const std::string text = read_file(path);
    const std::vector<std::string> variants{
        "\xef\xbb\xbf" + text,
        replace_line_ends(text, "\r\n"),
        replace_line_ends(text, "\r"),
        replace_line_ends(text, "\x1b[0m\n\x1b[1;34m"),
        "\xff\xfe" + widen(replace_line_ends(text, "\r\n"), false),
        widen(text, true),
        "WARNING: no accelerator found\n>>> print(graph)\n" + text + "\ndone in 0.2 s\n",
        zstd(text),
        zstd(text.substr(0, 50)) + zstd(text.substr(50)),
        gzip(text.substr(0, 50)) + gzip(text.substr(50)),
    };
    for (std::size_t i = 0; i < variants.size(); ++i)
      EXPECT_EQ(as_json(parse(variants[i])), as_json(parse(text))) << path << ", variant " << i;
  }
}

TEST(Load, ReadsLatin1AndSurrogatePairs) {
  EXPECT_THAT(edges_of(parse("digraph { caf\xe9 -> \x80 }")), ElementsAre("café>€"));
  const std::string wide =
      "\xff\xfe" + widen("digraph { a -> ", false) + "\x3d\xd8\x42\xde" + widen("}", false);
  EXPECT_THAT(edges_of(parse(wide)), ElementsAre("a>🙂"));
  const std::string lone = widen("digraph { a -> \"", false) + "\x3d\xd8" + widen("\"}", false);
  EXPECT_THAT(edges_of(parse(lone)), ElementsAre("a>\ufffd"));
  EXPECT_THAT(edges_of(parse(widen(widen("digraph { a -> b }", true), true))), ElementsAre("a>b"));
  EXPECT_THAT(edges_of(parse("digraph { é -> \xe9\x81 }")), ElementsAre("é>é\ufffd"));
}

TEST(Load, AFileCutOffAnywhereIsAnErrorWithAPlace) {
  for (const std::string name : {"attention.jaxpr", "pipeline.dot", "residual.json"}) {
    const std::string text = read_file(source_path("examples/" + name));
    for (std::size_t size = 0; size + 1 < text.size(); size += 1 + size / 1000)
      ASSERT_THAT(error_of(text.substr(0, size)), ContainsRegex("^in:[0-9]+:[0-9]+: ")) << name << size;
  }
}

TEST(Load, DamagedCompressionIsAnErrorWithAnOffset) {
  const std::string text = read_file(source_path("examples/pipeline.dot"));
  EXPECT_EQ(error_of(zstd(text).substr(0, 90)).find("in: byte 90: the zstd data is cut off"), 0);
  EXPECT_EQ(error_of(gzip(text).substr(0, 90)).find("in: byte 90: the gzip data is cut off"), 0);
  EXPECT_THAT(error_of(gzip(text).replace(40, 4, "oops")), HasSubstr("the gzip data is damaged"));
}

TEST(Load, RefusesADecompressionBomb) {
  const std::string frame = zstd(std::string(16 << 20, ' '));
  std::string bomb;
  for (int i = 0; i < 40; ++i) bomb += frame;
  EXPECT_THAT(error_of(bomb), HasSubstr("1,000 times its compressed size"));
}

TEST(Load, SaysWhyThereIsNoGraph) {
  EXPECT_THAT(error_of(" \n"), StartsWith("in:1:1: the file is empty"));
  EXPECT_THAT(error_of("a,b\n1,2\n"), StartsWith("in:1:1: this is not a graph in a known format"));
  EXPECT_THROW(load(scratch_path("absent.dot")), InputError);
  EXPECT_THROW(load(source_path("examples")), InputError);
}

TEST(Load, WarnsOfASecondDump) {
  std::vector<std::string> warnings;
  LoadOptions options;
  options.warn = [&](const std::string& message) { warnings.push_back(message); };
  load_bytes("INFO: { lambda ; . let  in () }\ndone\n", "in", options);
  load_bytes("{ lambda ; . let  in () }\n{ lambda ; . let  in () }", "in", options);
  load_bytes("{ lambda ; . let  in () }\ndigraph { a }", "in", options);
  EXPECT_THAT(warnings,
              ElementsAre(StartsWith("in: holds 2 graphs"), StartsWith("in:2:1: the text from here on")));
}

}  // namespace
}  // namespace opweave::testing
