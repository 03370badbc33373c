#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

// Which hosts a run has, and how to reach them. Everything here throws InputError.
namespace sb {

inline constexpr std::size_t host_limit = 100'000;

/// What is unset is left to the user's ssh config.
struct Login {
  std::string address;
  std::string user;
  std::optional<int> port;
  std::string private_key;
  std::vector<std::string> ssh_arguments;

  bool operator==(const Login&) const = default;
};

enum class Connection { Ssh, Local, Slurm };

struct Host {
  /// As the user wrote it. Results go under this name, whatever the machine calls itself.
  std::string name;
  Connection connection = Connection::Ssh;
  Login login;
  /// Where a file first names it.
  Location location;
};

struct Inventory {
  std::vector<Host> hosts;
  std::vector<std::string> warnings;
};

/// Expands names with commas between, each with ranges in Slurm's form, `gpu[001-064,070]`, or in Ansible's,
/// `gpu[01:16:2]` and `rack-[a:f]`.
std::vector<std::string> expand_host_names(std::string_view list);

/// The hosts of `--host-list`, in its order.
std::vector<Host> parse_host_list(std::string_view list);

/// An Ansible inventory in INI or YAML, or an MPI hostfile.
Inventory read_host_file(const std::filesystem::path& path);

/// A name becomes a folder and a word on ssh's command line, so it must pass for neither a path nor an
/// option.
void check_host_name(std::string_view name);
/// The same for the parts of a login.
void check_user_name(std::string_view name);
void check_address(std::string_view address);
/// Interfaces or subnets, which mpirun puts into a line of shell.
void check_networks(std::string_view networks);

}  // namespace sb
