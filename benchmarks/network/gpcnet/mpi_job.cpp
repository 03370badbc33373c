#include "benchmarks/network/gpcnet/mpi_job.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "benchmarks/network/gpcnet/tests.hpp"
#include "benchmarks/network/traffic/board.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "os/channel.hpp"
#include "os/environment.hpp"
#include "os/process.hpp"

namespace sb::gpcnet {
namespace {

using network::Notices;

/// mpirun knows each rank as a host of this name, with the rank behind it.
constexpr std::string_view seat_prefix = "sb-seat-";
constexpr Seconds meeting_interval{5};

/// Open MPI's session files. A daemon clears them when it ends, so ranks on one host must not share them.
class SessionFolder {
 public:
  SessionFolder() : path_((std::filesystem::temp_directory_path() / "sb-mpi-XXXXXX").string()) {
    os::checked(mkdtemp(path_.data()) != nullptr ? 0 : -1, "cannot make " + path_);
  }
  SessionFolder(const SessionFolder&) = delete;
  SessionFolder& operator=(const SessionFolder&) = delete;
  ~SessionFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

Variables job_environment(const SessionFolder& folder) {
  Variables variables = os::environment();
  // The job is its own, and no step of a scheduler's.
  std::erase_if(variables, [](const auto& entry) {
    return entry.first.starts_with("SLURM_") || entry.first.starts_with("PBS_") ||
           entry.first.starts_with("LSB_") || entry.first.starts_with("OMPI_COMM_WORLD_");
  });
  variables["TMPDIR"] = folder.path();
  variables.emplace("HOME", folder.path());
  return variables;
}

os::Command mpirun_command(const std::vector<std::string>& program, int ranks, Variables environment) {
  std::vector<std::string> seats(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    seats[rank] = fmt::format("{}{}", seat_prefix, rank);
  }
  os::Command command{
      .words = {"mpirun", "--allow-run-as-root", "--bind-to", "none", "--leave-session-attached", "--wdir",
                "/", "--host", join(seats, ","), "-n", std::to_string(ranks)},
      .environment = std::move(environment)};
  command.words.insert(command.words.end(), program.begin(), program.end());
  for (const auto& [name, value] : Variables{{"plm", "rsh"},
                                             {"plm_rsh_agent", "echo"},
                                             {"plm_rsh_no_tree_spawn", "1"},
                                             {"routed", "direct"},
                                             {"rmaps", "seq"},
                                             {"if_base_do_not_resolve", "1"}}) {
    command.environment["OMPI_MCA_" + name] = value;
  }
  // Debian's settings leave no way to do puts and gets over TCP.
  const auto transport = command.environment.find("OMPI_MCA_pml");
  const bool over_ucx = transport != command.environment.end() && transport->second == "ucx";
  command.environment.emplace("OMPI_MCA_osc", over_ucx ? "ucx,pt2pt" : "^ucx");
  return command;
}

/// The first rank's mpirun.
class Launcher {
 public:
  Launcher(os::Command command, os::Ends pipe, Seconds patience)
      : output_(std::move(pipe.ours), 1 << 20),
        patience_(patience),
        process_({std::move(command.words),
                  std::move(command.environment),
                  {{STDOUT_FILENO, pipe.theirs.get()}, {STDERR_FILENO, pipe.theirs.get()}}}) {}

  /// By rank, the command line of its daemon.
  Notices daemons;
  JobOutput job;
  bool over = false;

  /// Reads until the job is over, `enough` holds, or it is time for the ranks to meet.
  void follow(const std::function<bool()>& enough) {
    for (const Instant due = Clock::now() + meeting_interval; !over && !enough() && Clock::now() < due;) {
      os::wait_for(output_, Seconds(0.01));
      const std::optional<os::ExitStatus> exit = process_.poll();
      for (const std::string& line : output_.receive()) {
        take(line);
      }
      if (exit && exit->code != 0) {
        job.failure = fmt::format("mpirun {}: {}", describe(*exit), complaint_);
      } else if (!exit && Clock::now() - last_heard_ > patience_) {
        job.failure = fmt::format("the MPI job made no progress for {} s", patience_.count());
      }
      over = exit || !job.failure.empty();
    }
  }

