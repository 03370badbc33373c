#!/usr/bin/env bash
# Usage: start_slurm.sh COUNT [LINE OF slurm.conf...]
# Under with_hosts.sh, starts Slurm on the front end and on node1..nodeCOUNT. Its clients need
# SLURM_CONF=/run/slurm/slurm.conf.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
[[ $(hostname) == front && -e /run/keys/sshd_config ]] || { echo "run it under with_hosts.sh" >&2; exit 2; }

count=$1
shift
export SLURM_CONF=/run/slurm/slurm.conf
mkdir -p /run/slurm/state /run/munge
mungekey --create --keyfile /run/munge/key
munged --force --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed

cat >$SLURM_CONF <<END
ClusterName=test
SlurmctldHost=front
SlurmUser=root
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/spool-%n
SlurmctldPidFile=/run/slurm/slurmctld.pid
SlurmdPidFile=/run/slurm/%n.pid
SlurmctldLogFile=/run/slurm/slurmctld.log
SlurmdLogFile=/run/slurm/%n.log
ProctrackType=proctrack/linuxproc
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
NodeName=node[1-$count] CPUs=1
PartitionName=all Nodes=ALL Default=YES
$(printf '%s\n' "$@")
END
# Nothing here uses cgroups, but slurmd exits if it has to look for them.
echo CgroupPlugin=cgroup/v1 >/run/slurm/cgroup.conf
slurmctld
for ((number = 1; number <= count; number++)); do
  # Through ssh, so that each has its host's name and files.
  ssh "node$number" /usr/sbin/slurmd -f /run/slurm/slurm.conf </dev/null >/dev/null 2>&1
done
for _ in {1..300}; do
  [[ $(sinfo --noheader --format=%t) == *unk* ]] || exit 0
  sleep 0.1
done
cat /run/slurm/*.log >&2
exit 1
