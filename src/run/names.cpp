#include "run/names.hpp"

namespace sb {

std::vector<std::string> names_of(const Plan& plan, std::span<const int> hosts) {
  std::vector<std::string> names;
  for (const int host : hosts) {
    names.push_back(plan.hosts.at(host));
  }
  return names;
}

}  // namespace sb
