#pragma once

#include <optional>
#include <span>
#include <string>

#include "run/summary.hpp"

// SuperBench's result files, as text.
namespace sb {

/// One rank's results.json: an object for each of its results.
std::string results_json(const Plan& plan, std::span<const Result> results);

/// The samples of results whose step sets `log_raw_data`.
std::string raw_data_log(const Plan& plan, std::span<const Result> results);

std::string monitor_jsonl(std::span<const Result> results);

/// results-summary.json; or with a `node`, its line of results-summary.jsonl.
std::string summary_json(const Summary& summary, const std::optional<std::string>& node = {});

}  // namespace sb
