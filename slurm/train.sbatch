#!/bin/bash
# Trains until --steps is reached, through any number of time limits and preemptions.
#   slurm/submit --nodes 4 --ntasks-per-node 8 --cpus-per-task 4 --time 12:00:00 \
#       slurm/train.sbatch --data sims.h5:/field --out runs/sims [options]
#SBATCH --job-name=wgan
#SBATCH --output=wgan-%j.log
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --signal=B:USR1@120

# shellcheck source=slurm/job.sh
source "${SLURM_WGAN_HOME:-${WGAN_HOME:-$SLURM_SUBMIT_DIR}}/slurm/job.sh" ||
    { echo "Submit from the top folder of wgan_dist, or through slurm/submit." >&2 && exit 2; }
train "$@"
