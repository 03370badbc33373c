#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "benchmarks/storage/mlperf/recipe.hpp"
#include "worker/context.hpp"

namespace sb::mlperf {

/// The training files in the data folder. All ranks of the group call each function together.
class Dataset {
 public:
  /// Takes the first `files` that are there. With too few, it generates the missing ones under DLIO's names.
  Dataset(Context& context, const Recipe& recipe, std::int64_t files);

  /// What one accelerator reads in one epoch: its part of a shuffle that is the same on every host.
  std::vector<std::string> share(std::int64_t epoch, std::int64_t accelerator,
                                 std::int64_t accelerators) const;
  /// Drops files from this host's page cache.
  void evict_all(const std::vector<std::string>& paths) const;

 private:
  std::vector<std::string> listed() const;
  void generate(std::size_t first, std::size_t stride);
  void write(std::size_t number) const;

  Context& context_;
  const Recipe& recipe_;
  std::filesystem::path folder_;
  std::vector<std::string> paths_;
};

}  // namespace sb::mlperf
