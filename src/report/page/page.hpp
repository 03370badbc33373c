#pragma once

#include "diagnose/diagnosis.hpp"
#include "os/output_file.hpp"
#include "report/sheet.hpp"

namespace sb {

/// The HTML report: one file that needs no other. It ends with `sheet` as a plain table.
void write_page(const Fleet& fleet, const Standards& standards, const Diagnosis& diagnosis, Sheet sheet,
                int digits, os::OutputFile& file);

}  // namespace sb
