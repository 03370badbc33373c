#include <fmt/core.h>

#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

/// `form` so many times, with `{0}` counting from 1 and `{1}` one behind.
std::string repeated(int count, std::string_view form) {
  std::string text;
  for (int number = 1; number <= count; ++number) {
    text += fmt::format(fmt::runtime(form), number, number - 1);
  }
  return text;
}

/// Runs the real `sb` under a cap on memory and on CPU time.
class Limits : public testing::Test {
 protected:
  Finished dry_run(const std::string& options, const std::string& text) {
    box_.write("input", text);
    return box_.run(
        fmt::format("ulimit -t 30; ulimit -v {}; exec sb run --dry-run {}", SB_MEMORY_CAP_KIB, options));
  }

  std::string config_error(const std::string& text) { return dry_run("-c input", text).err; }
  std::string inventory_error(const std::string& text) { return dry_run("-f input", text).err; }

  Sandbox box_;
};

TEST_F(Limits, OfYaml) {
  EXPECT_THAT(dry_run("-c /dev/zero", "").err, HasSubstr("limit of 4 MiB"));
  EXPECT_THAT(config_error(std::string(100, '[')), HasSubstr("nested deeper than the limit of 64"));
  EXPECT_THAT(config_error(std::string(4'000'000, '[')), HasSubstr("over 500000 values"));
  EXPECT_THAT(config_error("a0: &a0 x\n" + repeated(40, "a{0}: &a{0} [*a{1}, *a{1}]\n")),
              HasSubstr("over 500000 values"));
  EXPECT_THAT(inventory_error("all: " + std::string(15'000'000, '[')), HasSubstr("YAML's limit of 4 MiB"));
}

TEST_F(Limits, OfReferencesAndOverrides) {
  for (const std::string& text :
       {"a0: x\n" + repeated(40, "a{0}: ${{a{1}}}${{a{1}}}\n"),
        "a: " + std::string(2'000'000, 'x') + '\n' + repeated(50'000, "b{0}: ${{a}}\n"),
        repeated(100'000, "k{0}: ${{z}}\n") + "z: 1"}) {
    EXPECT_THAT(config_error(text), HasSubstr("references expanded, the file has over 500000 values"));
  }
  EXPECT_THAT(dry_run("-c input -C '*=" + std::string(100'000, 'x') + "'", repeated(50'000, "k{0}: 1\n")).err,
              HasSubstr("with this override expanded"));
}

TEST_F(Limits, OfPlans) {
  const std::string entries =
      "superbench:\n  benchmarks:\n" + repeated(1000, "    cpu-stream:{0}: {{enable: true}}\n");
  const std::string entry = "superbench:\n  benchmarks:\n    cpu-stream:\n      enable: true\n";
  EXPECT_EQ(dry_run("-c input", entries).exit_code, 0);
  EXPECT_THAT(config_error(entries + "    mem-bw: {}\n"), HasSubstr("limit of 1000 entries"));
  EXPECT_THAT(config_error(entries + "  env:\n" + repeated(20'000, "    A{0}: b\n")),
              HasSubstr("limit of 32 MiB"));
  EXPECT_THAT(config_error(entry + "      modes:\n" + repeated(10'001, "      - name: local\n")),
              HasSubstr("limit of 10000 steps"));
  EXPECT_THAT(config_error(entry + "      parameters:\n        cores: " + repeated(10'001, "1 ")),
              HasSubstr("limit of 10000 values"));
  EXPECT_THAT(config_error(entry + "  env:\n    A0: x\n" + repeated(40, "    A{0}: $A{1}$A{1}\n")),
              HasSubstr("limit of 256 KiB"));
  EXPECT_THAT(config_error(entry + "  var:\n" + repeated(100'000, "    key_{0}: value{0}\n")),
              HasSubstr("limit of 1000 secrets"));
  EXPECT_EQ(dry_run("-c input", entry + "  var: " + repeated(900'000, "key=")).exit_code, 0);
}

TEST_F(Limits, OfInventories) {
  EXPECT_THAT(dry_run("-f /dev/zero", "").err, HasSubstr("limit of 16 MiB"));
  EXPECT_THAT(inventory_error("a[1:60000]\nb[1:60000]"),
              HasSubstr("input:2: names more than the limit of 100000 hosts"));
  for (const std::string& text :
       {repeated(1000, "n[1:99999]\n"), "n[1:99999] ansible_private_key_file=" + std::string(1'000'000, 'k'),
        '[' + std::string(100'000, 'g') + "]\nn[1:99999]",
        "n[1:99999]\n[all:vars]\nansible_ssh_extra_args=" + repeated(500'000, "a "),
        repeated(10'000, "[p{0}:children]\nc\n[c:children]\ng{0}\n[g{0}]\nh{0}\n")}) {
    EXPECT_THAT(inventory_error(text), HasSubstr("limit of 256 MiB"));
  }
  for (const std::string& text :
       {"n[0-99999]" + repeated(240, "[1]"), "n[1:99999]" + repeated(100'000, " v{0}=1"),
        repeated(100'000, "[rack{0}]\ngpu{0} ansible_host=gpu{0}.example\n") +
            "[all:vars]\nansible_user=me\n"}) {
    EXPECT_EQ(inventory_error(text), "");
  }
}

}  // namespace
}  // namespace sb::test
