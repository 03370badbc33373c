#include <bit>

#include "benchmarks/storage/mlperf/sample_formats.hpp"

// A record is its length, the length's checksum, its data, and the data's checksum.
namespace sb::mlperf {
namespace {

constexpr std::size_t length_bytes = 8;
constexpr std::size_t crc_bytes = 4;

std::string masked(std::uint32_t crc) {
  return little_endian(std::rotr(crc, 15) + 0xa282ead8, crc_bytes);
}

std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) {
    bytes += static_cast<char>(number | 0x80);
  }
  return bytes + static_cast<char>(number);
}

/// A protobuf field that holds `head`, and `tail_bytes` more that are written later.
std::string field(int number, const std::string& head, std::size_t tail_bytes = 0) {
  constexpr int has_length = 2;
  return varint(number << 3 | has_length) + varint(head.size() + tail_bytes) + head;
}

/// An entry of Features' map, whose Feature holds one value in a list of the given kind.
std::string feature(const std::string& key, int kind, const std::string& head, std::size_t tail_bytes = 0) {
  const std::string value = field(kind, field(1, head, tail_bytes), tail_bytes);
  return field(1, field(1, key) + field(2, value, tail_bytes), tail_bytes);
}

}  // namespace

void write_tfrecord(NewFile& file, const Image& image) {
  constexpr int bytes_list = 1;
  constexpr int int64_list = 3;
  const std::string head = field(
      1, feature("size", int64_list, varint(image.rows)) + feature("image", bytes_list, "", image.bytes()),
      image.bytes());
  const std::string length = little_endian(head.size() + image.bytes(), length_bytes);
  file.append(length + masked(crc32c(0, length)) + head);
  file.append(masked(file.append_random(image.bytes(), image.seed, crc32c, crc32c(0, head))));
}

void read_tfrecord(FileReader& file) {
  const std::string length = file.take(length_bytes);
  if (file.take(crc_bytes) != masked(crc32c(0, length))) {
    file.fail("fails the CRC-32C of a record's length");
  }
  const std::uint32_t crc = file.checksum_of_next(from_little_endian(length), crc32c);
  if (file.take(crc_bytes) != masked(crc)) {
    file.fail("fails the CRC-32C of a record");
  }
}

}  // namespace sb::mlperf
