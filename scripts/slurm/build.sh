#!/usr/bin/env bash
# Submits a flat build to Slurm: the small layers as one job, then a round of parts and their join.
# Prints the number of the last job that it submits.
#
#     build.sh TABLE SMALL TOTAL PARTS [ARGUMENT...]
#
# SMALL is the last total of the single job. The ARGUMENTs go to `rownim build`: the game, --normal,
# --max-heap, --depth, --memory, --engine. Depths and bit sets need a round for each layer. As many
# rounds are queued as ROWNIM_MAX_JOBS allows, and the last join then submits the next.
#
# TABLE and this script must be on a file system that all nodes share. ROWNIM names the binary,
# ROWNIM_CPUS the CPUs of each job, and sbatch's own variables (SBATCH_PARTITION, ...) apply. After a
# failure, run it again: finished layers are not solved again.
set -euo pipefail
# shellcheck source=scripts/slurm/submit.sh
source "$(dirname "$0")/submit.sh"

after_join=false
if [[ ${1:-} == --after-join ]]; then
    after_join=true
    shift
fi
if (($# < 4)) || ! [[ $2$3$4 =~ ^[0-9]+$ ]]; then
    echo "usage: $0 TABLE SMALL TOTAL PARTS [ARGUMENT...]" >&2
    exit 2
fi
table=$1 small=$(($2 < $3 ? $2 : $3)) total=$3 parts=$4
shift 4
check_parts "$parts"
if $after_join; then "$rownim" join "$table"; fi

# Bad arguments, a table that cannot fit and a game that cannot be split fail here, not in the queue.
plan=$("$rownim" build "$@" --total "$total" -o "$table" --part "1/$parts" --dry-run --json)
finished=0
if [[ $plan =~ \"finished\":([0-9]+) ]]; then finished=${BASH_REMATCH[1]}; fi

job=""
if ! $after_join; then
    job=$(submit "" "" "$rownim" build "$@" --total "$small" -o "$table")
    finished=$((finished > small ? finished : small))
fi

rounds=$((total - finished))
if [[ $plan != *'"split":"by tile"'* ]] && ((rounds > 1)); then rounds=1; fi
most_rounds=$(((max_jobs - 1) / (parts + 1)))
for ((left = rounds < most_rounds ? rounds : most_rounds; left > 0; left--)); do
    job=$(submit "${job:+afterok:$job}" "$parts" "$rownim" build "$@" --total "$total" -o "$table")
    join=("$rownim" join "$table")
    if ((left == 1)); then join=("$scripts/build.sh" --after-join "$table" "$small" "$total" "$parts" "$@"); fi
    job=$(submit "afterok:$job" "" "${join[@]}")
done
echo "$job"
