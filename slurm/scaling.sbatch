#!/bin/bash
# A scaling study from one rank up to all of the job's nodes. It takes scaling-study's arguments.
#   slurm/submit --nodes 16 --ntasks-per-node 8 --cpus-per-task 4 --time 1:00:00 \
#       slurm/scaling.sbatch results/my-cluster dcgan64 --batch 1024
#SBATCH --job-name=wgan-scaling
#SBATCH --output=wgan-scaling-%j.log
#SBATCH --exclusive

exec "${SLURM_WGAN_HOME:-${WGAN_HOME:-$SLURM_SUBMIT_DIR}}/slurm/scaling-study" "$@"
