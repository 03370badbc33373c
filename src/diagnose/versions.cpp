#include "diagnose/versions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"

namespace sb {
namespace {

/// By what they are the version of.
std::map<std::string, std::string> versions_of(const Hardware& hardware) {
  std::map<std::string, std::string> versions;
  std::set<std::string> vbios;
  for (const Gpu& gpu : hardware.gpus) {
    vbios.insert(gpu.vbios);
  }
  if (!hardware.gpus.empty()) {
    versions["GPU driver"] = hardware.gpu_driver;
    versions["VBIOS"] = fmt::format("{}", fmt::join(vbios, " and "));
  }
  for (const auto& [model, firmware] : hardware.firmware) {
    versions["firmware of adapter " + model] = firmware;
  }
  return versions;
}

using NodesByVersion = std::map<std::string, std::vector<int>>;

void add_outliers(const std::string& subject, const NodesByVersion& nodes_by_version, Diagnosis& diagnosis) {
  const auto& [usual, most] =
      *std::ranges::max_element(nodes_by_version, {}, [](const auto& entry) { return entry.second.size(); });
  for (const auto& [version, nodes] : nodes_by_version) {
    for (const int node : version == usual ? std::vector<int>{} : nodes) {
      diagnosis.findings.push_back({node,
                                    "versions",
                                    {Severity::Note,
                                     fmt::format("the {} is {}, and {} on {} like it", subject, version,
                                                 usual, counted(most.size(), "node")),
                                     "Bring it in line with the others."}});
    }
  }
}

}  // namespace

void add_odd_versions(const Fleet& fleet, Diagnosis& diagnosis) {
  for (const Cohort& cohort : fleet.cohorts()) {
    std::map<std::string, NodesByVersion> by_subject;
    for (const int node : cohort.nodes) {
      if (const auto& hardware = fleet.nodes[node].hardware) {
        for (const auto& [subject, version] : versions_of(*hardware)) {
          by_subject[subject][version].push_back(node);
        }
      }
    }
    for (const auto& [subject, nodes_by_version] : by_subject) {
      add_outliers(subject, nodes_by_version, diagnosis);
    }
  }
}

}  // namespace sb
