#pragma once

#include <span>
#include <string>
#include <vector>

// SuperBench takes passwords as options, such as --docker-password, and its users' scripts give them.
namespace sb::cli {

/// The words of a command, with "hidden" for each password.
std::vector<std::string> without_passwords(std::vector<std::string> words);

/// Overwrites the passwords among the process's own arguments, which every user of the machine can read.
void wipe_passwords(std::span<char*> arguments);

/// All of standard input but its last line end.
std::string read_password();

}  // namespace sb::cli
