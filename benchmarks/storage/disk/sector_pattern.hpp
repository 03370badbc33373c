#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

// What jobs write. Each sector of 512 bytes holds its own number, a seed, and the random words of that seed.
// So it can be checked alone, no two are equal, none compresses, and a write has only the numbers to change.
namespace sb::disk {

/// `generation` tells one job's data from another's.
void fill_block(std::span<std::uint64_t> block, std::uint64_t generation);
void number_sectors(std::span<std::uint64_t> block, std::int64_t offset);

/// What is wrong with a block that was read at `offset`; empty if nothing is. Without a `generation`, any
/// will do.
std::string block_error(std::span<const std::uint64_t> block, std::int64_t offset,
                        std::optional<std::uint64_t> generation);

}  // namespace sb::disk
