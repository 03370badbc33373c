#include "tests/fuzz/parsers.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>

#include "bench/axes.hpp"
#include "benchmarks/catalogue.hpp"
#include "benchmarks/network/traffic/pairs.hpp"
#include "config/config.hpp"
#include "config/hosts.hpp"
#include "core/codec.hpp"
#include "core/frames.hpp"
#include "core/records.hpp"
#include "core/session.hpp"
#include "core/text.hpp"
#include "diagnose/diagnosis.hpp"
#include "diagnose/input/load.hpp"
#include "os/files.hpp"
#include "run/fabric.hpp"
#include "run/journal.hpp"
#include "run/resume.hpp"

namespace sb::test {
namespace {

void require(bool holds, const char* promise) {
  if (!holds) {
    throw std::logic_error(promise);
  }
}

/// Where a refusal would be a fault.
template <class Action>
auto without_refusal(Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw std::logic_error(error.what());
  }
}

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content)
      : file_(os::checked(memfd_create("input", MFD_CLOEXEC), "cannot make a file in memory")) {
    os::write_all(file_, content, path());
  }

  std::string path() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

 private:
  os::FileDescriptor file_;
};

std::string text_of(const Plan& plan) {
  return encode(RunRecord{.plan = plan});
}

void config(const std::string& input) {
  const Config first = read_config(yaml::parse(input, "config"));
  // yaml-cpp writes other bytes as U+FFFD, and a `${` may be the product of a reference.
  const bool is_plain =
      std::ranges::all_of(input, [](char letter) { return letter == '\n' || letter >= ' '; });
  if (is_plain && first.secrets.count() == 0 && first.resolved_text.find("${") == std::string::npos &&
      first.warnings.empty() && input.find('\\') == std::string::npos) {
    const Config again =
        without_refusal([&] { return read_config(yaml::parse(first.resolved_text, "resolved")); });
    require(text_of(again.plan) == text_of(first.plan), "sb.config.yaml gives the same plan");
  }
}

/// One a line.
void overrides(const std::string& input) {
  static const yaml::Node root = yaml::parse(R"(superbench:
    var: {ranks: 8, mode: &mode {name: local, proc_num: '${superbench.var.ranks}', prefix: 'A={proc_rank}'}}
    benchmarks:
      mem-bw: {enable: true, modes: [*mode, *mode]}
      nccl-bw:a: {enable: true, parameters: {ngpus: 8}})",
                                             "config");
  read_config(root, split(trim(input), '\n'));
}

void check_hosts(const std::vector<Host>& hosts) {
  std::set<std::string> names;
  for (const Host& host : hosts) {
    without_refusal([&] { check_host_name(host.name); });
    require(names.insert(host.name).second, "each host comes once");
    require(!host.login.address.starts_with('-') && !host.login.user.starts_with('-'),
            "no login is an option");
  }
  require(!hosts.empty() && hosts.size() <= host_limit, "the count of hosts is within its limits");
}

void inventory(const std::string& input) {
  check_hosts(read_host_file(MemoryFile(input).path()).hosts);
}

void host_list(const std::string& input) {
  check_hosts(parse_host_list(input));
}

void shell_words(const std::string& input) {
  require(without_refusal([&] { return split_words(shell_quoted(input)); }) == std::vector{input},
          "a quoted word comes back whole");
  Secrets secrets;
  secrets.note_assignments(input);
  require(secrets.masked(input).size() <= input.size(), "masks are shorter than secrets");
  const Variables inherited = {{"A", "3"}, {"B", " x y "}, {"CUDA_VISIBLE_DEVICES", "2,3"}};
  const Step step{.prefix = input, .env = {{"SAME", input}}};
  resolve_launch({.step = step, .position = {.local_rank = 1, .local_size = 2}}, inherited);
  split_words(input);
}

/// A benchmark's name, then an axis a line. This reaches every descriptor's own checks too.
void axes(const std::string& input) {
  const std::vector<std::string> lines = split(trim(input), '\n');
  const Descriptor& benchmark = benchmark_named(lines.front());
  std::vector<Axis> parsed;
  std::transform(lines.begin() + 1, lines.end(), std::back_inserter(parsed),
                 [&](const std::string& line) { return parse_axis(benchmark, line); });
  const std::size_t count = points_of(benchmark, parsed).size();
  require(count > 0 && count <= most_points, "the count of points is within its limits");
}

