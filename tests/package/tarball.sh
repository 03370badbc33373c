#!/usr/bin/env bash
# Usage: tarball.sh BUILD_DIR
# Unpacks the tarball somewhere else, and checks that it uses its own libraries and runs its main job.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cpack --config "$1/CPackConfig.cmake" -B "$scratch" >/dev/null
tree="$scratch/moved here"
mkdir "$tree"
tar -xf "$scratch"/sb-*.tar.gz -C "$tree" --strip-components=1

for program in "$tree"/bin/* "$tree"/libexec/sb/*; do
  libraries=$(ldd "$program")
  [[ $libraries == *libmpi* ]] && continue
  for bundled in "$tree"/lib/sb/*; do
    if grep -F "$(basename "$bundled") => " <<<"$libraries" | grep -vF "$tree"; then
      echo "$program takes that library from the host"
      exit 1
    fi
  done
done

cd "$scratch"
env -i "$tree/bin/sb" run -C superbench.enable=cpu-stream
