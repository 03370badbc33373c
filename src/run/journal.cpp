#include "run/journal.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "core/codec.hpp"
#include "core/error.hpp"
#include "os/files.hpp"

namespace sb {
namespace {

bool fits(const Envelope& envelope, const Plan& plan) {
  const auto is_host = [&](int host) { return host >= 0 && host < std::ssize(plan.hosts); };
  const auto is_step = [&](int step) { return step >= 0 && step < std::ssize(plan.steps); };
  const auto fits_message = Overloaded{[&](const Trial& trial) {
                                         return is_step(trial.step) && trial.round >= 0 && trial.group >= 0 &&
                                                !trial.hosts.empty() &&
                                                std::ranges::all_of(trial.hosts, is_host) &&
                                                std::ranges::all_of(trial.blamed, is_host);
                                       },
                                       [&](const Result& result) { return is_step(result.task.step); },
                                       [](const auto& /*other*/) { return true; }};
  return is_host(envelope.host) && std::visit(fits_message, envelope.message);
}

}  // namespace

Journal::Journal(std::filesystem::path path, std::span<const Envelope> kept) : path_(std::move(path)) {
  std::string text;
  for (const Envelope& envelope : kept) {
    text += encode(envelope) + '\n';
  }
  os::replace_file(path_, text);
  file_ = os::open_for_append(path_);
  size_ = static_cast<off_t>(text.size());
}

void Journal::append(const Envelope& envelope) {
  const std::string line = encode(envelope) + '\n';
  try {
    os::write_all(file_, line, path_);
  } catch (const std::system_error&) {
    std::ignore = ftruncate(file_.get(), size_);
    throw;
  }
  size_ += static_cast<off_t>(line.size());
  // The journal outlives this process without it; the sync is against this machine's crash.
  if (Clock::now() - last_sync_ > Seconds(1)) {
    fdatasync(file_.get());
    last_sync_ = Clock::now();
  }
}

std::vector<Envelope> read_journal(const std::filesystem::path& path, const Plan& plan) {
  std::ifstream file(path);
  if (!file) {
    throw InputError({path.string()}, "cannot be opened");
  }
  std::vector<Envelope> envelopes;
  Location location{path.string()};
  for (std::string line; std::getline(file, line) && !file.eof();) {
    ++location.line;
    envelopes.push_back(located(location, "corrupt", [&] { return decode<Envelope>(line); }));
    if (!fits(envelopes.back(), plan)) {
      throw InputError(location, "corrupt: its host or step is not in the plan of run.json");
    }
  }
  return envelopes;
}

}  // namespace sb
