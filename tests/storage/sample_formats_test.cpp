#include "benchmarks/storage/mlperf/sample_formats.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

using namespace mlperf;
using namespace std::string_literals;

/// As TensorFlow 2.15 writes an Example with `size` 2 and `image` "abcd".
const std::string tensorflows_record =
    "\x24\0\0\0\0\0\0\0\x42\x2b\x80\x4d\x0a\x22\x0a\x0d\x0a\x04size\x12\x05\x1a\x03\x0a\x01\x02\x0a\x11\x0a"
    "\x05image"
    "\x12\x08\x0a\x06\x0a\x04"
    "abcd\x4a\xe1\x1d\xbc"s;

class SampleFormats : public testing::Test {
 protected:
  std::string write(const std::string& name, void (*format)(NewFile&, const Image&), const Image& image) {
    NewFile file(box_.path(name));
    format(file, image);
    file.finish();
    return box_.read(name);
  }

  /// Through a buffer that splits every field.
  void read(void (*format)(FileReader&), const std::string& content) {
    box_.write("sample", content);
    FileReader reader(7, [](auto /*bytes*/) {});
    reader.open(box_.path("sample"));
    format(reader);
  }

  Sandbox box_;
};

TEST_F(SampleFormats, ARecordIsTensorFlowsButForItsRandomBytes) {
  const std::string record = write("own", write_tfrecord, {2, 2, 1});
  ASSERT_EQ(record.size(), tensorflows_record.size());
  EXPECT_EQ(record.substr(0, record.size() - 8), tensorflows_record.substr(0, record.size() - 8));
  EXPECT_NO_THROW(read(read_tfrecord, tensorflows_record));
}

TEST_F(SampleFormats, AnyDamageToARecordShows) {
  for (std::size_t i = 0; i < tensorflows_record.size(); ++i) {
    std::string damaged = tensorflows_record;
    damaged[i] ^= 0x10;
    EXPECT_THROW(read(read_tfrecord, damaged), WrongData) << i;
    EXPECT_THROW(read(read_tfrecord, tensorflows_record.substr(0, i)), WrongData) << i;
  }
}

TEST_F(SampleFormats, DamageToAnArrayShows) {
  std::string npz = write("own", write_npz, {30, 40, 1});
  EXPECT_NO_THROW(read(read_npz, npz));
  EXPECT_THROW(read(read_npz, npz.substr(0, 1000)), WrongData);
  EXPECT_THROW(read(read_npz, std::string(npz.size(), '\0')), WrongData);
  npz[1000] ^= 1;
  EXPECT_THROW(read(read_npz, npz), WrongData);
}

TEST_F(SampleFormats, NumpyAndSbReadEachOthersFiles) {
  if (box_.run("/usr/bin/python3 -c 'import numpy'").exit_code != 0) {
    GTEST_SKIP() << "numpy is not installed";
  }
  write("own.npz", write_npz, {1100, 1001, 1});
  box_.write("exchange.py", R"(
import numpy
own = numpy.load("own.npz")
print(own["x"].shape, own["x"].dtype, len(numpy.unique(own["x"])), own["y"])
numpy.savez("plain.npz", x=own["x"][:20], y=[0])
numpy.savez_compressed("small.npz", x=own["x"][:20], y=[0])
)");
  const Finished python = box_.run("/usr/bin/python3 exchange.py");
  EXPECT_EQ(python.out, "(1100, 1001, 1) uint8 256 [0]\n") << python;
  EXPECT_NO_THROW(read(read_npz, box_.read("plain.npz")));
  EXPECT_THROW(read(read_npz, box_.read("small.npz")), Unavailable);
}

TEST_F(SampleFormats, ANewFileReplacesNoneAndLeavesNoHalfOne) {
  box_.write("data/old", "precious");
  EXPECT_EQ(write("data/old", write_npz, {2, 2, 1}), "precious");
  NewFile(box_.path("data/unfinished")).append("x");
  EXPECT_EQ(box_.run("ls -A data").out, "old\n");
}

}  // namespace
}  // namespace sb::test
