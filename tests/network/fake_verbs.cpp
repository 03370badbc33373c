// Refuses what the verbs manual pages forbid: a skipped state, a missing attribute, an overfull queue, a
// wrong key.

#include "tests/network/fake_verbs.hpp"

#include <infiniband/verbs.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstring>
#include <deque>
#include <mutex>

#undef ibv_query_port

namespace sb::test {

FakeFabric& fake_fabric() {
  static FakeFabric fabric;
  return fabric;
}

}  // namespace sb::test

namespace {

using sb::test::fake_fabric;
using sb::test::FakeAdapter;
using enum FakeAdapter::Defect;

struct Device : ibv_device {
  int index = 0;
};

struct Region : ibv_mr {
  std::uint64_t address = 0;
  std::byte* bytes = nullptr;
};

struct Completions : ibv_cq {
  std::deque<ibv_wc> entries;
};

struct Request {
  ibv_send_wr work;
  ibv_sge piece;
};

struct Connection : ibv_qp {
  ibv_qp_cap limits{};
  ibv_qp_attr route{.path_mtu = IBV_MTU_256};
  std::deque<Request> sends;
  std::deque<ibv_sge> receives;
  /// A request keeps its place in the queue until its own completion, or a later one, is polled.
  std::uint32_t places_taken = 0;
  std::uint32_t unsignalled = 0;
  std::chrono::steady_clock::time_point busy_until;
};

/// The CPU cannot touch its address, as with a real GPU.
struct GpuAllocation {
  int gpu = 0;
  std::vector<std::byte> bytes;
};

std::mutex lock;
std::deque<Device> devices;
std::map<std::uint32_t, Region> regions;
std::map<std::uint32_t, Connection> connections;
std::map<std::uint64_t, GpuAllocation, std::greater<>> gpu_memory;
std::uint32_t next_number = 1;
thread_local int* current_gpu = nullptr;

int index_of(const ibv_context* context) {
  return static_cast<const Device*>(context->device)->index;
}

const FakeAdapter& adapter_of(const ibv_context* context) {
  return fake_fabric().adapters.at(index_of(context));
}

std::byte* on_gpu(std::uint64_t address) {
  auto& [start, allocation] = *gpu_memory.lower_bound(address);
  return &allocation.bytes.at(address - start);
}

std::byte* reach(std::uint32_t key, std::uint64_t address, std::size_t bytes) {
  const auto found = regions.find(key);
  const bool inside = found != regions.end() && address >= found->second.address &&
                      address + bytes <= found->second.address + found->second.length;
  return inside ? found->second.bytes + (address - found->second.address) : nullptr;
}

bool addresses(const Connection& from, const Connection& to) {
  const ibv_ah_attr& route = from.route.ah_attr;
  const auto number = static_cast<std::uint8_t>(index_of(to.context) + 1);
  return from.route.dest_qp_num == to.qp_num && from.route.sq_psn == to.route.rq_psn &&
         adapter_of(from.context).defect != CutOff &&
         (adapter_of(from.context).roce ? route.is_global != 0 && route.grh.dgid.raw[15] == number
                                        : route.dlid == number);
}

ibv_wc_status deliver(const Request& request, Connection& peer) {
  const auto& [work, piece] = request;
  std::byte* local = reach(piece.lkey, piece.addr, piece.length);
  std::byte* remote = work.opcode == IBV_WR_SEND
                          ? reach(peer.receives.front().lkey, peer.receives.front().addr, piece.length)
                          : reach(work.wr.rdma.rkey, work.wr.rdma.remote_addr, piece.length);
  if (local == nullptr || remote == nullptr) {
    return IBV_WC_REM_ACCESS_ERR;
  }
  if (adapter_of(peer.context).defect != LosesData) {
    std::memcpy(work.opcode == IBV_WR_RDMA_READ ? local : remote,
                work.opcode == IBV_WR_RDMA_READ ? remote : local, piece.length);
  }
  return IBV_WC_SUCCESS;
}

void advance(Connection& connection) {
  const auto found = connections.find(connection.route.dest_qp_num);
  Connection* peer = found == connections.end() ? nullptr : &found->second;
  for (; !connection.sends.empty() && adapter_of(connection.context).defect != Silent;
       connection.sends.pop_front()) {
    const ibv_send_wr& work = connection.sends.front().work;
    const bool takes_receive = work.opcode == IBV_WR_SEND || work.opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
    ibv_wc_status status = IBV_WC_RETRY_EXC_ERR;
    if (peer != nullptr && addresses(connection, *peer) && addresses(*peer, connection)) {
      if ((takes_receive && peer->receives.empty()) ||
          std::chrono::steady_clock::now() < connection.busy_until) {
        return;
      }
      if (adapter_of(connection.context).defect == Slow || adapter_of(peer->context).defect == Slow) {
        connection.busy_until = std::chrono::steady_clock::now() + std::chrono::milliseconds(30);
      }
      status = deliver(connection.sends.front(), *peer);
      if (takes_receive) {
        peer->receives.pop_front();
        static_cast<Completions*>(peer->recv_cq)->entries.push_back({.opcode = IBV_WC_RECV});
      }
    }
    ++connection.unsignalled;
    if (status != IBV_WC_SUCCESS || (work.send_flags & IBV_SEND_SIGNALED) != 0) {
      static_cast<Completions*>(connection.send_cq)
          ->entries.push_back({.wr_id = work.wr_id, .status = status, .byte_len = connection.unsignalled});
      connection.unsignalled = 0;
    }
  }
}

int post_send(ibv_qp* pair, ibv_send_wr* work, ibv_send_wr** /*refused*/) {
  const std::scoped_lock hold(lock);
  auto& connection = *static_cast<Connection*>(pair);
  const bool too_long =
      (work->send_flags & IBV_SEND_INLINE) != 0 && work->sg_list->length > connection.limits.max_inline_data;
  if (pair->state != IBV_QPS_RTS || too_long || ++connection.places_taken > connection.limits.max_send_wr) {
    return EINVAL;
  }
  connection.sends.push_back({*work, *work->sg_list});
  return 0;
}

int post_receive(ibv_qp* pair, ibv_recv_wr* work, ibv_recv_wr** /*refused*/) {
  const std::scoped_lock hold(lock);
  auto& connection = *static_cast<Connection*>(pair);
  connection.receives.push_back(*work->sg_list);
  return pair->state == IBV_QPS_RESET || connection.receives.size() > connection.limits.max_recv_wr ? EINVAL
                                                                                                    : 0;
}

int poll(ibv_cq* queue, int most, ibv_wc* found) {
  const std::scoped_lock hold(lock);
  auto& connection = *static_cast<Connection*>(queue->cq_context);
  advance(connection);
  std::deque<ibv_wc>& entries = static_cast<Completions*>(queue)->entries;
  int count = 0;
  for (; count < most && !entries.empty(); entries.pop_front()) {
    connection.places_taken -= entries.front().byte_len;
    found[count++] = entries.front();
  }
  return count;
}

ibv_mr* add_region(ibv_pd* domain, std::uint64_t address, std::size_t bytes, bool takes_gpu_memory) {
  const std::scoped_lock hold(lock);
  const bool is_gpu = gpu_memory.contains(address);
  if (adapter_of(domain->context).defect == NoLockedMemory || (is_gpu && !takes_gpu_memory)) {
    errno = is_gpu ? EFAULT : ENOMEM;
    return nullptr;
  }
  if (is_gpu) {
    fake_fabric().gpu_registered[adapter_of(domain->context).name] = gpu_memory[address].gpu;
  }
  const std::uint32_t key = next_number++;
  return &(regions[key] = {{.length = bytes, .lkey = key, .rkey = key},
                           address,
                           is_gpu ? on_gpu(address) : std::bit_cast<std::byte*>(address)});
}

template <class Object>
int destroy(Object* object) {
  delete object;
  return 0;
}

}  // namespace

