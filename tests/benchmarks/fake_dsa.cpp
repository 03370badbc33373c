#include "tests/benchmarks/fake_dsa.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <cstring>

namespace sb::test {
namespace {

template <class Target>
Target* at(std::uint64_t address) {
  return std::bit_cast<Target*>(address);
}

}  // namespace

std::uint8_t FakeDsa::copy_faithfully(const dsa_hw_desc& copy, dsa_completion_record& /*record*/) {
  std::memcpy(at<void>(copy.dst_addr), at<void>(copy.src_addr), copy.xfer_size);
  return DSA_COMP_SUCCESS;
}

FakeDsa::FakeDsa(Engine engine) : engine_(std::move(engine)) {
  for (const auto& [name, value] :
       std::map<std::string, std::string>{{"dsa0/numa_node", "0"},
                                          {"wq0.0/state", "enabled"},
                                          {"wq0.0/type", "user"},
                                          {"wq0.0/mode", "dedicated"},
                                          {"wq0.0/size", std::to_string(depth)},
                                          {"wq0.0/block_on_fault", "0"},
                                          {"wq0.0/max_transfer_size", std::to_string(largest_copy)},
                                          {"wq0.0/max_batch_size", std::to_string(largest_batch)}}) {
    root_.write("sys/bus/dsa/devices/" + name, value + '\n');
  }
  const std::filesystem::path file = root_.path("dev/dsa/wq0.0");
  std::filesystem::create_directories(file.parent_path());
  os::checked(mkfifo(file.c_str(), 0600), "mkfifo");
  pipe_ = os::FileDescriptor(open(file.c_str(), O_RDWR));
  device_ = std::jthread([this] {
    for (dsa_hw_desc descriptor{};
         read(pipe_.get(), &descriptor, sizeof descriptor) > 0 && descriptor.opcode != DSA_OPCODE_NOOP;) {
      execute(descriptor);
    }
  });
}

FakeDsa::~FakeDsa() {
  const dsa_hw_desc last{};
  std::ignore = write(pipe_.get(), &last, sizeof last);
}

std::uint8_t FakeDsa::execute(const dsa_hw_desc& descriptor) {
  auto& record = *at<dsa_completion_record>(descriptor.completion_addr);
  std::uint8_t status = DSA_COMP_XFER_ERANGE;
  if (descriptor.flags != (IDXD_OP_FLAG_CRAV | IDXD_OP_FLAG_RCR)) {
    status = DSA_COMP_INVALID_FLAGS;
  } else if (descriptor.completion_addr % 32 != 0) {
    status = DSA_COMP_CRA_ALIGN;
  } else if (descriptor.opcode == DSA_OPCODE_BATCH) {
    status = execute_batch(descriptor);
  } else if (descriptor.xfer_size > 0 && descriptor.xfer_size <= largest_copy) {
    status = engine_(descriptor, record);
  }
  int waiting_bytes = 0;
  ioctl(pipe_.get(), FIONREAD, &waiting_bytes);
  EXPECT_LT(waiting_bytes / sizeof descriptor, depth) << "a dedicated queue would have dropped a descriptor";
  std::atomic_thread_fence(std::memory_order_release);
  record.status = status;
  return status;
}

std::uint8_t FakeDsa::execute_batch(const dsa_hw_desc& batch) {
  if (batch.desc_count < 2 || batch.desc_count > largest_batch) {
    return DSA_COMP_DESC_CNT_ERANGE;
  }
  if (batch.desc_list_addr % 64 != 0) {
    return DSA_COMP_DESCLIST_ALIGN;
  }
  ++batches_;
  std::uint8_t status = DSA_COMP_SUCCESS;
  for (std::size_t i = 0; i < batch.desc_count; ++i) {
    if (execute(at<dsa_hw_desc>(batch.desc_list_addr)[i]) != DSA_COMP_SUCCESS) {
      status = DSA_COMP_BATCH_FAIL;
    }
  }
  return status;
}

}  // namespace sb::test
