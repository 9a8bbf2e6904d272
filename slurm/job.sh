#!/bin/bash
# What the batch scripts share: the site's settings, the launcher, and requeueing.
for name in "${!SLURM_WGAN_@}"; do declare "${name#SLURM_}=${!name}"; done # see submit
WGAN_HOME=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=slurm/site.sh
source "$WGAN_HOME/slurm/site.sh"
load_modules
set -euo pipefail # only now, since module systems are seldom written for it

# After sbatch --export=NONE, srun too would pass on nothing: not the modules, and not what is below.
export SLURM_EXPORT_ENV=ALL
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
# By default, the barrier in MPI_Init may not wait under srun, and then a slow rank crashes.
export SLURM_PMIX_FENCE=${SLURM_PMIX_FENCE:-ring}
# Some releases of SLURM 23.02 set SLURM_NTASKS only for --ntasks, and not for --ntasks-per-node.
job_ranks=${SLURM_NTASKS:-$((SLURM_JOB_NUM_NODES * ${SLURM_NTASKS_PER_NODE:-1}))}
# The last task of an array has the whole array's id as its SLURM_JOB_ID.
job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}

readonly STOPPED_EARLY=75 KILLED_BY_USR1=$((128 + $(kill -l USR1)))

# become_launcher RANKS ARGUMENTS...: replaces this shell with wgan_dist on the job's first RANKS.
# shellcheck disable=SC2086 # the site's options are lists of words
become_launcher() {
    local ranks=$1 nodes=$((($1 * SLURM_JOB_NUM_NODES + job_ranks - 1) / job_ranks))
    shift
    case $WGAN_LAUNCHER in
    srun)
        # With --kill-on-bad-exit, the first rank to exit with 75 could get the rest killed, and
        # their status would hide it. --wait ends the step after a crash just as surely.
        exec srun --ntasks="$ranks" --nodes="$nodes" --cpus-per-task="$OMP_NUM_THREADS" \
            --kill-on-bad-exit=0 --wait=15 $WGAN_SRUN_OPTIONS "$WGAN_PROGRAM" "$@"
        ;;
    mpirun)
        exec mpirun -np "$ranks" --map-by "slot:PE=$OMP_NUM_THREADS" -x OMP_NUM_THREADS \
            $WGAN_MPIRUN_OPTIONS "$WGAN_PROGRAM" "$@"
        ;;
    *)
        echo "WGAN_LAUNCHER is '$WGAN_LAUNCHER'; set it to srun or mpirun in slurm/site.sh" >&2
        exit 2
        ;;
    esac
}

# was_interrupted STATUS SIGNAL: true unless training finished or failed, or the job was cancelled.
was_interrupted() {
    local state
    [ "$1" != 0 ] || return 1
    for _ in 1 2 3; do # a busy controller times out now and then
        state=$(scontrol --oneliner show job "$job") && break
    done
    case $state in
    *" Reason=TimeLimit "*) true ;;
    # The notice of a preemption kills mpirun's daemons, which looks like a failure.
    *" JobState=RUNNING "*" PreemptTime="[0-9]*) true ;;
    # USR1 kills a launcher or rank that is still being loaded.
    # srun answers a TERM of its own by killing the ranks, and mpirun soon does.
    *" JobState=RUNNING "*) [[ $1 == "$STOPPED_EARLY" || $1 == "$KILLED_BY_USR1" || $2 == TERM ]] ;;
    *) false ;;
    esac
}

# train OPTIONS...: trains on all of the job's ranks, and requeues the job if it must stop early.
train() {
    local launcher status=0 warned='' seconds_warned=0 requeues=${SLURM_RESTART_COUNT:-0}
    trap 'warned=${warned:-USR1}' USR1
    trap warned=TERM TERM
    echo "$(date '+%F %T') job $job starts on $SLURM_JOB_NODELIST, after $requeues requeues"
    become_launcher "$job_ranks" train "$@" &
    launcher=$!
    while kill -0 "$launcher" 2>/dev/null; do
        # Again and again, because a launcher drops signals until its ranks have started.
        if [ -n "$warned" ] && ((seconds_warned++ % 10 == 0)); then
            kill -USR1 "$launcher" 2>/dev/null || true
        fi
        sleep 1 || true
    done
    wait "$launcher" || status=$?
    was_interrupted "$status" "$warned" || exit "$status"
    if ((requeues < WGAN_MOST_REQUEUES)); then
        echo "$(date '+%F %T') job $job requeues itself"
        scontrol requeue "$job" || echo "Submit the job again to continue." >&2
    else
        echo "WGAN_MOST_REQUEUES is reached. Submit the job again to continue." >&2
    fi
    exit "$STOPPED_EARLY"
}
