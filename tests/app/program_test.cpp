#include <gmock/gmock.h>

#include "tests/app/program.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

TEST(Program, InfoGivesCountsAndRepeats) {
  EXPECT_THAT(output_of("gzip -c examples/attention.jaxpr | opweave - --info"),
              AllOf(HasSubstr(R"("format": "jaxpr")"), HasSubstr(R"("ops_top_level": 75)"),
                    HasSubstr(R"("ops_total": 87)"), HasSubstr(R"({"count": 3, "ops_per_block": 29})")));
}

TEST(Program, InfoListsLoopsThatTheFileKeepsRolled) {
  EXPECT_THAT(output_of("opweave examples/../tests/importers/samples/loop.nntxt --info"),
              HasSubstr(R"({"count": 28, "ops_per_block": 2, "rolled": true})"));
}

TEST(Program, ShowsProgressOnATerminal) {
  EXPECT_THAT(output_of("script -qec 'opweave examples/attention.jaxpr -Tplain -o /dev/null' /dev/null"),
              HasSubstr("\ropweave: style"));
}

TEST(Program, WritesSeveralOutputsAndStatsAndIsSilent) {
  const Outcome outcome =
      run("opweave examples/attention.jaxpr --render a.png --size 320x200 -Tsvg -o a.out -Tplain --threads 3 "
          "--backend cpu --stats s.json");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, StartsWith("graph 1 "));
  EXPECT_EQ(read_file(scratch_path("a.png")).substr(16, 8), std::string("\0\0\1\x40\0\0\0\xc8", 8));
  EXPECT_THAT(read_file(scratch_path("a.out")), HasSubstr("<svg"));
  const std::string stats = read_file(scratch_path("s.json"));
  EXPECT_THAT(stats, AllOf(HasSubstr(R"("backend": "cpu")"), HasSubstr(R"("threads": 3)"),
                           HasSubstr(R"("nodes": 116)")));
  for (const std::string key : {"peak_rss_bytes", "import", "layout", "render", "total", "order"})
    EXPECT_THAT(stats, ContainsRegex('"' + key + "\": [0-9.]*[1-9]"));
}

TEST(Program, GivesTheSameBytesAtAnyThreadCount) {
  EXPECT_EQ(output_of("opweave examples/attention.jaxpr -Tplain --threads 1"),
            output_of("opweave examples/attention.jaxpr -Tplain --threads 5"));
}

TEST(Program, BadInputIsExit1AndLeavesTheOutputAlone) {
  write_scratch("cut.dot", "digraph {\n a ->");
  write_scratch("kept.png", "before");
  const Outcome outcome = run("opweave cut.dot --render kept.png");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, StartsWith("cut.dot:2:6: expected a node"));
  EXPECT_EQ(read_file(scratch_path("kept.png")), "before");
  EXPECT_THAT(output_of("ls -A"), Not(HasSubstr(".tmp")));
}

TEST(Program, BadUsageIsExit2AndSaysWhy) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--rendr x.png", "did you mean --render"},
      {"--inf", "unknown option --inf"},
      {"--render", "needs a value"},
      {"--render x.bmp", "must name a format"},
      {"--render no/such/x.png", "cannot write here"},
      {"--render x.png --render ./x.png", "two outputs"},
      {"-Tdot -o examples/pipeline.dot", "also an input"},
      {"--render x.png --size 30000x30000", "400,000,000 pixels"},
      {"-Tplain --fold maybe", "one of auto, on, off"},
      {"-Tplain --threads 0", "from 1 to"},
      {"-Tplain --radius 2", "without --focus"},
      {"-Tplain --hide '(op:a'", "of the query"},
      {"--info --seed 1", "has no effect"},
  };
  for (const auto& [flags, reason] : cases) {
    const Outcome outcome = run("opweave examples/pipeline.dot " + flags);
    EXPECT_EQ(outcome.code, 2) << flags;
    EXPECT_THAT(outcome.err, HasSubstr(reason));
  }
}

TEST(Program, AMachineThatLacksSomethingIsExit3) {
  EXPECT_EQ(run("CUDA_VISIBLE_DEVICES= opweave examples/pipeline.dot -Tplain --backend cuda").code, 3);
  EXPECT_EQ(run("opweave examples/pipeline.dot -Tplain -o /dev/full").code, 3);
}

