#!/usr/bin/env bash
# Fuzzes each parser, or those named, for a while. Usage: run.sh BUILD_DIR SECONDS [PARSER...]
# The corpus grows in BUILD_DIR/fuzz, and an input that fails is kept there, beside its log.
set -euo pipefail
seeds=$(dirname "$0")/seeds
build_dir=$1
seconds=$2
shift 2
(($#)) || set -- $(ls "$seeds")

status=0
for parser; do
  corpus=$build_dir/fuzz/$parser
  mkdir -p "$corpus"
  SB_FUZZ=$parser "$build_dir/tests/fuzzer" -max_total_time="$seconds" -max_len=4096 -timeout=60 \
    -artifact_prefix="$corpus-" "$corpus" "$seeds/$parser" 2>"$corpus.log" || status=1
  echo "$parser: $(grep -E '^(Done|SUMMARY|artifact_prefix)' "$corpus.log" | xargs -d '\n')"
done
exit $status
