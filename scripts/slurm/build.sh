#!/usr/bin/env bash
# Submits a flat build to Slurm: the small layers as one job, then for each larger layer an array
# of parts and a join, each waiting for the one before. Prints the number of the last job.
#
#     build.sh TABLE SMALL TOTAL PARTS [ARGUMENT...]
#
# SMALL is the last total of the single job. The ARGUMENTs go to `rownim build`: the game, --normal,
# --max-heap, --memory. TABLE must be on a file system that all nodes share. ROWNIM names the
# binary, and sbatch's own variables (SBATCH_PARTITION, SBATCH_TIMELIMIT, ...) apply. After a
# failure, run it again: finished layers are not solved again.
set -euo pipefail
# shellcheck source=scripts/slurm/submit.sh
source "$(dirname "$0")/submit.sh"

if (($# < 4)) || ! [[ $2$3$4 =~ ^[0-9]+$ ]]; then
    echo "usage: $0 TABLE SMALL TOTAL PARTS [ARGUMENT...]" >&2
    exit 2
fi
table=$1 small=$(($2 < $3 ? $2 : $3)) total=$3 parts=$4
shift 4

# Bad arguments, a table that cannot fit and a game that cannot be split fail here, not in the queue.
plan=$("$rownim" build "$@" --total "$total" -o "$table" --dry-run --json)
if [[ $plan == *'"split":null'* ]]; then
    echo "this build cannot be split; submit it as one job" >&2
    exit 2
fi
finished=0
if [[ $plan =~ \"finished\":([0-9]+) ]]; then finished=${BASH_REMATCH[1]}; fi

job=$(submit "" "" "$rownim" build "$@" --total "$small" -o "$table")
for ((layer = (finished > small ? finished : small) + 1; layer <= total; layer++)); do
    job=$(submit "afterok:$job" "$parts" "$rownim" build "$@" --total "$total" -o "$table")
    job=$(submit "afterok:$job" "" "$rownim" join "$table")
    # Where layers are independent, one round of parts takes them all.
    if [[ $plan == *'"split":"by layer"'* ]]; then break; fi
done
echo "$job"
