#include "core/launch.hpp"

#include <fmt/core.h>

#include <optional>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

constexpr const char* visible_devices = "CUDA_VISIBLE_DEVICES";

Variables rank_variables(const Task& task) {
  const Position& at = task.position;
  const auto number = [](int value) { return std::to_string(value); };
  Variables variables = {
      {"PROC_RANK", number(at.local_rank)},
      {"NNODES", number(at.node_count)},
      {"NODE_RANK", number(at.node_rank)},
      {"MASTER_ADDR", at.first_host},
      {"MASTER_PORT", "29500"},
      {"OMP_NUM_THREADS", "1"},
      {"SB_NODE_NAME", at.host},
  };
  if (task.step.grouping != Grouping::None) {
    variables["RANK"] = variables["OMPI_COMM_WORLD_RANK"] = number(at.group_rank);
    variables["WORLD_SIZE"] = variables["OMPI_COMM_WORLD_SIZE"] = number(at.group_size);
    variables["LOCAL_RANK"] = variables["OMPI_COMM_WORLD_LOCAL_RANK"] = number(at.local_rank);
    variables["LOCAL_WORLD_SIZE"] = variables["OMPI_COMM_WORLD_LOCAL_SIZE"] = number(at.local_size);
  }
  if (task.step.grouping == Grouping::WithinHost) {
    variables["MASTER_ADDR"] = "localhost";
  }
  if (at.pattern_group) {
    variables["SB_MODE_SERIAL_INDEX"] = number(task.id.round);
    variables["SB_MODE_PARALLEL_INDEX"] = number(*at.pattern_group);
  }
  return variables;
}

/// Fills in `{proc_rank}` and `{proc_num}`. `{{` and `}}` are single braces.
std::string fill_placeholders(std::string_view text, const Position& at) {
  std::string filled;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    const std::size_t close = rest.starts_with('{') ? rest.find_first_of("{}", 1) : std::string_view::npos;
    const bool closed = close != std::string_view::npos && rest[close] == '}';
    const std::string_view name = closed ? rest.substr(1, close - 1) : "";
    if (rest.starts_with("{{") || rest.starts_with("}}")) {
      filled += text[i++];
    } else if (name == "proc_rank" || name == "proc_num") {
      filled += std::to_string(name == "proc_rank" ? at.local_rank : at.local_size);
      i += close;
    } else if ((is_variable_name(name) || name.starts_with("proc_")) && !filled.ends_with('$')) {
      throw InputError(unknown_name("placeholder", name, std::vector<std::string>{"proc_rank", "proc_num"}));
    } else {
      filled += text[i];
    }
  }
  return filled;
}

/// Empty unless the words are a numactl call that does no more than bind to numbered nodes.
std::optional<Binding> numactl_binding(std::span<const std::string> words) {
  if (words.empty() || words.front() != "numactl") {
    return std::nullopt;
  }
  Binding binding;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i];
    const std::size_t option_end = word.starts_with("--") ? word.find('=') : 2;
    const std::string option = word.substr(0, option_end);
    std::string nodes = option_end < word.size() ? word.substr(option_end + (option_end == 2 ? 0 : 1)) : "";
    if (nodes.empty() && i + 1 < words.size()) {
      nodes = words[++i];
    }
    const bool binds_cpus = option == "-N" || option == "-c" || option == "--cpunodebind";
    const bool binds_memory = option == "-m" || option == "--membind";
    if ((!binds_cpus && !binds_memory) || nodes.find_first_not_of("0123456789,-") != std::string::npos) {
      return std::nullopt;
    }
    (binds_cpus ? binding.cpu_nodes : binding.memory_nodes) = parse_index_list(nodes);
  }
  return binding;
}

/// A config's GPU numbers count within the GPUs that a scheduler gave to this run.
std::string within_allowed_gpus(std::string_view wanted, std::string_view allowed) {
  const std::vector<std::string> allowed_items = split(allowed, ',');
  std::vector<std::string> items;
  for (const std::string& item : split(wanted, ',')) {
    const bool is_position = !item.empty() && item.find_first_not_of("0123456789") == std::string::npos;
    if (is_position && parse_integer(item) >= std::ssize(allowed_items)) {
      break;
    }
    items.push_back(is_position ? allowed_items[parse_integer(item)] : item);
  }
  return join(items, ",");
}

}  // namespace

Launch resolve_launch(const Task& task, const Variables& inherited) {
  Launch launch{.variables = rank_variables(task)};
  Variables known = launch.variables;
  known.insert(inherited.begin(), inherited.end());
  std::size_t size = 0;
  const auto set = [&](const std::string& name, const std::string& value) {
    check_expanded_size(size += name.size() + value.size());
    launch.settings[name] = launch.variables[name] = known[name] = value;
  };

  for (const auto& [name, value] : task.step.env) {
    set(name, expand(fill_placeholders(value, task.position), known));
  }
  SimpleCommand prefix = expand_command(fill_placeholders(task.step.prefix, task.position), known);
  for (const auto& [name, value] : prefix.assignments) {
    set(name, value);
  }
  launch.wrapper = std::move(prefix.words);
  if (const auto binding = numactl_binding(launch.wrapper)) {
    launch.binding = *binding;
    launch.wrapper.clear();
  }

  if (!task.gpu_uuid.empty()) {
    set(visible_devices, task.gpu_uuid);
  } else if (launch.settings.contains(visible_devices) && inherited.contains(visible_devices)) {
    set(visible_devices,
        within_allowed_gpus(launch.settings[visible_devices], inherited.at(visible_devices)));
  }
  return launch;
}

}  // namespace sb
