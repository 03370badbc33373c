#include <fmt/core.h>

#include "benchmarks/storage/mlperf/sample_formats.hpp"

// An npz file is a zip archive of npy files, which are stored as they are.
namespace sb::mlperf {
namespace {

using namespace std::string_literals;

constexpr std::string_view local_signature = "PK\3\4";
constexpr std::size_t local_header_bytes = 30;

std::string npy_header(std::string_view type, std::string_view shape) {
  constexpr std::size_t alignment = 64;
  const std::string magic = "\x93NUMPY\1\0"s;
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, shape);
  text.append(alignment - 1 - (magic.size() + 2 + text.size()) % alignment, ' ').push_back('\n');
  return magic + little_endian(text.size(), 2) + text;
}

struct Member {
  std::string name;
  std::size_t offset = 0;
  std::size_t bytes = 0;
  std::uint32_t crc = 0;

  std::string local_header() const { return std::string(local_signature) + common_fields() + name; }

  std::string directory_entry() const {
    const std::string no_comment_disk_or_attributes(10, '\0');
    return "PK\1\2" + little_endian(zip_version, 2) + common_fields() + no_comment_disk_or_attributes +
           little_endian(offset, 4) + name;
  }

 private:
  static constexpr int zip_version = 20;

  std::string common_fields() const {
    const std::string no_flags_method_or_time(6, '\0');
    constexpr int first_day_of_1980 = 0x21;
    return little_endian(zip_version, 2) + no_flags_method_or_time + little_endian(first_day_of_1980, 2) +
           little_endian(crc, 4) + little_endian(bytes, 4) + little_endian(bytes, 4) +
           little_endian(name.size(), 2) + little_endian(0, 2);
  }
};

}  // namespace

void write_npz(NewFile& file, const Image& image) {
  const std::string header = npy_header("|u1", fmt::format("{}, {}, 1", image.rows, image.columns));
  Member x{.name = "x.npy", .bytes = header.size() + image.bytes()};
  file.append(x.local_header() + header);
  x.crc = file.append_random(image.bytes(), image.seed, crc32, crc32(0, header));

  const std::string label = npy_header("<i8", "1,") + little_endian(0, 8);
  const Member y{"y.npy", file.size(), label.size(), crc32(0, label)};
  file.append(y.local_header() + label);

  const std::string directory = x.directory_entry() + y.directory_entry();
  const std::string members = little_endian(2, 2);
  file.append(directory + "PK\5\6" + little_endian(0, 4) + members + members +
              little_endian(directory.size(), 4) + little_endian(file.size(), 4) + little_endian(0, 2));
  file.overwrite(0, x.local_header());
}

void read_npz(FileReader& file) {
  const std::string header = file.take(local_header_bytes);
  const auto field = [&](std::size_t offset, std::size_t bytes) {
    return from_little_endian(header.substr(offset, bytes));
  };
  if (!header.starts_with(local_signature)) {
    file.fail("does not start as an npz file does");
  }
  constexpr int sizes_follow_the_data = 8;
  if (field(8, 2) != 0 || (field(6, 2) & sizes_follow_the_data) != 0) {
    throw Unavailable(
        fmt::format("{} is compressed or streamed, unlike the workload's files", file.path().string()));
  }
  file.take(field(26, 2));
  const std::string extra = file.take(field(28, 2));
  // numpy puts the size in a Zip64 field.
  const bool is_zip64 = extra.size() >= 12 && extra.starts_with("\1\0"s);
  const std::uint64_t bytes = is_zip64 ? from_little_endian(extra.substr(4, 8)) : field(22, 4);
  if (bytes == 0 || file.checksum_of_next(bytes, crc32) != field(14, 4)) {
    file.fail("fails its CRC-32");
  }
}

}  // namespace sb::mlperf
