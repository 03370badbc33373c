#!/bin/sh
# Validates the nodes of a job:  sbatch --nodes=64 --gpus-per-node=8 validate.sbatch [options of sb run]
# The job's exit code is the verdict, and the results are in sb-<job id>/.
#SBATCH --job-name=sb
#SBATCH --exclusive
#SBATCH --time=15
# Without these, Slurm ends the job at the first node that fails, and starts it again.
#SBATCH --no-kill
#SBATCH --no-requeue

[ $# -gt 0 ] || set -- --level standard
# Once, and not under srun: sb starts its agents itself.
exec "${SB:-sb}" run --output-dir "sb-$SLURM_JOB_ID" "$@"
