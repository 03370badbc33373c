#pragma once

#include <string>

#include "diagnose/diagnosis.hpp"
#include "os/output_file.hpp"

// The verdict in forms that programs read; see docs/reports.md.
namespace sb {

/// One host a line. Where several inputs hold a host, its worst verdict counts.
std::string hosts_text(const Fleet& fleet, const Diagnosis& diagnosis, Verdict verdict);

void write_findings(const Fleet& fleet, const Diagnosis& diagnosis, os::OutputFile& file);

/// Prometheus's text format, as node_exporter's textfile collector reads it.
void write_prometheus(const Fleet& fleet, const Diagnosis& diagnosis, os::OutputFile& file);

}  // namespace sb