ibv_device** ibv_get_device_list(int* num_devices) {
  const std::scoped_lock hold(lock);
  *num_devices = static_cast<int>(fake_fabric().adapters.size());
  auto** list = new ibv_device*[*num_devices + 1]();
  for (int index = 0; index < *num_devices; ++index) {
    list[index] =
        &devices.emplace_back(Device{{.node_type = IBV_NODE_CA, .transport_type = IBV_TRANSPORT_IB}, index});
    std::ranges::copy(fake_fabric().adapters[index].name, list[index]->name);
  }
  return list;
}

void ibv_free_device_list(ibv_device** list) {
  delete[] list;
}

ibv_context* ibv_open_device(ibv_device* device) {
  return new ibv_context{.device = device,
                         .ops = {.poll_cq = poll, .post_send = post_send, .post_recv = post_receive}};
}

int ibv_close_device(ibv_context* context) {
  return destroy(context);
}

int ibv_query_device(ibv_context* /*context*/, ibv_device_attr* device_attr) {
  *device_attr = {.max_qp_rd_atom = 16, .max_qp_init_rd_atom = 16, .phys_port_cnt = 1};
  return 0;
}

int ibv_query_port(ibv_context* context, std::uint8_t /*port*/, _compat_ibv_port_attr* port_attr) {
  const FakeAdapter& adapter = adapter_of(context);
  *reinterpret_cast<ibv_port_attr*>(port_attr) = {
      .state = adapter.defect == LinkDown ? IBV_PORT_DOWN : IBV_PORT_ACTIVE,
      .max_mtu = IBV_MTU_4096,
      .active_mtu = IBV_MTU_4096,
      .gid_tbl_len = 8,
      .lid = static_cast<std::uint16_t>(adapter.roce ? 0 : index_of(context) + 1),
      .link_layer =
          static_cast<std::uint8_t>(adapter.roce ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND)};
  return 0;
}

