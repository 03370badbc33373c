#!/usr/bin/env bash
# Usage: with_hosts.sh COUNT COMMAND...
# Runs COMMAND on a front end that reaches the hosts node1..nodeCOUNT by ssh. Each host has its own network
# namespace, host name and sshd, and cannot see the front end's TMPDIR. All of it lives in namespaces that
# end with the command, and no packet leaves them. Needs root; exits 77 (skipped) without.
set -euo pipefail

if [[ $1 != --inside ]]; then
  namespaces=(unshare --net --mount --uts --pid --fork --mount-proc --kill-child)
  if ((EUID != 0)) || ! "${namespaces[@]}" true 2>/dev/null; then
    echo "skipped: making network namespaces needs root"
    exit 77
  fi
  exec "${namespaces[@]}" "$0" --inside "$@"
fi
count=$2
shift 2
PATH=$PATH:/usr/sbin:/sbin

mount -t tmpfs tmpfs /run
mkdir -p /run/{sshd,netns,front,keys}
hostname front
ip link set lo up
ip link add switch type bridge
ip address add 10.77.0.1/16 dev switch
ip link set switch up

ssh-keygen -q -t ed25519 -N '' -f /run/keys/host
ssh-keygen -q -t ed25519 -N '' -f /run/keys/user
cat >/run/keys/sshd_config <<END
HostKey /run/keys/host
AuthorizedKeysFile /run/keys/user.pub
PermitRootLogin prohibit-password
KexAlgorithms curve25519-sha256
StrictModes no
PidFile none
SetEnv HOME=/run/front TMPDIR=/run/front PATH=/run/bin:/usr/sbin:/usr/bin:/sbin:/bin
END
cat >/run/keys/ssh_config <<END
IdentityFile /run/keys/user
StrictHostKeyChecking no
UserKnownHostsFile /dev/null
LogLevel ERROR
END
printf '127.0.0.1 localhost\n10.77.0.1 front\n' >/run/keys/hosts
mount --bind /run/keys/ssh_config /etc/ssh/ssh_config
mount --bind /run/keys/hosts /etc/hosts

for ((number = 1; number <= count; number++)); do
  host=node$number
  address=10.77.$((1 + number / 250)).$((1 + number % 250))
  echo "$address $host" >>/run/keys/hosts
  ip netns add "$host"
  ip link add "$host" master switch up type veth peer name eth0 netns "$host"
  printf 'link set lo up\naddress add %s/16 dev eth0\nlink set eth0 up\n' "$address" | ip -n "$host" -batch -
  ip netns exec "$host" unshare --uts sh -c \
    "hostname $host && mount -t tmpfs tmpfs /run/front && exec /usr/sbin/sshd -f /run/keys/sshd_config"
done

TMPDIR=/run/front "$@"
