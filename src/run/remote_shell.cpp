#include "run/remote_shell.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace sb {
namespace {

std::vector<std::string> ssh_words(const Host& host, const Variables& environment) {
  std::vector<std::string> words;
  const auto add_setting = [&](std::string_view text) {
    std::ranges::copy_if(split(text, ' '), std::back_inserter(words),
                         [](const auto& word) { return !word.empty(); });
  };
  const auto agent = environment.find("OMPI_MCA_plm_rsh_agent");
  // The setting lists alternatives, with colons between.
  add_setting(agent != environment.end() ? split(agent->second, ':').front() : "ssh -x");
  if (const auto options = environment.find("OMPI_MCA_plm_rsh_args"); options != environment.end()) {
    add_setting(options->second);
  }
  const Login& login = host.login;
  for (const auto& [option, value] : {std::pair{"-l", login.user},
                                      {"-i", login.private_key},
                                      {"-p", login.port ? std::to_string(*login.port) : ""}}) {
    if (!value.empty()) {
      words.insert(words.end(), {option, value});
    }
  }
  words.insert(words.end(), login.ssh_arguments.begin(), login.ssh_arguments.end());
  words.push_back(login.address.empty() ? host.name : login.address);
  return words;
}

}  // namespace

std::vector<std::string> remote_shell(const Host& host, const Variables& environment) {
  if (host.connection == Connection::Local) {
    return {"/bin/sh", "-c"};
  }
  if (host.connection == Connection::Slurm) {
    // A step for each host, so that one that fails takes no other with it.
    return {"srun",
            "--nodelist=" + host.name,
            "--nodes=1",
            "--ntasks=1",
            "--overlap",
            "--whole",
            "--cpu-bind=none",
            "--mpi=none",
            "--quiet",
            "--export=ALL",
            "/bin/sh",
            "-c"};
  }
  return ssh_words(host, environment);
}

std::string shell_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  std::ranges::transform(words, std::back_inserter(quoted), shell_quoted);
  return join(quoted, " ");
}

std::string script_line(const std::string& script, const std::vector<std::string>& arguments) {
  return shell_line({"/bin/sh", "-c", script, "sb"}) + ' ' + shell_line(arguments);
}

}  // namespace sb