/// Lines as they come from mpirun.
void messages(const std::string& input) {
  Session session(1);
  session.packet("{}");
  for (const std::string& line : split(input, '\n')) {
    const auto frame = parse_frame(line);
    if (const auto text = frame ? session.accept(frame->message).message : std::nullopt) {
      const std::string encoded = encode(decode<Message>(*text));
      require(encode(without_refusal([&] { return decode<Message>(encoded); })) == encoded,
              "a message survives its journey");
    }
  }
}

void journal(const std::string& input) {
  Plan plan{.hosts = {"a", "b"}};
  for (const Grouping grouping : {Grouping::None, Grouping::WithinHost, Grouping::AcrossHosts}) {
    plan.steps.push_back(
        {.entry = "nccl-bw", .name = "nccl-bw", .benchmark = "nccl-bw", .grouping = grouping});
  }
  std::vector<NodeRecord> nodes(plan.hosts.size());
  for (const Envelope& envelope : finished_work(plan, read_journal(MemoryFile(input).path(), plan))) {
    add_to_record(nodes.at(envelope.host), envelope.message);
  }
}

template <class Value>
void try_criterion(const Criterion& criterion, const Value& value) {
  try {
    criterion.is_met(value);
  } catch (const CriterionError&) {  // NOLINT(bugprone-empty-catch): it is an answer, as true and false are.
  }
}

void criteria(const std::string& input) {
  const auto map_of = [](std::vector<std::string_view> keys, std::vector<Criterion::Value> values) {
    return Criterion::Value(std::make_shared<const Criterion::Collection>(
        Criterion::Collection{.is_map = true, .keys = std::move(keys), .values = std::move(values)}));
  };
  const Criterion criterion(input);
  for (const double value : {0.0, -0.07, 1e308}) {
    try_criterion(criterion, value);
  }
  try_criterion(criterion, map_of({"a", "b", "c"}, {2.0, map_of({"x", "y"}, {1.0, 0.0}), map_of({}, {})}));
}

void fabric(const std::string& input) {
  const std::vector<std::string> hosts = {"a", "b"};
  topo_aware(read_ibnetdiscover(MemoryFile(input).path()),
             {{"00000000000000a0", "a"}, {"00000000000000a1", "b"}}, hosts, 0, 6);
}

void pairs(const std::string& input) {
  constexpr int hosts = 4;
  const auto rounds = network::parse_rounds(input, "config", hosts);
  require(without_refusal([&] {
            return network::parse_rounds(network::format_rounds(rounds), "config", hosts);
          }) == rounds,
          "rounds read back as they were written");
}

Fleet fleet_of(std::string_view results) {
  const MemoryFile file(results);
  return load_fleet(std::vector{file.path()});
}

void results(const std::string& input) {
  diagnose(fleet_of(input), {});
}

void rules(const std::string& input) {
  static const Fleet fleet =
      fleet_of(R"({"node": "a", "mem-bw/h2d_bw:0": 20, "mem-bw/h2d_bw:1": 0, "mem-bw/return_code": 0}
                                         {"node": "b", "mem-bw/h2d_bw:0": 25, "mem-bw/return_code": 3})");
  diagnose(fleet, {.rules = load_rules(MemoryFile(input).path())});
}

}  // namespace

std::span<const Parser> parsers() {
  static constexpr auto all = std::to_array<Parser>({
      {"axes", axes},
      {"config", config},
      {"criteria", criteria},
      {"fabric", fabric},
      {"host_list", host_list},
      {"inventory", inventory},
      {"journal", journal},
      {"messages", messages},
      {"overrides", overrides},
      {"pairs", pairs},
      {"results", results},
      {"rules", rules},
      {"shell_words", shell_words},
  });
  return all;
}

bool accepts(const Parser& parser, const std::string& input) {
  try {
    parser.read(input);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace sb::test
