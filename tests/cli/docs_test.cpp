// Does what the manual says: its commands, configs, rules and links.

#include <fmt/core.h>

#include <filesystem>

#include "core/regex.hpp"
#include "core/text.hpp"
#include "os/files.hpp"
#include "tests/cli/local_run.hpp"

namespace sb::test {
namespace {

namespace fs = std::filesystem;

struct Page {
  fs::path path;
  std::string prose;
  /// Each with the word after its fence.
  std::vector<std::pair<std::string, std::string>> blocks;
};

Page read_page(const fs::path& path) {
  Page page{path};
  bool in_block = false;
  for (const std::string& line : os::read_lines(path, 1 << 20)) {
    if (line.starts_with("```")) {
      if (!std::exchange(in_block, !in_block)) {
        page.blocks.emplace_back(line.substr(3), "");
      }
    } else {
      (in_block ? page.blocks.back().second : page.prose) += line + (in_block ? '\n' : ' ');
    }
  }
  return page;
}

std::vector<Page> manual() {
  std::vector<Page> pages = {read_page(SB_SOURCE_DIR "/README.md")};
  for (const fs::path& path : fs::directory_iterator(SB_SOURCE_DIR "/docs")) {
    if (path.extension() == ".md") {
      pages.push_back(read_page(path));
    }
  }
  return pages;
}

/// What the pattern's first group catches, at each place where it matches.
std::vector<std::string> all_of(const char* pattern, std::string_view text) {
  const Regex regex(pattern);
  std::vector<std::string> caught;
  while (const auto match = regex.search(text)) {
    caught.emplace_back(match->at(1));
    text.remove_prefix(match->front().data() + match->front().size() - text.data());
  }
  return caught;
}

/// Without what a pipe hands their output to, and without comments.
std::vector<std::string> commands_in_blocks(const Page& page) {
  std::vector<std::string> commands;
  for (const auto& [language, text] : page.blocks) {
    for (const std::string& line : all_of(R"((?m)^(?:\$ )?(sb [a-z](?:\\\n|(?! [|#]).)*))", text)) {
      commands.push_back(line);
    }
  }
  return commands;
}

/// A page may show an entry without what is around it, or a setting without any entry.
std::string whole_config(const std::string& text) {
  const std::string entries = "  benchmarks:\n    ";
  if (!text.starts_with("superbench:")) {
    return "superbench:\n" + entries + join(split(text, '\n'), "\n    ");
  }
  return text.find("\n  benchmarks:") != std::string::npos ? text
                                                           : text + entries + "cpu-stream: {enable: true}\n";
}

constexpr const char* rules = R"(superbench:
  rules:
    failed: {function: failure_check, criteria: 'lambda x: x != 0', categories: Failed, metrics: cpu-stream/return_code}
)";

class Manual : public LocalRun {
 protected:
  void SetUp() override {
    box_.write("config.yaml",
               "superbench:\n  benchmarks:\n    cpu-stream: {enable: true, parameters: {array_size: 1M, "
               "duration: 0.05}}\n");
    ASSERT_EQ(box_.run("sb run -c config.yaml --output-dir a-run").exit_code, 0);
  }

  /// Makes what the command's words suppose that the reader has, unless an earlier command has made it.
  void provide_for(const std::vector<std::string>& words) {
    for (std::size_t i = 1; i < words.size(); ++i) {
      const std::string& word = words[i];
      if (word.starts_with("examples/")) {
        box_.run("ln -sfn " + shell_quoted(SB_SOURCE_DIR "/examples") + " .");
      } else if (word.starts_with('-') || box_.exists(word.substr(0, 200))) {
        continue;
      } else if (word.starts_with("outputs/")) {
        box_.run("mkdir -p outputs && cp -r a-run " + shell_quoted(word));
      } else if (const std::string& option = words[i - 1]; option == "-f") {
        box_.write(word, "here ansible_connection=local\n");
      } else if (option == "-c") {
        box_.write(word,
                   "superbench:\n  benchmarks:\n    nccl-bw: {enable: true, modes: [{name: local, proc_num: "
                   "8}], parameters: {ngpus: 8}}\n");
      } else if (option == "-r") {
        box_.write(word, rules);
      } else if (option == "-b") {
        box_.write(word, R"({"cpu-stream/triad_throughput": 1})");
      }
    }
  }