TEST(Program, ViewsApplyInTheOrderGiven) {
  const auto nodes = [](const std::string& flags) {
    return output_of("opweave examples/attention.jaxpr --info " + flags + " | grep nodes");
  };
  EXPECT_THAT(nodes("--collapse repeats"), HasSubstr(" 40,"));
  EXPECT_THAT(nodes("--collapse repeats --collapse depth=1"), HasSubstr(" 3,"));
  EXPECT_THAT(nodes("--collapse group:softmax"), HasSubstr(" 104,"));
  EXPECT_THAT(nodes("--focus op:tanh --radius 1"), HasSubstr(" 9,"));
  EXPECT_THAT(nodes("--hide 'not op:tanh' --focus op:tanh"), HasSubstr(" 3,"));
  EXPECT_EQ(run("opweave examples/attention.jaxpr --info --focus op:absent").code, 1);
}

TEST(Program, DiffCountsTwoFilesOrEachStepOfAFolder) {
  output_of(
      "mkdir -p passes && cp examples/attention.jaxpr passes/2_a && sed s/tanh/erf/ passes/2_a > passes/9_b "
      "&& cp passes/9_b passes/10_c");
  EXPECT_THAT(output_of("opweave diff passes/2_a passes/9_b --info"), HasSubstr(R"("changed": 3,)"));
  EXPECT_THAT(
      output_of("opweave diff passes --info"),
      HasSubstr(R"("old": "passes/9_b", "new": "passes/10_c", "added": 0, "removed": 0, "changed": 0)"));
  EXPECT_THAT(output_of("opweave diff passes/2_a passes/9_b -Tsvg"), HasSubstr("was tanh"));
}

TEST(Program, BenchReportsEachNetworkAndFile) {
  EXPECT_THAT(output_of("opweave bench examples/pipeline.dot --sizes 100 --networks residual --runs 1 "
                        "--effort fast --backend cpu --json b.json"),
              AllOf(ContainsRegex("residual +98 "), ContainsRegex("pipeline.dot +8 ")));
  EXPECT_THAT(read_file(scratch_path("b.json")),
              AllOf(ContainsRegex(R"("ops_per_second": [1-9])"), HasSubstr("pass_seconds")));
}

TEST(Program, BenchGeneratesNetworksThatNeverRepeatAndWideOnes) {
  EXPECT_THAT(
      output_of("opweave bench --sizes 400 --networks irregular,wide --runs 1 --effort fast --backend cpu"),
      AllOf(ContainsRegex("irregular +400 "), ContainsRegex("wide +400 +800 ")));
}

TEST(Program, BenchesAPeerBesideTheForceLayout) {
  const std::string bench =
      "PATH=$PWD/peer:$PATH opweave bench examples/pipeline.dot --layout force --bundle --runs 1 --backend "
      "cpu "
      "--peers";
  output_of("mkdir -p peer && printf '#!/bin/sh\\ngrep -q digraph $3\\n' > peer/sfdp && chmod +x peer/sfdp");
  EXPECT_THAT(output_of(bench),
              AllOf(HasSubstr(" bundle "), ContainsRegex("sfdp +[0-9]"), HasSubstr("stress 0.")));
  output_of("echo exit 1 >> peer/sfdp");
  EXPECT_THAT(output_of(bench), HasSubstr("sfdp: failed"));
}

TEST(Program, BenchScoresAPeersDrawing) {
  write_scratch("two.dot", "digraph { a; b; c; d; a -> d; b -> c }");
  write_scratch("crossed.plain",
                "graph 1 3 4\nnode 0 0 4\nnode 1 3 4\nnode 2 0 0\nnode 3 3 0\n"
                "edge 1 2 4 3 4 3 4 0 0 0 0\nedge 0 3 4 0 4 0 4 3 0 3 0\nstop\n");
  output_of("mkdir -p peer && printf '#!/bin/sh\\ncat crossed.plain\\n' > peer/dot && chmod +x peer/dot");
  EXPECT_THAT(output_of("PATH=$PWD/peer:$PATH opweave bench two.dot --layout layered --backend cpu --peers"),
              ContainsRegex("quality: crossings 0 .* dot [^\n]*\n +quality: crossings 1 ink_inches 10 "
                            "area_square_inches 12\n"));
}

