#pragma once

#include <string>
#include <vector>

#include "config/hosts.hpp"
#include "core/shell_words.hpp"

namespace sb {

/// The words that run a line of shell, given as one more word, on the host. Like mpirun, it prefers the
/// program and options that the site has set in OMPI_MCA_plm_rsh_agent and OMPI_MCA_plm_rsh_args to plain
/// ssh.
std::vector<std::string> remote_shell(const Host& host, const Variables& environment);

/// Quotes the words into one line of shell.
std::string shell_line(const std::vector<std::string>& words);

/// A line that has /bin/sh run `script`, whatever the login shell is.
std::string script_line(const std::string& script, const std::vector<std::string>& arguments);

}  // namespace sb
