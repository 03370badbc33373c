#pragma once

#include "benchmarks/storage/mlperf/data_file.hpp"

// The files of DLIO, the program behind MLPerf Storage. Each program reads those of the other.
namespace sb::mlperf {

/// A sample is a matrix of random bytes.
struct Image {
  std::size_t rows;
  std::size_t columns;
  std::uint64_t seed;

  std::size_t bytes() const { return rows * columns; }
};

/// A whole file, with the image as `x` and a label as `y`. The image is below 4 GB.
void write_npz(NewFile& file, const Image& image);
/// Checks the file's first array.
void read_npz(FileReader& file);

/// One record: a tf.train.Example with the features `image` and `size`.
void write_tfrecord(NewFile& file, const Image& image);
/// Checks the next record.
void read_tfrecord(FileReader& file);

}  // namespace sb::mlperf