 private:
  void take(const std::string& line) {
    constexpr std::size_t longest_complaint = 200;
    if (!line.starts_with("sb-")) {
      fmt::print(stderr, "{}\n", line);
      if (complaint_.size() < longest_complaint && !line.starts_with("---") && !trim(line).empty()) {
        complaint_ += fmt::format("{}{}", complaint_.empty() ? "" : " ", printable(trim(line)));
      }
      return;
    }
    last_heard_ = Clock::now();
    if (line.starts_with(seat_prefix)) {
      const std::size_t end = line.find(' ');
      daemons[static_cast<int>(parse_integer(line.substr(seat_prefix.size(), end - seat_prefix.size())))] =
          line.substr(end);
    } else if (!line.starts_with(progress_word)) {
      job.lines.push_back(line);
    }
  }

  os::Channel output_;
  Seconds patience_;
  Instant last_heard_ = Clock::now();
  std::string complaint_;
  os::Process process_;
};

/// The line is meant for a shell, and may begin by setting PATH. No shell sees it here.
std::vector<std::string> daemon_words(const std::string& line) {
  std::vector<std::string> words = split_words(line);
  words.erase(words.begin(), std::ranges::find_if(words, [](const std::string& word) {
                return std::filesystem::path(word).filename() == "orted";
              }));
  if (words.empty()) {
    throw Unavailable("it needs Open MPI 4, and this mpirun starts no orted");
  }
  return words;
}

/// Lets the first rank follow mpirun while the others wait for it. mpirun cannot see that a daemon did not
/// start, so each rank watches its own.
void follow_together(Context& context, Launcher* launcher, os::Process* daemon,
                     const std::function<bool()>& enough) {
  constexpr int more = -1;
  for (bool going_on = true; going_on;) {
    Notices news;
    if (launcher != nullptr) {
      launcher->follow(enough);
      if (!launcher->over && !enough()) {
        news[more] = "";
      }
    }
    if (const auto exit = daemon != nullptr ? daemon->poll() : std::nullopt; exit && exit->code != 0) {
      news[context.position().group_rank] =
          fmt::format("Open MPI's orted on {} {}", context.position().host, describe(*exit));
    }
    news = network::swap_notices(context, news);
    const bool wants_more = news.erase(more) > 0;
    if (wants_more && !news.empty() && launcher != nullptr) {
      launcher->job.failure = news.begin()->second;
    }
    going_on = wants_more && news.empty();
  }
}

}  // namespace

JobOutput run_mpi_job(Context& context, const std::vector<std::string>& program, Seconds patience) {
  const Position& at = context.position();
  const SessionFolder folder;
  std::unique_ptr<Launcher> launcher;
  if (at.group_rank == 0) {
    launcher = std::make_unique<Launcher>(mpirun_command(program, at.group_size, job_environment(folder)),
                                          os::make_pipe(), patience);
  }
  follow_together(context, launcher.get(), nullptr,
                  [&] { return std::ssize(launcher->daemons) == at.group_size; });

  const Notices daemons = network::swap_notices(context, launcher ? launcher->daemons : Notices{});
  const SessionFolder daemon_folder;
  std::optional<os::Process> daemon;
  if (std::ssize(daemons) == at.group_size) {
    daemon.emplace(os::Command{daemon_words(daemons.at(at.group_rank)), job_environment(daemon_folder)});
  }
  follow_together(context, launcher.get(), daemon ? &*daemon : nullptr, [] { return false; });

  // The first line is the failure.
  const std::string summary =
      context.gather(launcher ? launcher->job.failure + '\n' + join(launcher->job.lines, "\n") : "").at(0);
  const std::vector<std::string> lines = split(summary, '\n');
  return {.lines = {lines.begin() + 1, lines.end()}, .failure = lines.front()};
}

}  // namespace sb::gpcnet
