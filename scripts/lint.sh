#!/usr/bin/env bash
# Checks format and lint. Usage: lint.sh BUILD_DIR [FILE...]; without files, all code is checked.
set -euo pipefail
cd "$(dirname "$0")/.."

build_dir=$1
shift
files=("$@")
((${#files[@]})) || mapfile -t files < <(git ls-files -co --exclude-standard '*.cpp' '*.hpp' '*.cu' '*.cuh')

clang-format-22 --dry-run --Werror "${files[@]}"

# Without a toolkit the build lacks the GPU sources, and so do the compile commands.
built() {
  for file in "${files[@]}"; do
    if [[ $file == *.$1 ]] && grep -qF "/$file\"" "$build_dir/compile_commands.json"; then echo "$file"; fi
  done
}
built cpp | xargs -r -P "$(nproc)" -n 1 clang-tidy-22 --quiet -p "$build_dir" --extra-arg=-Wno-error

# clang does not take nvcc's flags, so kernels get their own.
nvcc=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "$build_dir/CMakeCache.txt")
toolkit=$(dirname "$nvcc")/..
built cu | xargs -r -P "$(nproc)" -I{} clang-tidy-22 --quiet {} -- -x cuda -std=c++17 --cuda-host-only \
  --cuda-path="$toolkit" -nocudalib -Wno-unknown-cuda-version -isystem "$toolkit/include/cccl" -I src -I . \
  -include scripts/lint_prelude.cuh
