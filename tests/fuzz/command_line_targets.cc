// What is typed at a shell or at the debugger's prompt. No command is run.
#include <array>
#include <string>
#include <vector>

#include "base/memory_size.h"
#include "cli/debug/arguments.h"
#include "cli/debug/condition_text.h"
#include "cli/flags/logdir_spec.h"
#include "cli/flags/sample_counts.h"
#include "cli/flags/spelling.h"
#include "fuzz/inputs.h"
#include "server/http.h"
#include "server/path_prefix.h"
#include "support/logs.h"

namespace tensorglass::fuzz {
namespace {

cli::DeclaredFlags SomeDeclaredFlags(bool takes_tensorboards) {
  return {{{"--logdir", true},
           {"--logdir_spec", true},
           {"--port", true},
           {"--reuse_port", true},
           {"--reload_interval", true},
           {"--bind_all", false},
           {"--help", false},
           {"--output", true},
           {"-o", true}},
          takes_tensorboards};
}

// One word a line.
void FuzzFlags(std::string_view input) {
  // It would read whatever file of this machine the input names.
  if (input.find("flagfile") != std::string_view::npos) return;
  static const test::TemporaryFolder kFolder;
  kFolder.Write("flags", std::string(input));
  (void)cli::SpellOut({"--flagfile", kFolder.Path("flags")}, SomeDeclaredFlags(true));

  std::vector<std::string> words;
  while (!input.empty()) words.emplace_back(TakePart(input, "\n"));
  for (const bool takes_tensorboards : {false, true}) {
    const Result<cli::SpeltOut> spelt = cli::SpellOut(words, SomeDeclaredFlags(takes_tensorboards));
    Require(spelt || !spelt.error().empty(), "a refusal says why");
  }
}

void FuzzFlagValue(std::string_view text) {
  cli::SplitLogdirSpec(text);
  cli::ParseSampleCounts(std::string(text));
  if (const std::optional<uint64_t> size = ParseMemorySize(text)) Touch(FormatMemorySize(*size));
  if (const Result<std::string> prefix = ParsePathPrefix(text))
    Require(ParsePathPrefix(EncodePath(*prefix)) == prefix, "a prefix is the same once a URL has spelt it");
}

void FuzzPromptLine(std::string_view line) {
  namespace prompt = cli::prompt;
  static constexpr std::array kOptions = {prompt::Option{"-n", "--node_name_filter", "REGEX", ""},
                                          prompt::Option{"-t", "--times", "COUNT", ""},
                                          prompt::Option{"--ops", "", "", ""}};
  const std::vector<prompt::Word> words = prompt::SplitWords(line);
  size_t end = 0;
  for (const prompt::Word& word : words) {
    Require(end <= word.begin && word.begin < word.end && word.end <= line.size(),
            "words lie in their line, in order");
    end = word.end;
  }
  try {
    const prompt::Arguments arguments(words, kOptions);
    Require(arguments.Integer("-t", 1, 1) >= 1, "a number is within its range");
    if (arguments.operands().empty()) return;
    const live::Condition condition = prompt::ReadCondition(arguments.operands());
    if (live::CheckCondition(condition)) Touch(prompt::Spell(condition));
  } catch (const prompt::CommandError& error) {
    Touch(error.what());
  }
}

constexpr std::array kCommandLineReaders = {FuzzFlags, FuzzFlagValue, FuzzPromptLine};

void FuzzCommandLine(std::string_view input) {
  const auto read = kCommandLineReaders[TakeChoice(input, kCommandLineReaders.size())];
  read(input);
}

Seeds CommandLineSeeds() {
  return {WithChoice(0, "--logdir\nlogs\n-port=0\n--bind_all\nFalse\n--reuse\ntrue\n-oout\n--\n-x"),
          WithChoice(0, "\xEF\xBB\xBF# a\r\n\u2013load_fast=true\n--nologtostderr\n--max_reload_threads\n2"),
          WithChoice(0, "--undefok=a,b\n--noa\n--reload_interval=\n--helpshort\n--lgodir x"),
          WithChoice(1, "old:logs/a,/logs/b:c,,s3://bucket/d"),
          WithChoice(1, "scalars=5000, images=0"),
          WithChoice(1, "1.5GiB"),
          WithChoice(1, "/user/a%40b/proxy/6006//"),
          WithChoice(2, R"(max "dense \w+" above 1e3 < -2 --ops)"),
          WithChoice(2, R"(nan x:0[1, 2:\]] --node-name_filter='a' -t 3 'open)")};
}

FUZZ_TARGET(command_lines, FuzzCommandLine, CommandLineSeeds);

}  // namespace
}  // namespace tensorglass::fuzz
