#!/usr/bin/env bash
# Usage: plant_fault.sh KIND [HOST [HOST]]
# Breaks the cluster of with_hosts.sh, and works only inside it.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
[[ $(hostname) == front && -e /run/keys/sshd_config ]] || { echo "run it under with_hosts.sh" >&2; exit 2; }

kind=$1 host=${2-}
# Twice, in case a process has forked in between.
signal_host() { for _ in 1 2; do ip netns pids "$host" | xargs -r kill "-$1" 2>/dev/null || true; done; }
signal_on_host() { pkill "-$1" -x "$2" --nslist net --ns "$(ip netns pids "$host" | head -1)"; }
relay='^[^ ]*/sb-agent [^ ]* relay'

# Sets how fast a host sends; with a third word, it sends that fast only to that host.
shape() {
  local tc=(tc -n "$1") class=1:1
  "${tc[@]}" qdisc show dev eth0 | grep -q htb || "${tc[@]}" qdisc add dev eth0 root handle 1: htb default 1
  if (($# == 3)); then
    class=1:2
    "${tc[@]}" filter add dev eth0 parent 1: protocol ip u32 match ip dst "$(getent hosts "$3" | cut -d' ' -f1)" flowid $class
  fi
  "${tc[@]}" class replace dev eth0 parent 1: classid $class htb rate "$2" burst 32k cburst 32k quantum 1514
}

case $kind in
  dead) signal_host KILL ;;
  frozen) signal_host STOP ;;
  thawed) signal_host CONT ;;
  cut-off) ip link set "$host" nomaster ;;
  front-cut-off) ip link set switch down ;;
  reconnected) ip link set "$host" master switch ;;
  # ssh and Open MPI's daemon get through, and the ranks' own connections do not.
  mpi-blocked) ip netns exec "$host" nft 'table inet mpi {
    chain in { type filter hook input priority 0; tcp dport 1024-1279 drop; }
    chain out { type filter hook output priority 0; tcp dport 1024-1279 drop; }; }' ;;
  agent-killed) signal_on_host KILL sb-agent ;;
  daemon-killed) signal_on_host KILL orted ;;
  supervisor-killed) signal_on_host KILL sb-supervisor ;;
  supervisor-frozen) signal_on_host STOP sb-supervisor ;;
  relay-killed) pkill -KILL -f "$relay" ;;
  relay-frozen) pkill -STOP -f "$relay" ;;
  mpirun-killed) pkill -KILL -x mpirun ;;
  # With every link held well below what the CPUs can move, a busy machine does not show in the figures.
  even-links) for each in $(ip netns list | cut -d' ' -f1); do shape "$each" 80mbit; done ;;
  slow-host) shape "$host" 16mbit ;;
  slow-link) shape "$host" 16mbit "$3" ;;
  *) echo "unknown fault '$kind'" >&2; exit 2 ;;
esac
