#include "diagnose/judge/baseline_fit.hpp"

#include <fmt/core.h>

#include "core/statistics.hpp"
#include "diagnose/judge/scatter.hpp"
#include "diagnose/wording.hpp"

namespace sb {

BaselineFit::Misfit BaselineFit::misfit_of(std::span<const double> values, double baseline,
                                           const Meaning& meaning, Better better, double bar) {
  constexpr double stale_beyond = 0.15;
  constexpr std::size_t smallest_fleet = 3;
  if (values.empty() || better == Better::Neither || baseline <= 0) {
    return Misfit::None;
  }
  std::vector<double> shortfalls;
  for (const double value : values) {
    shortfalls.push_back(shortfall(value, baseline, better));
  }
  const double typical = median(shortfalls);
  if (std::abs(figure_at(typical, baseline, better) - baseline) <= 1.5 * meaning.resolution) {
    return Misfit::None;
  }
  if (-typical > std::max(-shortfall_of_share(-stale_beyond, better), bar)) {
    return Misfit::Stale;
  }
  if (values.size() < smallest_fleet || typical <= bar) {
    return Misfit::None;
  }
  const double least = quantile(shortfalls, 0.1);
  return least > bar && quantile(shortfalls, 0.75) - least < typical / 2 ? Misfit::AllShort : Misfit::None;
}

void BaselineFit::add(Misfit misfit, const Column& column, double typical, double baseline) {
  if (misfit != Misfit::None) {
    ++by_subject_.try_emplace({misfit, column.meaning.subject}, &column, typical, baseline)
          .first->second.count;
  }
}

void BaselineFit::report(const std::string& source, Diagnosis& diagnosis) const {
  for (const auto& [key, example] : by_subject_) {
    const std::string figures =
        fmt::format("{} is typically {}, and the baseline has {}{}", example.column->name,
                    figure_text(example.typical, example.column->meaning), figure_text(example.baseline),
                    and_more_figures(example.count));
    if (key.first == Misfit::Stale) {
      diagnosis.remark(
          "baseline",
          {Severity::Unverified,
           fmt::format("the baseline {} is stale for {}: the whole fleet beats it by over 15%, so it "
                       "can no longer catch anything: {}",
                       source, key.second, figures),
           "Learn a new baseline with 'sb baseline'."});
    } else {
      diagnosis.remark(
          "baseline",
          {Severity::Note,
           fmt::format("the whole fleet falls short by a like amount in {}, so the baseline or the "
                       "software is the likely cause: {}",
                       key.second, figures),
           "Compare drivers and settings with the baseline's run before you touch any hardware."});
    }
  }
}

}  // namespace sb
