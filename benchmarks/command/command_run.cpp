#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "core/json.hpp"
#include "core/text.hpp"
#include "os/channel.hpp"
#include "os/environment.hpp"
#include "os/process.hpp"
#include "worker/context.hpp"

namespace sb {
namespace {

constexpr std::size_t longest_line = 1 << 20;

struct Ending {
  os::ExitStatus status;
  std::string last_line;
};

/// Passes the command's output on to the log, and keeps the last line of its standard output.
Ending run_to_end(const Context& context) {
  Variables environment = context.variables();
  environment.merge(os::environment());
  os::Ends pipe = os::make_pipe();
  os::Process shell({.words = {"/bin/sh", "-c", context.arguments().text("run")},
                     .environment = environment,
                     .descriptors = {{STDOUT_FILENO, pipe.theirs.get()}}});
  pipe.theirs = {};
  os::Channel output(std::move(pipe.ours), longest_line);

  std::string last_line;
  const auto pass_on = [&](const std::vector<std::string>& lines) {
    std::string text;
    for (const std::string& line : lines) {
      text.append(line).push_back('\n');
      last_line = trim(line).empty() ? last_line : trim(line);
    }
    std::fwrite(text.data(), 1, text.size(), stdout);
  };
  while (!shell.poll()) {
    os::wait_for(output, Seconds(output.closed() ? 0.001 : 0.05));
    pass_on(output.receive());
  }
  pass_on(output.receive());
  if (const std::string rest = output.take_unfinished_line(); !rest.empty()) {
    pass_on({rest});
  }
  return {*shell.poll(), last_line};
}

void report_metrics(Context& context, const std::string& line) {
  if (!line.starts_with('{') || !trim(std::string_view(line).substr(1)).starts_with('"')) {
    return;
  }
  const Json object = Json::parse(line, nullptr, false);
  if (!object.is_object() || line.size() > longest_line) {
    context.report_problem(
        {Severity::Fault, "printed garbage: its last line starts as JSON, and is not valid JSON",
         "Read the node's sb-bench.log."},
        return_code::garbled);
    return;
  }
  for (const auto& member : object.items()) {
    if (member.value().is_number() && !member.key().empty() && member.key() != "return_code") {
      context.report_value(member.key(), member.value().get<double>());
    } else {
      context.report_problem(
          {Severity::Note, fmt::format("gave no metric '{}': it is reserved, or no number", member.key())});
    }
  }
}

}  // namespace

void run_command(Context& context) {
  const auto [status, last_line] = run_to_end(context);
  const bool never_started = status.code == 126 || status.code == 127;
  if (never_started) {
    context.report_problem({Severity::Unverified, "could not run: the shell " + describe(status),
                            "Check that the program is on this node and is executable."},
                           status.code);
  } else if (status.code != 0) {
    context.report_problem({Severity::Fault, describe(status), "Read the node's sb-bench.log."}, status.code);
  }
  report_metrics(context, last_line);
}

}  // namespace sb
