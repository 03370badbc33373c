#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "diagnose/diagnosis.hpp"
#include "diagnose/rules/summary.hpp"

// Each writes one file into a folder, under SuperBench's name where it has one, and gives its path.
namespace sb {

struct ReportStyle {
  std::string format;
  /// See rounded_text.
  int digits = 2;
  bool all_nodes = false;
};

const std::vector<std::string>& diagnosis_formats();
const std::vector<std::string>& summary_formats();

std::filesystem::path write_diagnosis(const std::filesystem::path& folder, const Fleet& fleet,
                                      const Standards& standards, const Diagnosis& diagnosis,
                                      const ReportStyle& style);

std::filesystem::path write_summary(const std::filesystem::path& folder, const Fleet& fleet,
                                    const FleetSummary& summary, const ReportStyle& style);

/// `figures` are numbers as they are to be written.
std::filesystem::path write_baseline(const std::filesystem::path& folder,
                                     const std::map<std::string, std::string>& figures);

}  // namespace sb
