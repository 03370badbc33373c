#include "run/deploy.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <list>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "os/channel.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/install_tree.hpp"
#include "os/process.hpp"
#include "os/signals.hpp"
#include "run/remote_shell.hpp"

namespace sb {
namespace {

constexpr std::size_t most_at_once = 32;
constexpr std::string_view done_mark = "@sb-deployed";

/// Hosts that share a home folder may run it at the same time, so each copy is named by its content, and is
/// put to use by a link. It is one line, since a login shell of the csh kind takes no more within quotes.
constexpr const char* installer =
    R"(set -e; name=sb-$2; copy=$name+$3; case $1 in /*) ;; *) cd ;; esac; mkdir -p -- "$1"; cd -- "$1"; )"
    R"(draft=$(mktemp -d .draft.XXXXXX); trap 'rm -rf "$draft"' EXIT; tar -xf - -C "$draft" --no-same-owner; )"
    R"(chmod 755 "$draft"; "$draft/bin/sb" version >/dev/null; "$draft/libexec/sb/sb-agent" "$2" probe >/dev/null; )"
    R"(mv -T "$draft" "$copy" 2>/dev/null || test -d "$copy"; ln -sfnT "$copy" "$name"; )"
    R"(for old in "$name"+*; do test "$old" = "$copy" || rm -rf "$old" || true; done; echo "$4")";

/// The tree as a tar file in memory.
class Archive {
 public:
  Archive() {
    const std::filesystem::path root = os::install_root();
    os::Command tar{
        .words = {"tar", "-chf", "-", "--sort=name", "-C", root, "bin/sb", "libexec/sb", "share/sb"},
        .environment = os::environment_with_path(),
        .descriptors = {{STDOUT_FILENO, file_.get()}}};
    if (std::filesystem::exists(root / "lib/sb")) {
      tar.words.emplace_back("lib/sb");
    }
    constexpr Seconds time_limit{600};
    if (const auto status = os::Process(tar).wait(time_limit); !status || status->code != 0) {
      throw Unavailable(fmt::format("tar could not pack {}", root.string()));
    }
  }

  std::string digest() const {
    return fmt::format("{:016x}", std::hash<std::string>()(os::read_file(path(), std::string::npos)));
  }
  /// Each reader has a position of its own.
  os::FileDescriptor open_anew() const {
    return os::FileDescriptor(
        os::checked(open(path().c_str(), O_RDONLY | O_CLOEXEC), "cannot read the archive"));
  }

 private:
  std::string path() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

  os::FileDescriptor file_{os::checked(memfd_create("sb.tar", MFD_CLOEXEC), "cannot make the archive")};
};

class Copy {
 public:
  Copy(std::size_t host, std::vector<std::string> words, os::FileDescriptor archive, os::Ends output)
      : host_(host),
        archive_(std::move(archive)),
        output_(std::move(output.ours)),
        process_({.words = std::move(words),
                  .environment = os::environment_with_path(),
                  .descriptors = {{STDIN_FILENO, archive_.get()},
                                  {STDOUT_FILENO, output.theirs.get()},
                                  {STDERR_FILENO, output.theirs.get()}}}) {}

  std::size_t host() const { return host_; }
  const std::optional<std::string>& trouble() const { return trouble_; }

  /// True when it is over. A big copy may take any time, as long as it moves.
  bool advance(Seconds timeout) {
    const auto status = process_.poll();
    for (const std::string& line : output_.receive()) {
      done_ = done_ || line.ends_with(done_mark);
      last_line_ = trim(line).empty() ? last_line_ : trim(line);
    }
    if (const off_t sent = lseek(archive_.get(), 0, SEEK_CUR); std::exchange(sent_, sent) != sent) {
      last_moved_ = Clock::now();
    }
    if (!status && Clock::now() - last_moved_ > timeout) {
      trouble_ = fmt::format("it did not answer for {} s", timeout.count());
      process_.stop();
    } else if (status && !done_ && !trouble_) {
      trouble_ = last_line_.empty() ? "the copy " + describe(*status) : last_line_;
    }
    return status || process_.stuck();
  }

 private:
  std::size_t host_;
  os::FileDescriptor archive_;
  os::Channel output_;
  os::Process process_;
  off_t sent_ = 0;
  Instant last_moved_ = Clock::now();
  bool done_ = false;
  std::string last_line_;
  std::optional<std::string> trouble_;
};

}  // namespace

std::vector<std::optional<std::string>> deploy(std::span<const Host> hosts, const ClusterSettings& settings) {
  const Archive archive;
  const std::string line = shell_line({"/bin/sh", "-c", installer, "sb", settings.install_dir,
                                       std::string(version()), archive.digest(), std::string(done_mark)});
  std::vector<std::optional<std::string>> troubles(hosts.size(), "it was interrupted");
  std::list<Copy> copies;
  for (std::size_t next = 0; (next < hosts.size() || !copies.empty()) && os::stop_signal() == 0;) {
    for (; next < hosts.size() && copies.size() < most_at_once; ++next) {
      // This machine runs the tree where it is.
      if (hosts[next].connection == Connection::Local) {
        troubles[next].reset();
        continue;
      }
      std::vector<std::string> words = remote_shell(hosts[next], os::environment());
      words.push_back(line);
      copies.emplace_back(next, std::move(words), archive.open_anew(), os::make_pipe());
    }
    os::wait_for_any({}, Seconds(0.01));
    copies.remove_if([&](Copy& copy) {
      const bool over = copy.advance(settings.host_timeout);
      if (over) {
        troubles[copy.host()] = copy.trouble();
      }
      return over;
    });
  }
  return troubles;
}

}  // namespace sb
