#pragma once

#include <filesystem>
#include <span>

#include "core/records.hpp"
#include "diagnose/diagnosis.hpp"
#include "run/coordinator.hpp"

namespace sb {

/// Diagnoses a run that is under way, just as it would be diagnosed if it ended here.
Review review(const Plan& plan, std::span<const NodeRecord> nodes, const std::filesystem::path& journal,
              const Standards& standards);

}  // namespace sb
