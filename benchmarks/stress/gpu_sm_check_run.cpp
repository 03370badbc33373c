#include <fmt/format.h>

#include "benchmarks/stress/sm_answers.hpp"
#include "benchmarks/stress/sm_kernels.hpp"
#include "gpu/measure.hpp"

namespace sb {
namespace {

/// What one SM does in a round.
Workload workload_of(SmUnit unit, int shared_bytes) {
  constexpr double chain = 2.0 * sm_threads * chain_steps;
  switch (unit) {
    case SmUnit::Integer:
      return {.operations = 2 * chain};
    case SmUnit::Tensor:
      return {.operations = 2.0 * tensor_side * tensor_side * tensor_side * tensor_steps * sm_threads / 32};
    case SmUnit::SharedMemory:
      return {.bytes = 2.0 * shared_bytes * shared_memory_rounds};
    default:
      return {.operations = chain};
  }
}

void report_faults(gpu::Device& device, const char* unit, const SmVerdict& verdict) {
  Context& context = device.context();
  if (!verdict.wrong.empty()) {
    context.wrong_data(
        fmt::format("got wrong answers from the {} unit of SM {}", unit, fmt::join(verdict.wrong, ", ")));
  }
  for (const auto& [sm, lag] : verdict.slow) {
    context.report_problem(
        {Severity::Fault,
         fmt::format("found the {} unit of SM {} to be {:.0f}% slower than the median SM's", unit, sm,
                     100 * lag),
         "Reset the GPU and test again; if it stays slow, have it replaced."});
  }
  if (const int sms = device.attribute(cudaDevAttrMultiProcessorCount); verdict.took_part < sms) {
    context.report_problem(
        {Severity::Unverified,
         fmt::format("reached the {} unit of only {} of {} SMs", unit, verdict.took_part, sms),
         "Test without MPS limits or other users of the GPU."});
  }
}

/// Gives how many SMs took part.
int test_unit(gpu::Device& device, SmUnit unit) {
  Context& context = device.context();
  const int sms = device.attribute(cudaDevAttrMultiProcessorCount);
  const int shared_bytes = device.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  std::vector<SmRecord> records(sm_id_limit);
  const gpu::Buffer on_device(records.size() * sizeof(SmRecord));
  gpu::check(cudaMemsetAsync(on_device.data(), 0, on_device.bytes(), device.stream()), "clearing records");

  const Workload each = workload_of(unit, shared_bytes);
  const Measurement measurement = gpu::measure(
      device, {each.bytes * sms, each.operations * sms}, context.sampling(gpu::brief_sampling()),
      [&] { enqueue_sm_round(unit, on_device.data<SmRecord>(), sms, shared_bytes, device.stream()); });
  context.before_check(on_device.data(), on_device.bytes());
  gpu::check(cudaMemcpy(records.data(), on_device.data(), on_device.bytes(), cudaMemcpyDeviceToHost),
             "reading records");

  const char* name = sm_unit_names.at(static_cast<std::size_t>(unit));
  const SmVerdict verdict = judge_sms(records, known_answers(unit, shared_bytes / sizeof(std::uint32_t)),
                                      context.arguments().real("slow_limit") / 100);
  report_faults(device, name, verdict);
  if (verdict.wrong.empty()) {
    context.report_time(fmt::format("{}_time", name), measurement, 1e6);
    context.report_value(fmt::format("{}_slowest_sm", name), 100 * verdict.worst_lag);
  }
  return verdict.took_part;
}

}  // namespace

void run_gpu_sm_check(Context& context) {
  gpu::Device device(context);
  int fewest = sm_id_limit;
  for (std::size_t unit = 0; unit < sm_unit_names.size(); ++unit) {
    fewest = std::min(fewest, test_unit(device, static_cast<SmUnit>(unit)));
  }
  context.report_value("sm_count", fewest);
}

}  // namespace sb
