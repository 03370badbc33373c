#pragma once

#include "diagnose/diagnosis.hpp"
#include "report/sheet.hpp"

namespace sb {

/// SuperBench's table. It has the nodes that are not accepted and the metrics that were ruled on; with
/// `all_nodes`, every node and every value. It refers to its arguments. Throws InputError past the limit on
/// size.
Sheet diagnosis_sheet(const Fleet& fleet, const Standards& standards, const Diagnosis& diagnosis,
                      bool all_nodes);

}  // namespace sb
