#pragma once

#include <span>
#include <vector>

#include "diagnose/diagnosis.hpp"

namespace sb {

/// Gathers how well a baseline suits a fleet, and says so once for each subject.
class BaselineFit {
 public:
  enum class Misfit {
    None,
    /// The fleet beats it by so much that a faulty part would still pass.
    Stale,
    /// Nearly every node falls short of it, by a like amount.
    AllShort,
  };

  /// `values` are a sample of the fleet's; `bar` is the shortfall that counts.
  static Misfit misfit_of(std::span<const double> values, double baseline, const Meaning& meaning,
                          Better better, double bar);

  void add(Misfit misfit, const Column& column, double typical, double baseline);
  void report(const std::string& source, Diagnosis& diagnosis) const;

 private:
  struct Example {
    const Column* column = nullptr;
    double typical = 0;
    double baseline = 0;
    std::size_t count = 0;
  };

  std::map<std::pair<Misfit, std::string>, Example> by_subject_;
};

}  // namespace sb
