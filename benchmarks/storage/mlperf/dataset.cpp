#include "benchmarks/storage/mlperf/dataset.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numbers>
#include <numeric>

#include "benchmarks/storage/mlperf/sample_formats.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "worker/thread_team.hpp"

namespace sb::mlperf {
namespace {

namespace fs = std::filesystem;

/// Does this rank's items, and returns when every rank is through. The ranks meet every few seconds, so that
/// one that waits for the others is not taken for hung.
void with_all_ranks(Context& context, std::size_t items, const std::function<void(std::size_t item)>& work) {
  constexpr std::size_t threads = 8;
  ThreadTeam team(threads);
  std::atomic<std::size_t> next = 0;
  do {
    const Instant pause = Clock::now() + Seconds(5);
    team.run([&](std::size_t /*thread*/) {
      for (std::size_t item = 0; Clock::now() < pause && (item = next++) < items;) {
        work(item);
      }
    });
    context.progress();
  } while (!context.gather(next < items ? "more" : "").empty());
}

std::string padded(std::int64_t number, std::int64_t count) {
  return fmt::format("{:0{}}", number, std::to_string(count).size());
}

/// As in DLIO, each side of a file's images is normal around the root of the record length.
std::size_t side(const Recipe& recipe, std::uint64_t index) {
  const auto uniform = [&](std::uint64_t seed) { return ((random_word(seed, index) >> 11) + 1) * 0x1p-53; };
  const double normal = std::sqrt(-2 * std::log(uniform(0))) * std::cos(2 * std::numbers::pi * uniform(1));
  const double root = std::sqrt(recipe.record_length);
  return static_cast<std::size_t>(
      std::max(1.0, std::floor(root) + normal * recipe.record_length_stdev / 2 / root));
}

}  // namespace

Dataset::Dataset(Context& context, const Recipe& recipe, std::int64_t files)
    : context_(context),
      recipe_(recipe),
      folder_(fs::path(context.arguments().text("data_folder")) / "train"),
      paths_(listed()) {
  const bool is_complete = std::ssize(paths_) >= files;
  paths_.resize(files);
  if (context.gather(is_complete ? "" : "incomplete").empty()) {
    return;
  }
  const std::int64_t subfolders = context.arguments().optional_integer("num_subfolders_train").value_or(0);
  for (std::int64_t index = 0; index < files; ++index) {
    paths_[index] = folder_ / (subfolders > 1 ? padded(index % subfolders, subfolders) : "") /
                    fmt::format("img_{}_of_{}.{}", padded(index, files), files, recipe.extension());
  }
  const Position& position = context.position();
  generate(position.group_rank, position.group_size);
  // Something is still missing only where the hosts do not share the folder.
  generate(position.local_rank, position.local_size);
  std::ranges::sort(paths_);
}

std::vector<std::string> Dataset::listed() const {
  const std::string extension = fmt::format(".{}", recipe_.extension());
  std::vector<std::string> paths;
  if (fs::exists(folder_)) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_)) {
      if (entry.path().extension() == extension) {
        paths.push_back(entry.path());
      }
      context_.progress();
    }
  }
  std::ranges::sort(paths);
  return paths;
}

void Dataset::generate(std::size_t first, std::size_t stride) {
  const std::vector<std::string> present = listed();
  std::vector<std::size_t> own;
  std::size_t missing = 0;
  for (std::size_t index = 0; index < paths_.size(); ++index) {
    if (!std::ranges::binary_search(present, paths_[index])) {
      ++missing;
      if (index % stride == first) {
        own.push_back(index);
      }
    }
  }
  fs::create_directories(folder_);
  // DLIO wants it, even when empty.
  fs::create_directories(folder_.parent_path() / "valid");
  const double needed = missing * recipe_.record_length * recipe_.num_samples_per_file;
  if (const double free = fs::space(folder_).available; needed > 0.95 * free) {
    throw Unavailable(
        fmt::format("{} of {:.1f} GiB would fill {}, which has {:.1f} GiB free; set 'num_files_train'",
                    counted(missing, "file"), needed / 0x1p30, folder_.string(), free / 0x1p30));
  }
  with_all_ranks(context_, own.size(), [&](std::size_t item) { write(own[item]); });
}

void Dataset::write(std::size_t number) const {
  NewFile file(paths_[number]);
  Image image{side(recipe_, 2 * number), side(recipe_, 2 * number + 1)};
  for (std::int64_t sample = 0; sample < recipe_.num_samples_per_file; ++sample) {
    image.seed = random_word(number, sample);
    (recipe_.format == Format::Npz ? write_npz : write_tfrecord)(file, image);
  }
  file.finish();
}

std::vector<std::string> Dataset::share(std::int64_t epoch, std::int64_t accelerator,
                                        std::int64_t accelerators) const {
  std::vector<std::uint32_t> order(paths_.size());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = 1; i < order.size(); ++i) {
    std::swap(order[i], order[random_word(epoch, i) % (i + 1)]);
  }
  const std::int64_t files = std::ssize(paths_);
  const std::int64_t samples = recipe_.steps_per_epoch(files, accelerators) * recipe_.batch_size;
  // Where files do not divide evenly, neighbours have one in common.
  std::vector<std::string> paths;
  for (std::int64_t i = accelerator * files / accelerators;
       std::ssize(paths) * recipe_.num_samples_per_file < samples; ++i) {
    paths.push_back(paths_[order[i % files]]);
  }
  return paths;
}

void Dataset::evict_all(const std::vector<std::string>& paths) const {
  with_all_ranks(context_, paths.size(), [&](std::size_t item) { evict(paths[item]); });
}

}  // namespace sb::mlperf
