#!/usr/bin/env bash
# Usage: with_soft_roce.sh BUILD_DIR COMMAND...
# Runs COMMAND in a qemu guest with Debian's kernel and two Soft-RoCE adapters: rxe0 at 10.78.0.1 and rxe1 at
# 10.78.0.2, joined by a veth pair. The guest sees this machine's files read-only, and has no other network.
# It needs the packages in third_party/packages/bench-network.txt; the kernel is unpacked into BUILD_DIR.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [[ $1 == --inside ]]; then
  shift
  hostname guest
  ip link set lo up
  ip link add wire0 mtu 9000 type veth peer name wire1 mtu 9000
  # Both addresses are this guest's own, so packets would skip the wire unless these rules came first.
  ip rule add priority 100 lookup local
  ip rule delete priority 0
  sysctl -q net.ipv4.conf.all.accept_local=1
  for side in 0 1; do
    ip address add "10.78.0.$((side + 1))/24" dev "wire$side"
    ip link set "wire$side" up
    ip rule add priority 10 iif "wire$side" lookup local
    ip rule add priority 20 from "10.78.0.$((side + 1))" to "10.78.0.$((2 - side))" lookup $((side + 1))
    ip route add table $((side + 1)) 10.78.0.0/24 dev "wire$side"
    rdma link add "rxe$side" type rxe netdev "wire$side"
  done
  ulimit -l unlimited
  HOME=/run TMPDIR=/run "$@" 2>&1 | cat
  exit
fi

script=$(realpath "$0")
kernel_root=$(realpath "$1")/third_party/guest-kernel
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [[ ! -d $kernel_root ]]; then
  package=$(apt-cache depends linux-image-amd64 | sed -n 's/.*Depends: //p')
  (cd "$scratch" && apt-get download -qq "$package" && dpkg-deb -x ./*.deb kernel)
  depmod -b "$scratch/kernel" "${package#linux-image-}"
  mkdir -p "$(dirname "$kernel_root")"
  mv "$scratch/kernel" "$kernel_root"
fi
release=$(ls "$kernel_root/lib/modules")

mkdir -p "$scratch/initrd/host"
cp "$(command -v busybox)" "$scratch/initrd"
{
  echo '#!/busybox sh'
  modprobe -d "$kernel_root" -S "$release" --show-depends -a virtio_pci 9pnet_virtio 9p veth crc32_generic rdma_rxe |
    awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
    cp "$module" "$scratch/initrd"
    echo "/busybox insmod /${module##*/}"
  done
  cat <<END
/busybox mount -t 9p -o ro,cache=loose,msize=512000 host /host
for system in proc:proc sysfs:sys devtmpfs:dev tmpfs:run; do
  /busybox mount -t \${system%:*} none /host/\${system#*:}
done
PATH=/usr/bin:/bin /busybox chroot /host /usr/bin/env -C ${PWD@Q} ${script@Q} --inside ${@@Q}
echo "guest status \$?"
/busybox poweroff -f
END
} >"$scratch/initrd/init"
chmod +x "$scratch/initrd/init"
(cd "$scratch/initrd" && find . | busybox cpio -o -H newc 2>/dev/null) >"$scratch/initrd.cpio"

timeout "${SB_GUEST_SECONDS:-300}" qemu-system-x86_64 -accel tcg -cpu max -smp 2 -m 2G -nodefaults -nic none \
  -display none -serial stdio -no-reboot -kernel "$kernel_root/boot/vmlinuz-$release" -initrd "$scratch/initrd.cpio" \
  -append 'console=ttyS0 quiet loglevel=1 panic=-1 mitigations=off' \
  -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap </dev/null |
  sed -u 's/\r$//' | tee "$scratch/console"
grep -qx 'guest status 0' "$scratch/console"