/// As on a ConnectX: a link-local address for RoCE v1 and v2, then an IPv4 address for both.
int _ibv_query_gid_ex(ibv_context* context, std::uint32_t port_num, std::uint32_t gid_index,
                      ibv_gid_entry* entry, std::uint32_t /*flags*/, std::size_t /*size*/) {
  *entry = {.gid_index = gid_index,
            .port_num = port_num,
            .gid_type = gid_index % 2 == 0 ? IBV_GID_TYPE_ROCE_V1 : IBV_GID_TYPE_ROCE_V2};
  std::memcpy(&entry->gid.raw[gid_index < 2 ? 0 : 10], gid_index < 2 ? "\xfe\x80" : "\xff\xff", 2);
  entry->gid.raw[15] = index_of(context) + 1;
  return gid_index < 4 ? 0 : ENODATA;
}

const char* ibv_port_state_str(ibv_port_state /*state*/) {
  return "down";
}

const char* ibv_wc_status_str(ibv_wc_status status) {
  return status == IBV_WC_RETRY_EXC_ERR ? "transport retry counter exceeded" : "remote access error";
}

ibv_pd* ibv_alloc_pd(ibv_context* context) {
  return new ibv_pd{.context = context};
}

int ibv_dealloc_pd(ibv_pd* pd) {
  return destroy(pd);
}

ibv_mr* ibv_reg_mr_iova2(ibv_pd* pd, void* /*addr*/, std::size_t length, std::uint64_t iova,
                         unsigned /*access*/) {
  return add_region(pd, iova, length, fake_fabric().has_peer_memory);
}

ibv_mr* ibv_reg_dmabuf_mr(ibv_pd* pd, std::uint64_t /*offset*/, std::size_t length, std::uint64_t iova,
                          int fd, int /*access*/) {
  return add_region(pd, iova, length, fd >= 0);
}

int ibv_dereg_mr(ibv_mr* mr) {
  const std::scoped_lock hold(lock);
  regions.erase(std::uint32_t{mr->lkey});
  return 0;
}

ibv_cq* ibv_create_cq(ibv_context* context, int /*cqe*/, void* /*owner*/, ibv_comp_channel* /*channel*/,
                      int /*vector*/) {
  return new Completions{{.context = context}};
}

