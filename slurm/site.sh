#!/bin/bash
# Everything that is particular to your cluster. A variable that is set when you submit wins.

# slurm/submit passes these to sbatch. Leave one empty for the cluster's default.
: "${SBATCH_ACCOUNT:=}"
: "${SBATCH_PARTITION:=}"
: "${SBATCH_QOS:=}"

# srun or mpirun, and further options for each. `srun --mpi=list` shows what your SLURM offers.
: "${WGAN_LAUNCHER:=srun}"
: "${WGAN_SRUN_OPTIONS=--mpi=pmix}"
: "${WGAN_MPIRUN_OPTIONS=}"

# The program that was built beside these scripts, or else the one on the PATH.
if [ -x "$WGAN_HOME/build/wgan_dist" ]; then : "${WGAN_PROGRAM:=$WGAN_HOME/build/wgan_dist}"; fi
: "${WGAN_PROGRAM:=wgan_dist}"

# A job that has been requeued this often is left to end.
: "${WGAN_MOST_REQUEUES:=100}"

# Runs at the start of each job. Load the modules that wgan_dist was built with.
load_modules() {
    : # module load openmpi hdf5 openblas
}
