#pragma once

#include <filesystem>
#include <span>

#include "core/records.hpp"
#include "diagnose/diagnosis.hpp"
#include "run/coordinator.hpp"

namespace sb {

/// Diagnoses a run that is under way, by the standards that its end is held to.
Review review(const Plan& plan, std::span<const NodeRecord> nodes, const std::filesystem::path& journal,
              const Standards& standards);

/// Adds a host's results as the diagnosis would read them from the run folder, and gives its position.
int add_to_fleet(Fleet& fleet, const NodeRecord& record, const std::shared_ptr<const Plan>& plan);

}  // namespace sb
