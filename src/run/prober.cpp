#include "run/prober.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/frames.hpp"
#include "run/mpirun_command.hpp"

namespace sb {
namespace {

constexpr std::size_t most_at_once = 64;

}  // namespace

Prober::~Prober() {
  for (auto& [host, question] : open_) {
    question.mpirun->stop();
  }
}

void Prober::ask(int host, Instant now) {
  if (open_.size() + ending_.size() < most_at_once && !open_.contains(host)) {
    open_[host] = {std::make_unique<Mpirun>(probe_command(hosts_[host], settings_)), now};
  }
}

std::vector<Prober::Answer> Prober::collect(Instant now) {
  std::vector<Answer> answers;
  for (auto& [host, question] : open_) {
    if (auto answer = answer_to(host, question, now)) {
      answers.push_back(std::move(*answer));
      question.mpirun->stop();
      ending_.push_back(std::move(question.mpirun));
    }
  }
  for (const Answer& answer : answers) {
    open_.erase(answer.host);
  }
  ending_.remove_if([](const auto& mpirun) { return mpirun->gone(); });
  return answers;
}

std::optional<Prober::Answer> Prober::answer_to(int host, Question& question, Instant now) {
  Mpirun& mpirun = *question.mpirun;
  const auto says_ready = [](const std::string& line) { return line.ends_with(ready_mark); };
  if (std::ranges::any_of(mpirun.receive(), says_ready)) {
    last_success_ = now;
    return Answer{host};
  }
  if (mpirun.failed()) {
    const std::string complaint = mpirun.complaint();
    // An mpirun that ends removes the session folder that all share, just as another may be about to use it.
    const bool broke_off = complaint.empty() || complaint.starts_with("A call to mkdir");
    return Answer{host, complaint.empty() ? "its agent did not start" : complaint, broke_off};
  }
  // While other answers still come in, it may be this machine that is slow.
  if (now - std::max(question.asked, last_success_) > settings_.host_timeout) {
    return Answer{
        .host = host,
        .trouble = fmt::format("a new connection got no answer in {} s", settings_.host_timeout.count()),
        .all_were_silent = last_success_ < question.asked};
  }
  return std::nullopt;
}

}  // namespace sb
