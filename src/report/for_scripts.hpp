#pragma once

#include <string>

#include "diagnose/diagnosis.hpp"

// The verdict in forms that programs read; see docs/reports.md.
namespace sb {

/// One host a line. Where several inputs hold a host, its worst verdict counts.
std::string hosts_text(const Fleet& fleet, const Diagnosis& diagnosis, Verdict verdict);

std::string findings_json(const Fleet& fleet, const Diagnosis& diagnosis);

/// Prometheus's text format, as node_exporter's textfile collector reads it.
std::string prometheus_text(const Fleet& fleet, const Diagnosis& diagnosis);

}  // namespace sb
