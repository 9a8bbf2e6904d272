#!/bin/bash
# A job array of runs. Task N trains FOLDER/seed-N with --seed N, or FOLDER/line-N with the options
# on line N of FILE, which override the common ones. Each task requeues itself like train.sbatch.
#   slurm/submit --array 1-5 slurm/sweep.sbatch FOLDER seeds [common options]
#   slurm/submit --array 1-12 slurm/sweep.sbatch FOLDER FILE [common options]
#SBATCH --job-name=wgan-sweep
#SBATCH --output=wgan-%A_%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --signal=B:USR1@120

# shellcheck source=slurm/job.sh
source "${SLURM_WGAN_HOME:-${WGAN_HOME:-$SLURM_SUBMIT_DIR}}/slurm/job.sh" ||
    { echo "Submit from the top folder of wgan_dist, or through slurm/submit." >&2 && exit 2; }

# plain_lines FILE: without a byte-order mark, in UTF-8, and with Unix line ends.
plain_lines() {
    case $(od -An -N2 -tx1 "$1") in
    *"ff fe" | *"fe ff") iconv -f UTF-16 -t UTF-8 "$1" ;;
    *) cat "$1" ;;
    esac | LC_ALL=C sed -e '1s/^\xEF\xBB\xBF//' -e 's/\r$//' | tr '\r' '\n'
}

usage='usage: slurm/submit --array 1-N slurm/sweep.sbatch FOLDER seeds|FILE [options]'
task=${SLURM_ARRAY_TASK_ID:?$usage} folder=${1:?$usage} varied=${2:?$usage}
shift 2
if [ "$varied" = seeds ]; then
    train "$@" --seed "$task" --out "$folder/seed-$task"
else
    # xargs splits the line as a shell would, quotes included, but runs and expands nothing.
    words=$(plain_lines "$varied" | awk -v task="$task" 'NR == task && !/^[ \t]*#/' |
        xargs -r printf '%s\n')
    : "${words:?line $task of $varied has no options; lines count from 1}"
    mapfile -t options <<<"$words"
    train "$@" "${options[@]}" --out "$folder/line-$task"
fi
