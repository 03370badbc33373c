#pragma once

#include "diagnose/diagnosis.hpp"
#include "os/output_file.hpp"

namespace sb {

/// The JSON object that the page's script draws. Histograms and the heat map are worked out here, so that its
/// size grows with nodes plus metrics; single values go in for as many nodes as a budget allows.
void write_page_data(const Fleet& fleet, const Standards& standards, const Diagnosis& diagnosis,
                     os::OutputFile& file);

}  // namespace sb
