#!/bin/sh
# Tests this node, and drains it with the finding as the reason. In slurm.conf, as either or both of:
#
#   Prolog=/etc/slurm/check-node.sh
#   HealthCheckProgram=/etc/slurm/check-node.sh
#   HealthCheckInterval=3600
#   HealthCheckNodeState=IDLE
#
# As a prolog it tests the job's GPUs only, since Slurm sets CUDA_VISIBLE_DEVICES.

# Slurm gives these scripts no PATH.
export PATH=/opt/sb/bin:/usr/local/bin:/usr/bin:/bin
# Slurm kills a health check after 60 s.
options='--level quick --budget 45s'
results=/var/tmp/sb-check-node
# A site's own values for the three above, and SLURM_CONF if slurm.conf is in an unusual place.
# shellcheck source=/dev/null
[ ! -r /etc/default/sb-check-node ] || . /etc/default/sb-check-node

node=${SLURMD_NODENAME:-$(hostname -s)}
# Slurm hides no GPU from the prolog of a job that has none, and other jobs may be using them.
[ "${SLURM_SCRIPT_CONTEXT-}" != prolog_slurmd ] || export CUDA_VISIBLE_DEVICES="${CUDA_VISIBLE_DEVICES-}"

folder=$(mktemp -d "$results.XXXXXX") || exit 0
# shellcheck disable=SC2086
report=$(sb run --host-list localhost --node-name "$node" --output-dir "$folder" $options 2>"$folder/progress.log")
verdict=$?
# "Could not tell" must not drain: a prolog does so by any exit code but 0.
if [ $verdict -ne 1 ]; then
  [ $verdict -eq 0 ] || { tail -n 1 "$folder/progress.log"; echo "$report"; } | logger -t sb-check-node
  rm -rf "$folder"
  exit 0
fi

# A reason that somebody else has given stays.
if ! scontrol show node "$node" | grep -q '^ *Reason='; then
  finding=$(echo "$report" | sed -n '/^Fault:/{n;s/^ *//;p;q;}' | cut -c 1-200)
  scontrol update NodeName="$node" State=DRAIN Reason="sb: $finding ($folder)"
fi
exit 1
