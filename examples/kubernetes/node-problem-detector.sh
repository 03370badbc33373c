#!/bin/sh
# A custom plugin for node-problem-detector, whose exit codes are sb's: 0 healthy, 1 a problem, others unknown.
# Its arguments are sb's. It prints the one line of at most 80 bytes that becomes the node's condition.

export PATH="${PATH:-/usr/local/bin:/usr/bin:/bin}:/opt/sb/bin"
# The detector's own manifest sets NODE_NAME.
export SB_NODE_NAME="${NODE_NAME-}"

folder=$(mktemp -d) || exit 2
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit 2
sb "$@" >report 2>errors
verdict=$?

{
  # The first finding, without the node's name; else the verdict; else whatever sb said.
  sed -n -E '/^(Fault|In doubt):/{n;s/^ *[^ :]*:? //;p;}' report
  grep '^Verdict:' report
  cat report
  tail -n 1 errors
} | head -n 1 | cut -b 1-80
exit $verdict
