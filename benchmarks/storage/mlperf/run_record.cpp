#include "benchmarks/storage/mlperf/run_record.hpp"

#include <algorithm>

namespace sb::mlperf {

std::vector<Host> RunRecord::hosts() const {
  std::vector<Host> each_once;
  std::ranges::unique_copy(accelerators, std::back_inserter(each_once), {}, &Host::name);
  return each_once;
}

double RunRecord::bytes_read_by(const Host& host) const {
  const double share =
      static_cast<double>(std::ranges::count(accelerators, host.name, &Host::name)) / accelerators.size();
  return share * files * recipe.num_samples_per_file * recipe.record_length;
}

double RunRecord::utilisation(const Epoch& epoch, std::size_t accelerator) const {
  if (recipe.computation_time == 0) {
    return 0;
  }
  const std::vector<double>& loads = epoch.loads[accelerator];
  const double first_step = loads.front() + recipe.computation_time;
  return 100 * recipe.computation_time * (loads.size() - 1) / (epoch.steps.seconds - first_step);
}

double RunRecord::throughput(const Epoch& epoch) const {
  return epoch.loads.front().size() * recipe.batch_size / epoch.steps.seconds;
}

std::vector<double> RunRecord::utilisations() const {
  std::vector<double> means;
  for (const Epoch& epoch : epochs) {
    double sum = 0;
    for (std::size_t accelerator = 0; accelerator < accelerators.size(); ++accelerator) {
      sum += utilisation(epoch, accelerator);
    }
    means.push_back(sum / accelerators.size());
  }
  return means;
}

std::vector<double> RunRecord::throughputs() const {
  std::vector<double> sums(epochs.size());
  std::ranges::transform(epochs, sums.begin(),
                         [&](const Epoch& epoch) { return throughput(epoch) * accelerators.size(); });
  return sums;
}

}  // namespace sb::mlperf
