#pragma once

#include <string>
#include <vector>

#include "core/time.hpp"
#include "worker/context.hpp"

namespace sb::gpcnet {

/// What every rank of the group learns of a job.
struct JobOutput {
  /// The program's lines that start with `sb-`, other than signs of progress.
  std::vector<std::string> lines;
  /// Empty if mpirun ended well.
  std::string failure;
};

/// Runs an MPI program with a rank for each rank of the group, in its place and with its environment. Every
/// rank of the group calls it. The job is ended after `patience` without a line.
///
/// The hosts need no ssh access to one another: the first rank's mpirun is given `echo` in place of ssh, and
/// each worker starts the daemon that mpirun would have started there.
JobOutput run_mpi_job(Context& context, const std::vector<std::string>& program, Seconds patience);

}  // namespace sb::gpcnet
