#include "benchmarks/storage/disk/sector_pattern.hpp"

#include <fmt/core.h>

#include "core/random_fill.hpp"

namespace sb::disk {
namespace {

constexpr std::size_t sector_bytes = 512;
constexpr std::size_t sector_words = sector_bytes / sizeof(std::uint64_t);
constexpr std::size_t number_word = 0;
constexpr std::size_t seed_word = 1;
constexpr std::size_t header_words = 2;

}  // namespace

void fill_block(std::span<std::uint64_t> block, std::uint64_t generation) {
  for (std::size_t index = 0; index < block.size() / sector_words; ++index) {
    const auto sector = block.subspan(index * sector_words, sector_words);
    sector[seed_word] = generation + index;
    fill_random(sector.subspan(header_words), sector[seed_word]);
  }
}

void number_sectors(std::span<std::uint64_t> block, std::int64_t offset) {
  for (std::size_t index = 0; index < block.size() / sector_words; ++index) {
    block[index * sector_words + number_word] = offset / sector_bytes + index;
  }
}

std::string block_error(std::span<const std::uint64_t> block, std::int64_t offset,
                        std::optional<std::uint64_t> generation) {
  for (std::size_t index = 0; index < block.size() / sector_words; ++index) {
    const auto sector = block.subspan(index * sector_words, sector_words);
    const std::uint64_t number = offset / sector_bytes + index;
    if (first_wrong_word(sector.subspan(header_words), sector[seed_word])) {
      return fmt::format("sector {} does not hold what was written", number);
    }
    if (sector[number_word] != number) {
      return fmt::format("sector {} holds the data of sector {}", number, sector[number_word]);
    }
    if (generation && sector[seed_word] != *generation + index) {
      return fmt::format("sector {} holds older data, so a write was lost", number);
    }
  }
  return "";
}

}  // namespace sb::disk
