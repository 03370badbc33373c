#include <fmt/core.h>

#include "benchmarks/cpu/copy_tasks.hpp"
#include "benchmarks/parameters.hpp"
#include "core/arguments.hpp"
#include "core/error.hpp"

namespace sb {
namespace {

void check_task_lists(const Arguments& arguments) {
  const std::size_t tasks = listed_task_count(arguments);
  if (tasks > copy_task_limit) {
    throw InputError(fmt::format("there are more than {} tasks", copy_task_limit));
  }
  for (const char* name : copy_task_parameters) {
    const std::size_t items = arguments.texts(name).size();
    if (arguments.given(name) && arguments.given("descriptor")) {
      throw InputError(fmt::format("'{}' cannot stand beside 'descriptor', which lists the tasks", name));
    }
    if (items > 1 && items != tasks) {
      throw InputError(fmt::format("'{}' has {} items; give one for all tasks, or one for each of {}", name,
                                   items, tasks));
    }
  }
  if (arguments.given("src_node") != arguments.given("dst_node") ||
      (!arguments.given("src_node") && (tasks > 1 || arguments.given("cpu_node")))) {
    throw InputError("tasks of your own need both 'src_node' and 'dst_node'");
  }
}

Parameter node_list(const char* name, const char* help) {
  return {.name = name,
          .type = ValueType::Integer,
          .help = help,
          .is_list = true,
          .minimum = 0,
          .maximum = numa_node_limit};
}

}  // namespace

Descriptor describe_numa_copy() {
  using enum ValueType;
  return {
      .name = "numa-copy",
      .summary =
          "Copies between NUMA nodes in concurrent tasks, by the CPU or by Intel DSA. Each list has an item "
          "for each task, or one for all.",
      .parameters =
          {
              node_list("src_node",
                        "Where a task copies from; unset means a task from each node to the next."),
              node_list("dst_node", "Where it copies to."),
              node_list("cpu_node", "Where its thread runs; unset means near the source."),
              {.name = "size",
               .type = Bytes,
               .fallback = "256M",
               .help = "Of one copy.",
               .is_list = true,
               .minimum = 1,
               .maximum = buffer_size_limit},
              {.name = "iterations",
               .type = Integer,
               .help = "Timed batches; unset means until sure.",
               .is_list = true,
               .minimum = 1},
              {.name = "batch_size",
               .type = Integer,
               .fallback = "0",
               .help = "Copies that are submitted before waiting; 0 is the same as 1.",
               .is_list = true,
               .minimum = 0,
               .maximum = batch_size_limit},
              {.name = "batch_submit",
               .type = Flag,
               .fallback = "false",
               .help = "Give DSA a batch as one batch descriptor, and not copy by copy.",
               .is_list = true},
              {.name = "path",
               .help = "sw is the CPU, hw is DSA, auto is DSA where it can be had; unset means the "
                       "descriptor's, or sw.",
               .choices = {"sw", "hw", "auto"}},
              {.name = "descriptor",
               .type = Line,
               .help = "The tasks as JSON: a file on each host, or the text itself."},
          },
      .metrics =
          {
              {"task{n}_cpu{node}_numa{source}_to_numa{destination}_bw", "GB/s", Better::Higher,
               "NUMA copies", "Bytes copied, while all other tasks copy too."},
              {"task{n}_dsa", "", Better::Neither, "NUMA copies", "1 if DSA copied, 0 if the CPU did."},
              {"total_bw", "GB/s", Better::Higher, "NUMA copies", "The sum over the tasks."},
          },
      .check = check_task_lists,
  };
}

}  // namespace sb