TEST(Program, BenchStopsASlowPeerOnceAndPlots) {
  output_of(
      "mkdir -p slow && printf '#!/bin/sh\\necho >> calls; exec sleep 100\\n' > slow/dot && chmod +x "
      "slow/dot");
  EXPECT_THAT(
      output_of("PATH=$PWD/slow:$PATH opweave bench --sizes 20,40 --networks residual --layout layered "
                "--backend cpu --runs 1 --peer-seconds 1 --plot p.svg --json -"),
      ContainsRegex(R"("unfinished".*"backend": "dot", "problem": "stopped after 1 s")"));
  EXPECT_EQ(read_file(scratch_path("calls")), "\n");
  EXPECT_THAT(read_file(scratch_path("p.svg")),
              AllOf(HasSubstr("residual, layered"), ContainsRegex("points='[0-9.,]+ [0-9.,]+ '")));
}

TEST(Program, TellsItsVersionAndItsHelpsExamplesAreValid) {
  EXPECT_THAT(output_of("opweave --version"), ContainsRegex("^opweave [0-9]+\\.[0-9]+\\.[0-9]+\n$"));
  // Exit 1 is the missing input, which is looked for once the flags are accepted.
  EXPECT_THAT(
      output_of("opweave --help | sed -n '/^examples/,$s/^  \\(opweave .*\\)/\\1/p' | sed 's/   *.*//' | "
                "while read -r line; do $line; printf $?; done"),
      ContainsRegex("^11111+$"));
}

TEST(Program, DoctorNamesWhatIsMissingAndItsPackage) {
  EXPECT_THAT(
      output_of("env -u DISPLAY -u WAYLAND_DISPLAY opweave doctor"),
      AllOf(ContainsRegex("OpenGL +ok"), ContainsRegex("\nfont +ok"), ContainsRegex("viewer +missing")));
  write_scratch("no-fonts.conf", "<fontconfig><cachedir>cache</cachedir></fontconfig>");
  const Outcome bare =
      run("FONTCONFIG_FILE=$PWD/no-fonts.conf __EGL_VENDOR_LIBRARY_FILENAMES=none opweave doctor");
  EXPECT_EQ(bare.code, 0);
  EXPECT_THAT(bare.out,
              AllOf(ContainsRegex("OpenGL +missing.*libegl-mesa0"), ContainsRegex("\nfont +ok.*built in"),
                    ContainsRegex("math font +missing.*fonts-dejavu-core")));
}

