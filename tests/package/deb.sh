#!/usr/bin/env bash
# Usage: deb.sh BUILD_DIR
# Installs the .deb where only this script sees it, runs its main job as an unprivileged user, and removes it.
# Needs root; exits 77 (skipped) without.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [[ $1 != --inside ]]; then
  if ((EUID != 0)) || ! unshare --mount true 2>/dev/null; then
    echo "skipped: making a mount namespace needs root"
    exit 77
  fi
  scratch=$(mktemp -d)
  trap 'rm -r "$scratch"' EXIT
  cpack --config "$1/CPackConfig.cmake" -B "$scratch" -G DEB >/dev/null
  unshare --mount --wd "$scratch" bash -c "$(<"$0")" deb.sh --inside
  exit
fi

for folder in /opt /usr/local/bin /usr/local/share; do
  mount -t tmpfs tmpfs $folder
done
mkdir -p database/{info,updates}
cp /var/lib/dpkg/status database
cp /var/lib/dpkg/info/format database/info
dpkg=(dpkg --admindir="$PWD/database" --log=/dev/null --no-triggers)

"${dpkg[@]}" --install sb_*.deb 2>errors || { grep -v 'files list file' errors; exit 1; }
test -r /usr/local/share/bash-completion/completions/sb
chmod 1777 .
setpriv --reuid=nobody --regid=nogroup --clear-groups env -i PATH=/usr/local/bin sb run
test -s outputs/*/results-summary.jsonl
"${dpkg[@]}" --remove sb 2>/dev/null
test -z "$(find /opt /usr/local/bin /usr/local/share ! -type d)"

echo "SuperBench's" >/usr/local/bin/sb
"${dpkg[@]}" --install sb_*.deb 2>errors
grep "/usr/local/bin/sb is not this package's" errors
"${dpkg[@]}" --remove sb 2>/dev/null
grep SuperBench /usr/local/bin/sb
