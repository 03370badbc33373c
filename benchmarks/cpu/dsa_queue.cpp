#include "benchmarks/cpu/dsa_queue.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/time.hpp"
#include "dsa_portal.hpp"
#include "os/files.hpp"

namespace sb::dsa {
namespace {

constexpr std::size_t portal_bytes = 4096;
/// The largest copy that a descriptor can hold takes about a second on the slowest memory.
constexpr Seconds patience{30};
constexpr std::uint32_t report_completion = IDXD_OP_FLAG_CRAV | IDXD_OP_FLAG_RCR;

std::uint64_t address_of(const void* pointer) {
  return std::bit_cast<std::uintptr_t>(pointer);
}

void unmap_portal(void* portal) {
  munmap(portal, portal_bytes);
}

}  // namespace

std::vector<QueueInfo> find_queues(const std::filesystem::path& root) {
  const std::filesystem::path bus = root / "sys/bus/dsa/devices";
  std::vector<QueueInfo> queues;
  std::error_code no_such_folder;
  // The bus also carries IAA's queues, whose device files are elsewhere.
  for (const auto& entry : std::filesystem::directory_iterator(root / "dev/dsa", no_such_folder)) {
    const std::string name = entry.path().filename();
    const auto text = [&](const char* attribute) {
      return os::read_attribute(bus / name / attribute).value_or("0");
    };
    const auto number = [&](const char* attribute) {
      return static_cast<std::size_t>(parse_integer(text(attribute)));
    };
    if (text("state") != "enabled" || text("type") != "user" || number("size") == 0 ||
        number("max_transfer_size") == 0) {
      continue;
    }
    // wq<m>.<n> belongs to dsa<m>.
    const std::string device = "dsa" + name.substr(2, name.find('.') - 2);
    queues.push_back({.device = entry.path(),
                      .numa_node = static_cast<int>(
                          parse_integer(os::read_attribute(bus / device / "numa_node").value_or("-1"))),
                      .shared = text("mode") == "shared",
                      .blocks_on_fault = number("block_on_fault") == 1,
                      .depth = number("size"),
                      .largest_copy = std::min<std::size_t>(number("max_transfer_size"), 1U << 31),
                      .largest_batch = std::max<std::size_t>(number("max_batch_size"), 1)});
  }
  return queues;
}

Queue::Queue(QueueInfo info)
    : info_(std::move(info)),
      file_(open(info_.device.c_str(), O_RDWR | O_CLOEXEC)),
      portal_(nullptr, unmap_portal) {
  if (file_.get() < 0) {
    throw Unavailable(fmt::format("{} cannot be opened: {}", info_.device.string(), std::strerror(errno)));
  }
  // On the first DSA devices the kernel maps the portal only for those with CAP_SYS_RAWIO.
  if (has_portal_instructions) {
    void* portal = mmap(nullptr, portal_bytes, PROT_WRITE, MAP_SHARED | MAP_POPULATE, file_.get(), 0);
    portal_.reset(portal == MAP_FAILED ? nullptr : portal);
  }
}

void Queue::copy(std::span<const Copy> copies, bool as_batches) {
  describe(copies, as_batches ? info_.largest_batch : 1);
  // A dedicated queue drops what it has no room for.
  std::size_t finished = 0;
  for (std::size_t next = 0; next < submissions_.size(); ++next) {
    if (next - finished == info_.depth) {
      finish(submissions_[finished++]);
    }
    const Submission& submission = submissions_[next];
    submit(submission.count > 1 ? submission.batch : descriptors_[submission.first]);
  }
  while (finished < submissions_.size()) {
    finish(submissions_[finished++]);
  }
}

void Queue::describe(std::span<const Copy> copies, std::size_t batch_size) {
  descriptors_.clear();
  for (const Copy& copy : copies) {
    for (std::size_t done = 0; done < copy.bytes; done += info_.largest_copy) {
      dsa_hw_desc& piece = descriptors_.emplace_back().fields;
      piece.opcode = DSA_OPCODE_MEMMOVE;
      piece.flags = report_completion | (info_.blocks_on_fault ? IDXD_OP_FLAG_BOF : 0);
      piece.src_addr = address_of(copy.source + done);
      piece.dst_addr = address_of(copy.destination + done);
      piece.xfer_size = std::min(info_.largest_copy, copy.bytes - done);
    }
  }
  records_.clear();
  records_.resize(descriptors_.size());
  for (std::size_t index = 0; index < descriptors_.size(); ++index) {
    descriptors_[index].fields.completion_addr = address_of(&records_[index]);
  }

  submissions_.clear();
  submissions_.resize((descriptors_.size() + batch_size - 1) / batch_size);
  for (std::size_t first = 0; Submission& submission : submissions_) {
    submission.first = first;
    submission.count = std::min(batch_size, descriptors_.size() - first);
    dsa_hw_desc& batch = submission.batch.fields;
    batch.opcode = DSA_OPCODE_BATCH;
    batch.flags = report_completion;
    batch.desc_list_addr = address_of(&descriptors_[first]);
    batch.desc_count = submission.count;
    batch.completion_addr = address_of(&submission.batch_record);
    first += batch_size;
  }
}

void Queue::submit(const Descriptor& descriptor) {
  const auto accepted = [&] {
    if (portal_) {
      return write_portal(portal_.get(), &descriptor, info_.shared);
    }
    const bool written = write(file_.get(), &descriptor, sizeof descriptor) >= 0;
    if (!written && errno != EAGAIN) {
      const bool is_batch = descriptor.fields.opcode == DSA_OPCODE_BATCH;
      throw Unavailable(fmt::format("{} takes no descriptor: {}{}", info_.device.string(),
                                    std::strerror(errno),
                                    is_batch ? "; on this device a batch needs CAP_SYS_RAWIO" : ""));
    }
    return written;
  };
  for (const Instant deadline = Clock::now() + patience; !accepted();) {
    if (Clock::now() > deadline) {
      fail(fmt::format("stayed full for {} s", patience.count()));
    }
  }
}

void Queue::finish(Submission& submission) {
  if (submission.count > 1) {
    const std::uint8_t status = wait_for(submission.batch_record);
    if (status == DSA_COMP_SUCCESS) {
      return;
    }
    if (status != DSA_COMP_BATCH_FAIL && status != DSA_COMP_BATCH_PAGE_FAULT) {
      fail(fmt::format("ended a batch with status {:#04x}", status));
    }
  }
  for (std::size_t index = submission.first; index < submission.first + submission.count; ++index) {
    // A batch that ended early never started its last descriptors.
    if (submission.count > 1 && records_[index].fields.status == DSA_COMP_NONE) {
      submit(descriptors_[index]);
    }
    finish_copy(index);
  }
}

/// Without block_on_fault the device stops at a page that is not mapped, and leaves the rest to us.
void Queue::finish_copy(std::size_t index) {
  dsa_hw_desc& piece = descriptors_[index].fields;
  dsa_completion_record& record = records_[index].fields;
  constexpr int most_faults_in_one_place = 16;
  int faults_in_one_place = 0;
  for (std::uint8_t status = 0; (status = wait_for(records_[index])) != DSA_COMP_SUCCESS;) {
    faults_in_one_place = record.bytes_completed == 0 ? faults_in_one_place + 1 : 0;
    if (status != DSA_COMP_PAGE_FAULT_NOBOF || faults_in_one_place > most_faults_in_one_place) {
      fail(fmt::format("ended a copy with status {:#04x}", status));
    }
    volatile auto* page = std::bit_cast<volatile std::byte*>(static_cast<std::uintptr_t>(record.fault_addr));
    const std::byte content = *page;
    if ((record.status & DSA_COMP_STATUS_WRITE) != 0) {
      *page = content;
    }
    piece.src_addr += record.bytes_completed;
    piece.dst_addr += record.bytes_completed;
    piece.xfer_size -= record.bytes_completed;
    record.status = DSA_COMP_NONE;
    submit(descriptors_[index]);
  }
}

std::uint8_t Queue::wait_for(const Record& record) const {
  for (const Instant deadline = Clock::now() + patience; record.fields.status == DSA_COMP_NONE;) {
    if (Clock::now() > deadline) {
      fail(fmt::format("did not finish a copy in {} s", patience.count()));
    }
  }
  std::atomic_thread_fence(std::memory_order_acquire);
  return record.fields.status & DSA_COMP_STATUS_MASK;
}

void Queue::fail(const std::string& what) const {
  throw Fault(fmt::format("failed: the DSA work queue {} {}", info_.device.filename().string(), what));
}

}  // namespace sb::dsa