TEST(Program, CompletesInBash) {
  write_scratch("complete.sh", R"sh(eval "$(opweave completion bash)"
    COMP_WORDS=(opweave "$@") COMP_CWORD=$#; _opweave; echo "${COMPREPLY[*]}")sh");
  EXPECT_EQ(output_of("bash complete.sh doc"), "doctor\n");
  EXPECT_EQ(output_of("bash complete.sh a.dot --fo"), "--fold --focus\n");
  EXPECT_EQ(output_of("bash complete.sh a.dot --layout = f"), "force\n");
  EXPECT_EQ(output_of("bash complete.sh a.dot -Tp"), "-Tpng -Tpdf -Tplain -Tps -Tplain-ext\n");
  EXPECT_EQ(output_of("bash complete.sh a.dot --data examples/res"), "examples/residual.json\n");
  EXPECT_EQ(output_of("bash complete.sh bench --pe"), "--peers --peer-seconds\n");
}

TEST(Program, CompletesInFish) {
  if (run("command -v fish").code != 0) GTEST_SKIP() << "fish is not installed";
  EXPECT_THAT(
      output_of(
          R"(HOME=$PWD fish -c 'opweave completion fish | source; complete -C "opweave a --layout hy"')"),
      StartsWith("hybrid"));
}

TEST(Program, CompletesInZsh) {
  if (run("command -v zsh").code != 0) GTEST_SKIP() << "zsh is not installed";
  write_scratch("complete.zsh", R"sh(zmodload zsh/zpty; zpty shell zsh -fi
    zpty -w shell 'autoload compinit; compinit -uD; eval "$(opweave completion zsh)"; opweave() { echo "<$*>" }'
    zpty -w shell $'opweave a --lay\thy\t--style mon\t'
    zpty -r shell line '*<a *>*'; echo $line)sh");
  EXPECT_THAT(output_of("HOME=$PWD timeout 60 zsh -f complete.zsh"),
              HasSubstr("<a --layout=hybrid --style mono>"));
}

TEST(Program, KeepsGivenPositions) {
  write_scratch(
      "placed.dot",
      R"(digraph { node [shape=box, width=1, height=0.5]; a [pos="0,0"]; b [pos="144,72!"]; a -> b })");
  EXPECT_THAT(output_of("opweave placed.dot -Kneato -n -Tplain"),
              AllOf(HasSubstr("node a 0.5 0.25 "), HasSubstr("node b 2.5 1.25 ")));
  EXPECT_THAT(run("opweave examples/pipeline.dot -n -Tplain").err, HasSubstr("'shards' has no usable pos"));
}

TEST(Program, DrawsExtremeShapesWholeWithinThePage) {
  // Prints the nodes, the edges, and the points of edges that lie off the page.
  const auto counts = [](const std::string& statements) {
    return output_of("(echo 'digraph {'; " + statements +
                     "; echo '}') | opweave - --backend cpu -Tplain | awk '" + R"(
      $1 == "graph" { w = $3; h = $4 }
      $1 == "node" { n++ }
      $1 == "edge" { e++; for (i = 5; i < 5 + 2 * $4; i++) off += $i < 0 || $i > (i % 2 ? w : h) }
      END { printf "%d %d %d", n, e, off }')");
  };
  EXPECT_EQ(counts("seq -s ' -> ' -f %.0f 1000000"), "1000000 999999 0");
  EXPECT_EQ(counts("seq -f 'hub -> %.0f' 100000"), "100001 100000 0");
  EXPECT_EQ(counts("seq -f '%.0f -> hub' 100000"), "100001 100000 0");
  EXPECT_EQ(counts("seq 100000"), "100000 0 0");
  EXPECT_EQ(counts("true"), "0 0 0");
}

TEST(AsGraphviz, AnswersTheCallsOfThePythonPackages) {
  output_of("opweave link-graphviz bin && opweave link-graphviz bin && cp examples/pipeline.dot Source");
  EXPECT_THAT(run("bin/dot -V").err,
              ContainsRegex("^dot - graphviz version [0-9]+\\.[0-9]+\\.[0-9]+ .*opweave"));
  EXPECT_THAT(output_of("env -i bin/dot -Kdot -Tsvg:cairo -Gnslimit=2 < Source"), HasSubstr("optimiser"));
  EXPECT_THAT(output_of("bin/dot Source"), AllOf(StartsWith("digraph"), HasSubstr("pos=")));
  output_of("bin/dot -Kdot -Tpdf -O Source");
  EXPECT_THAT(read_file(scratch_path("Source.pdf")), StartsWith("%PDF"));
}

TEST(AsGraphviz, DrawsEveryGraphOfAFile) {
  output_of("opweave link-graphviz bin && echo 'digraph { first } graph { second }' | bin/dot -Tplain -O");
  EXPECT_THAT(read_file(scratch_path("noname.gv.plain")), HasSubstr("node first"));
  EXPECT_THAT(read_file(scratch_path("noname.gv.2.plain")), HasSubstr("node second"));
}

TEST(AsGraphviz, TheProgramsNameChoosesTheLayout) {
  const std::string forced =
      output_of("opweave link-graphviz bin >/dev/null && bin/sfdp -Tplain examples/pipeline.dot");
  EXPECT_EQ(forced, output_of("bin/dot -Kneato -Tplain examples/pipeline.dot"));
  EXPECT_NE(forced, output_of("bin/dot -Tplain examples/pipeline.dot"));
}

TEST(AsGraphviz, NeverReplacesAnotherProgram) {
  EXPECT_EQ(run("mkdir -p taken && echo real > taken/sfdp && opweave link-graphviz taken").code, 2);
  EXPECT_EQ(output_of("cat taken/*"), "real\n");
}

TEST(Program, ADotFileMayNameItsEngine) {
  write_scratch("ring.dot", "graph { a -- b -- c -- d -- a }");
  write_scratch("neato.dot", "graph { layout=neato; a -- b -- c -- d -- a }");
  EXPECT_EQ(output_of("opweave neato.dot -Kdot -Tplain"), output_of("opweave ring.dot -Kneato -Tplain"));
  EXPECT_EQ(output_of("opweave neato.dot --layout layered -Tplain"), output_of("opweave ring.dot -Tplain"));
}

}  // namespace
}  // namespace opweave::testing
