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

}  // namespace sb
