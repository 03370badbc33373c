#include "benchmarks/network/verbs/queue_pair.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>
#include <sstream>

#include "core/error.hpp"

namespace sb::network {
namespace {

// The transport's timers are perftest's, so that a lossy link costs the same in both.
constexpr std::uint8_t ack_timeout_67_ms = 14;
constexpr std::uint8_t not_ready_wait_640_us = 12;
constexpr std::uint8_t most_retries = 7;
constexpr std::uint32_t longest_inline = 220;
constexpr std::uint8_t hop_limit = 255;
constexpr std::uint32_t packet_number_mask = 0xffffff;

/// Lowers `inline_bytes` to 0 for an adapter that takes less.
ibv_qp* create_pair(const Port& port, ibv_cq* completions, std::uint32_t& inline_bytes) {
  ibv_qp_init_attr wishes{.send_cq = completions,
                          .recv_cq = completions,
                          .cap = {.max_send_wr = QueuePair::send_depth,
                                  .max_recv_wr = QueuePair::receive_depth,
                                  .max_send_sge = 1,
                                  .max_recv_sge = 1,
                                  .max_inline_data = inline_bytes},
                          .qp_type = IBV_QPT_RC};
  ibv_qp* pair = SB_VERBS(ibv_create_qp)(port.domain.get(), &wishes);
  if (pair == nullptr && inline_bytes > 0) {
    wishes.cap.max_inline_data = inline_bytes = 0;
    pair = SB_VERBS(ibv_create_qp)(port.domain.get(), &wishes);
  }
  return pair;
}

void move_to(ibv_qp* pair, ibv_qp_attr attributes, int mask, std::string_view action) {
  require_success(SB_VERBS(ibv_modify_qp)(pair, &attributes, IBV_QP_STATE | mask), action);
}

std::uint8_t reads_served(const Port& port) {
  return std::min(port.limits.max_qp_rd_atom, 255);
}

}  // namespace

QueuePair::QueuePair(const Port& port, const Memory& memory, bool inline_small)
    : port_(port),
      base_(memory.address()),
      region_(memory.region()),
      completions_(
          own(SB_VERBS(ibv_create_cq)(port.context.get(), send_depth + receive_depth, nullptr, nullptr, 0),
              SB_VERBS(ibv_destroy_cq), "make a completion queue")),
      inline_bytes_(inline_small ? longest_inline : 0),
      pair_(own(create_pair(port, completions_.get(), inline_bytes_), SB_VERBS(ibv_destroy_qp),
                "make a queue pair")),
      first_packet_(std::random_device()() & packet_number_mask) {
  move_to(pair_.get(),
          {.qp_state = IBV_QPS_INIT,
           .path_mtu = port.state.active_mtu,
           .qp_access_flags = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE,
           .port_num = static_cast<std::uint8_t>(port.number)},
          IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS, "set up a queue pair");
}

std::string QueuePair::address() const {
  const ibv_gid gid = port_.gid.value_or(ibv_gid_entry{}).gid;
  return fmt::format("{} {} {} {} {} {} {} {} {}", pair_->qp_num, first_packet_, port_.state.lid,
                     gid.global.subnet_prefix, gid.global.interface_id,
                     static_cast<int>(port_.state.active_mtu), reads_served(port_), base_, region_.rkey);
}

void QueuePair::connect(const std::string& peer_address) {
  ibv_qp_attr receiving{.qp_state = IBV_QPS_RTR,
                        .path_mtu = port_.state.active_mtu,
                        .max_dest_rd_atomic = reads_served(port_),
                        .min_rnr_timer = not_ready_wait_640_us};
  ibv_ah_attr& route = receiving.ah_attr;
  int peer_mtu = 0;
  int peer_reads = 0;
  std::istringstream(peer_address) >> receiving.dest_qp_num >> receiving.rq_psn >> route.dlid >>
      route.grh.dgid.global.subnet_prefix >> route.grh.dgid.global.interface_id >> peer_mtu >> peer_reads >>
      peer_base_ >> peer_key_;
  receiving.path_mtu = std::min(receiving.path_mtu, static_cast<ibv_mtu>(peer_mtu));
  route.port_num = port_.number;
  if (port_.gid) {
    route.is_global = 1;
    route.grh.sgid_index = port_.gid->gid_index;
    route.grh.hop_limit = hop_limit;
  }
  move_to(pair_.get(), receiving,
          IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
              IBV_QP_MIN_RNR_TIMER,
          "find a route to the other end");
  move_to(pair_.get(),
          {.qp_state = IBV_QPS_RTS,
           .path_mtu = receiving.path_mtu,
           .sq_psn = first_packet_,
           .max_rd_atomic = static_cast<std::uint8_t>(std::min(port_.limits.max_qp_init_rd_atom, peer_reads)),
           .timeout = ack_timeout_67_ms,
           .retry_cnt = most_retries,
           .rnr_retry = most_retries},
          IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY,
          "make a queue pair ready to send");
}

void QueuePair::post(ibv_wr_opcode opcode, std::size_t offset, std::size_t peer_offset, std::uint32_t bytes,
                     int completes) {
  ibv_sge piece{.addr = base_ + offset, .length = bytes, .lkey = region_.lkey};
  ibv_send_wr request{.wr_id = static_cast<std::uint64_t>(completes),
                      .sg_list = &piece,
                      .num_sge = 1,
                      .opcode = opcode,
                      .wr = {.rdma = {.remote_addr = peer_base_ + peer_offset, .rkey = peer_key_}}};
  if (completes > 0) {
    request.send_flags |= IBV_SEND_SIGNALED;
  }
  if (bytes <= inline_bytes_ && opcode != IBV_WR_RDMA_READ) {
    request.send_flags |= IBV_SEND_INLINE;
  }
  ibv_send_wr* refused = nullptr;
  require_success(ibv_post_send(pair_.get(), &request, &refused), "post a request");
}

void QueuePair::post_receive(std::size_t offset, std::uint32_t bytes) {
  ibv_sge piece{.addr = base_ + offset, .length = bytes, .lkey = region_.lkey};
  ibv_recv_wr request{.sg_list = &piece, .num_sge = 1};
  ibv_recv_wr* refused = nullptr;
  require_success(ibv_post_recv(pair_.get(), &request, &refused), "post a receive");
}

bool QueuePair::poll() {
  std::array<ibv_wc, 16> batch;
  const int count = ibv_poll_cq(completions_.get(), batch.size(), batch.data());
  if (count < 0) {
    throw Fault("its completion queue broke");
  }
  for (const ibv_wc& completion : std::span(batch).first(count)) {
    if (completion.status != IBV_WC_SUCCESS) {
      throw Fault(fmt::format("a request ended with '{}'", SB_VERBS(ibv_wc_status_str)(completion.status)));
    }
    if ((completion.opcode & IBV_WC_RECV) != 0) {
      ++received_;
    } else {
      completed_ += static_cast<std::int64_t>(completion.wr_id);
    }
  }
  return count > 0;
}

}  // namespace sb::network
