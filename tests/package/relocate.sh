#!/usr/bin/env bash
# Usage: relocate.sh BUILD_DIR
# Installs the tree, moves it, and checks that it uses its own libraries and runs its main job.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/first" >/dev/null
tree="$scratch/moved here"
mv "$scratch/first" "$tree"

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
