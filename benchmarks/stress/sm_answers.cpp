#include "benchmarks/stress/sm_answers.hpp"

#include <algorithm>

#include "core/statistics.hpp"

namespace sb {
namespace {

/// A thread reads every 32nd element of its warp's product.
std::uint32_t tensor_answer(int thread) {
  std::uint32_t answer = 0;
  for (int index = thread % 32; index < tensor_side * tensor_side; index += 32) {
    int sum = 0;
    for (int step = 0; step < tensor_side; ++step) {
      sum += tensor_entry(0, index / tensor_side * tensor_side + step) *
             tensor_entry(1, step * tensor_side + index % tensor_side);
    }
    answer = fold(answer, sum * tensor_steps);
  }
  return answer;
}

/// A thread reads what another wrote: the words from the far end.
std::uint32_t shared_memory_answer(int thread, std::uint32_t words) {
  std::uint32_t answer = 0;
  for (int round = 0; round < shared_memory_rounds; ++round) {
    for (std::uint32_t index = thread; index < words; index += sm_threads) {
      answer = fold(answer, shared_memory_word(round, words - 1 - index));
    }
  }
  return answer;
}

}  // namespace

std::vector<std::uint32_t> known_answers(SmUnit unit, std::uint32_t shared_words) {
  constexpr std::array repeating = {integer_chain, real_chain<float>, real_chain<double>, tensor_answer};
  std::vector<std::uint32_t> answers(sm_threads);
  for (int thread = 0; thread < sm_threads; ++thread) {
    if (unit == SmUnit::SharedMemory) {
      answers[thread] = shared_memory_answer(thread, shared_words);
    } else {
      answers[thread] = thread < distinct_chains ? repeating.at(static_cast<std::size_t>(unit))(thread)
                                                 : answers[thread - distinct_chains];
    }
  }
  return answers;
}

SmVerdict judge_sms(std::span<const SmRecord> records, std::span<const std::uint32_t> answers,
                    double slow_limit) {
  std::vector<double> times;
  for (const SmRecord& record : records) {
    if (record.rounds > 0) {
      times.push_back(record.best_nanoseconds);
    }
  }
  SmVerdict verdict{.took_part = static_cast<int>(times.size())};
  const double typical = times.empty() ? 0 : median(times);
  for (int sm = 0; sm < std::ssize(records); ++sm) {
    const SmRecord& record = records[sm];
    if (!std::ranges::equal(record.answers, answers, {}, {},
                            [&](std::uint32_t answer) { return answer * record.rounds; })) {
      verdict.wrong.push_back(sm);
    }
    const double lag = record.rounds > 0 ? record.best_nanoseconds / typical - 1 : 0;
    verdict.worst_lag = std::max(verdict.worst_lag, lag);
    if (lag > slow_limit) {
      verdict.slow.push_back({sm, lag});
    }
  }
  return verdict;
}

}  // namespace sb
