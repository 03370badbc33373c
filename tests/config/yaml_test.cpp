#include "config/yaml.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

std::string edited(const std::string& text, const std::vector<std::string>& overrides = {}) {
  yaml::Node root = yaml::parse(text, "f.yaml");
  for (const std::string& assignment : overrides) {
    yaml::apply_override(root, assignment);
  }
  yaml::resolve_references(root);
  return yaml::to_text(root);
}

std::string error_in(const std::string& text) {
  return input_error_of([&] { edited(text); });
}

TEST(Yaml, OwnKeysWinOverMergedAndEarlierMergesOverLater) {
  const yaml::Node root =
      yaml::parse("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}", "f.yaml");
  EXPECT_EQ(yaml::to_text(root.at("c")), "x: 3\ny: 1\nz: 2\n");
}

TEST(Yaml, FilesAsPeopleSaveThemReadTheSame) {
  const std::string clean = edited("a:\n  b: [1, 2]\n");
  EXPECT_EQ(edited("\xEF\xBB\xBF"
                   "a:\r\n\r\n  b: [1, 2]  \r\n"),
            clean);
  EXPECT_EQ(edited("---\na:\n  b:\n  - 1\n  - 2\n---\n"), clean);
}

TEST(Yaml, MistakesNameTheirLine) {
  EXPECT_EQ(error_in("a: &default_timeout 1\nb: *default_timout\n"),
            "f.yaml:2: unknown alias 'default_timout'; the nearest is 'default_timeout'");
  EXPECT_EQ(error_in("a: 1\nb: 2\na: 3"), "f.yaml:3: a: this key is already set on line 1");
  EXPECT_THAT(error_in("a:\n\tb: 1\n"), AllOf(HasSubstr("f.yaml:2:"), HasSubstr("tab")));
  EXPECT_THAT(error_in("a:\n  b:\u00a0true\n"), AllOf(HasSubstr("f.yaml:2:"), HasSubstr("no-break space")));
  EXPECT_THAT(error_in("a: 1\n# a\rb: 1\r\n"), HasSubstr("f.yaml:2: a line ends in CR alone"));
  EXPECT_THAT(error_in(std::string("a: 1\n\0\0", 7)),
              HasSubstr("f.yaml:2: this line is UTF-16, or has a control"));
  EXPECT_THAT(error_in(R"(a: "true\0; false")"), HasSubstr("NUL"));
  EXPECT_EQ(yaml::parse("a: x\u00a0y # z\u00a0\n", "f.yaml").at("a").text(), "x\u00a0y");
  EXPECT_THAT(error_in("a: 1\n---\nb: 2\n"), HasSubstr("f.yaml:3: a second YAML document"));
  EXPECT_THAT(error_in("a: &a [*a]"), HasSubstr("inside the value that it names"));
  EXPECT_EQ(error_in(","), "f.yaml:1: not valid YAML: a stray character");
  EXPECT_THAT(error_in("```yaml\na: 1\n```\n"), HasSubstr("f.yaml:1: this is the fence of a Markdown block"));
}

TEST(Yaml, AnOpenQuoteSwallowsNothingUnnoticed) {
  for (const char* text :
       {"a: 1\nb: 'x\nc: 2\n", "a: 1\nb: \"x\nc: 2", "a: 1\nb: [\"x, y]\nc: 2\n", "a: 1\n'b: 2\n"}) {
    EXPECT_EQ(error_in(text), "f.yaml:2: the quote that opens here is never closed") << text;
  }
}

TEST(Yaml, OverridesMergeMapsAndReplaceLists) {
  EXPECT_EQ(edited("a: {x: 1, l: [1, 2]}", {"a={y: 2, l: [3]}", "n:1.m=4"}),
            edited("a: {x: 1, l: [3], y: 2}\nn:1: {m: 4}"));
  EXPECT_EQ(edited("l: [{n: 8}, {m: 8}, {n: 4}]", {"l.*.n=1", "l[1].m=2"}),
            edited("l: [{n: 1}, {m: 2}, {n: 1}]"));
  EXPECT_THAT(input_error_of([] { edited("a: 1", {"a"}); }), HasSubstr("key.subkey=value"));
}

TEST(Yaml, ReferencesResolveAndShellVariablesStay) {
  EXPECT_EQ(edited("v: {n: 8}\na: ${v.n}\nb: x${v.n} ${HOME}"), edited("v: {n: 8}\na: 8\nb: x8 ${HOME}"));
  EXPECT_THAT(error_in("v: {n: 8}\na: ${v.m}"), HasSubstr("f.yaml:2: a: ${v.m} names nothing"));
  EXPECT_THAT(error_in("v: {n: 8}\na: ${w.n}"), HasSubstr("there is no 'w' at the top"));
  EXPECT_THAT(error_in("a: ${oc.env:HOME}"), HasSubstr("${oc.env:HOME} is not evaluated"));
  EXPECT_THAT(error_in("a: ${b}\nb: ${a}"), HasSubstr("circle"));
  EXPECT_THAT(edited(R"(a: \${w.n} ${f%.txt})"), HasSubstr(R"(\${w.n} ${f%.txt})"));
}

}  // namespace
}  // namespace sb::test
