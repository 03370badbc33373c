#pragma once

#include <map>
#include <set>
#include <string>

#include "diagnose/judge/stages.hpp"

namespace sb {

/// Gathers what each figure was compared with, and tells what a verdict rests on and what it does not cover.
class Coverage {
 public:
  Coverage(const Fleet& fleet, const Standards& standards) : fleet_(fleet), standards_(standards) {}

  void add(const Judging& judging, int column, const ColumnVerdict& verdict);
  void report(int group_figures, Diagnosis& diagnosis) const;

 private:
  using Names = std::set<std::string>;

  const Fleet& fleet_;
  const Standards& standards_;
  std::map<Basis, std::set<int>> columns_by_basis_;
  Names uncompared_;
  Names blunt_;
  Names split_;
  Names not_in_baseline_;
};

}  // namespace sb