  /// Any verdict will do, and so will a missing GPU, but no complaint about the command or its files.
  void expect_accepted(const std::string& line, const Page& page) {
    const Finished finished = box_.run("CUDA_VISIBLE_DEVICES= " + line);
    const bool has_verdict = Regex("(?m)^(Verdict|could not tell):").matches(finished.out);
    EXPECT_TRUE(
        finished.exit_code == 0 || finished.exit_code == 1 ||
        (finished.exit_code == 2 && (has_verdict || Regex("no GPU").matches(finished.out + finished.err))))
        << page.path << ": " << line << '\n'
        << finished;
  }
};

TEST_F(Manual, EveryCommandAndOptionThatItNamesExists) {
  int checked = 0;
  for (const Page& page : manual()) {
    std::vector<std::string> commands = commands_in_blocks(page);
    std::ranges::copy(all_of("`(sb [a-z][^`]*)`", page.prose), std::back_inserter(commands));
    for (const std::string& command : commands) {
      const std::string name = all_of("^(sb (?:(?:result|node|benchmark) )?[a-z-]+)", command).front();
      const Finished help = box_.run(name + " --help");
      EXPECT_THAT(help.out, HasSubstr("Usage: " + name + ' ')) << page.path << ": " << command;
      for (const std::string& option : all_of(R"( (--[a-z-]+|-[a-zA-Z]\b))", command)) {
        EXPECT_TRUE(Regex("[ ,]" + option + R"([ ,\n])").matches(help.out))
            << page.path << ": " << command << ": " << option;
      }
      ++checked;
    }
  }
  EXPECT_GT(checked, 50);
}

TEST_F(Manual, ItsCommandsRun) {
  int ran = 0;
  for (const Page& page : manual()) {
    for (const std::string& command : commands_in_blocks(page)) {
      // tests/cluster runs what takes other hosts or a container. The long suites are only planned.
      const bool needs_more =
          Regex(" (-l|--host-list|-i|--docker-image|--level (standard|burn-in)) ").matches(command + ' ');
      if (needs_more && !command.starts_with("sb run")) {
        continue;
      }
      provide_for(split_words(command));
      expect_accepted(
          command + (needs_more || command.find("examples/") != std::string::npos ? " --dry-run" : ""), page);
      ++ran;
    }
  }
  EXPECT_GT(ran, 10);
}

TEST_F(Manual, ItsConfigsAndRulesAreAccepted) {
  int checked = 0;
  for (const Page& page : manual()) {
    for (const auto& [language, text] : page.blocks) {
      if (language != "yaml") {
        continue;
      }
      const bool is_rules = text.find("\n  rules:") != std::string::npos;
      box_.write("block.yaml", is_rules ? text : whole_config(text));
      expect_accepted(is_rules ? "sb diagnose a-run -r block.yaml" : "sb run -c block.yaml -l a,b --dry-run",
                      page);
      ++checked;
    }
  }
  EXPECT_GT(checked, 5);
}

TEST(Links, LeadToFilesAndHeadings) {
  int checked = 0;
  for (const Page& page : manual()) {
    for (const std::string& link : all_of(R"(\]\((?!https?:)([^)]+)\))", page.prose)) {
      const std::vector<std::string> parts = split(link, '#');
      const fs::path target = parts[0].empty() ? page.path : page.path.parent_path() / parts[0];
      ASSERT_TRUE(fs::exists(target)) << page.path << ": " << link;
      if (parts.size() > 1) {
        const Regex heading(fmt::format(R"((?mi)^#+ \W*{}\W*$)", join(split(parts[1], '-'), R"(\W+)")));
        EXPECT_TRUE(heading.matches(os::read_file(target, 1 << 20))) << page.path << ": " << link;
      }
      ++checked;
    }
  }
  EXPECT_GT(checked, 20);
}

}  // namespace
}  // namespace sb::test
