#pragma once

#include <optional>
#include <string>

#include "config/hosts.hpp"
#include "core/shell_words.hpp"

namespace sb {

/// What the command line says about hosts.
struct HostChoice {
  std::optional<std::string> file;
  std::optional<std::string> list;
  /// For hosts whose inventory gives none.
  std::optional<std::string> user;
  std::optional<std::string> private_key;
  /// What to call this machine when it is the only host.
  std::optional<std::string> node_name;
};

/// The hosts of the file, else of the list, else of the Slurm allocation, else this machine. Throws
/// InputError.
Inventory choose_hosts(const HostChoice& choice, const Variables& environment);

}  // namespace sb