int ibv_destroy_cq(ibv_cq* cq) {
  return destroy(static_cast<Completions*>(cq));
}

ibv_qp* ibv_create_qp(ibv_pd* pd, ibv_qp_init_attr* qp_init_attr) {
  const std::scoped_lock hold(lock);
  const std::uint32_t number = next_number++;
  Connection& made = connections[number] = {{.context = pd->context,
                                             .send_cq = qp_init_attr->send_cq,
                                             .recv_cq = qp_init_attr->recv_cq,
                                             .qp_num = number,
                                             .qp_type = qp_init_attr->qp_type},
                                            qp_init_attr->cap};
  made.send_cq->cq_context = &made;
  return &made;
}

int ibv_destroy_qp(ibv_qp* qp) {
  const std::scoped_lock hold(lock);
  connections.erase(std::uint32_t{qp->qp_num});
  return 0;
}

int ibv_modify_qp(ibv_qp* qp, ibv_qp_attr* attr, int attr_mask) {
  const std::map<ibv_qp_state, int> required = {
      {IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS},
      {IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                        IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER},
      {IBV_QPS_RTS,
       IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_TIMEOUT}};
  if (attr->qp_state != qp->state + 1 || attr_mask != (required.at(attr->qp_state) | IBV_QP_STATE)) {
    return EINVAL;
  }
  const std::scoped_lock hold(lock);
  ibv_qp_attr& route = static_cast<Connection*>(qp)->route;
  if (attr->qp_state == IBV_QPS_RTR) {
    route = *attr;
    fake_fabric().gid_used = route.ah_attr.is_global != 0 ? route.ah_attr.grh.sgid_index : -1;
  }
  route.sq_psn = attr->sq_psn;
  qp->state = attr->qp_state;
  return 0;
}

// The CUDA driver.
// NOLINTBEGIN(readability-identifier-naming): NVIDIA chose the names.
extern "C" {

int cuInit(unsigned /*flags*/) {
  return 0;
}

int cuGetErrorString(int /*status*/, const char** text) {
  *text = "invalid device ordinal";
  return 0;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return ordinal < fake_fabric().gpus ? 0 : 101;
}

int cuDevicePrimaryCtxRetain(int** context, int device) {
  static std::array<int, 2> contexts = {0, 1};
  *context = &contexts.at(device);
  return 0;
}

int cuDevicePrimaryCtxRelease_v2(int /*device*/) {
  return 0;
}

int cuCtxSetCurrent(int* context) {
  current_gpu = context;
  return 0;
}

int cuMemAlloc_v2(std::uint64_t* address, std::size_t bytes) {
  const std::scoped_lock hold(lock);
  *address =
      reinterpret_cast<std::uintptr_t>(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  gpu_memory[*address] = {*current_gpu, std::vector<std::byte>(bytes)};
  return 0;
}

int cuMemFree_v2(std::uint64_t address) {
  const std::scoped_lock hold(lock);
  return munmap(std::bit_cast<void*>(address), gpu_memory.extract(address).mapped().bytes.size());
}

int cuPointerSetAttribute(const void* /*value*/, int /*attribute*/, std::uint64_t /*address*/) {
  return 0;
}

int cuMemGetHandleForAddressRange(int* handle, std::uint64_t /*address*/, std::size_t /*bytes*/, int /*type*/,
                                  std::uint64_t /*flags*/) {
  *handle = fake_fabric().has_dma_buf ? memfd_create("dma-buf", 0) : -1;
  return *handle >= 0 ? 0 : 801;
}

int cuMemcpyHtoD_v2(std::uint64_t to, const void* from, std::size_t bytes) {
  const std::scoped_lock hold(lock);
  std::memcpy(on_gpu(to), from, bytes);
  return 0;
}

int cuMemcpyDtoH_v2(void* to, std::uint64_t from, std::size_t bytes) {
  const std::scoped_lock hold(lock);
  std::memcpy(to, on_gpu(from), bytes);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
