#pragma once

#include "gpu/cuda.hpp"

namespace sb::gpu {

/// Holds streams with a kernel that spins until the host lets go. Work queued behind it then starts with
/// no launch gap, and the GPU is never idle between samples, where another process could run unnoticed.
class Gate {
 public:
  Gate();
  ~Gate() { open(); }

  /// The kernel gives up after some milliseconds, so work that synchronises by itself cannot deadlock.
  void hold(cudaStream_t stream) const;
  /// Lets every held stream go.
  void open();

 private:
  /// In host memory that every GPU can read: how often the gate was opened.
  Owned<unsigned*, cudaFreeHost> openings_;
};

}  // namespace sb::gpu
