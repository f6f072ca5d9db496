#!/usr/bin/env bash
# The body of every job: job.sh PARTS COMMAND...
set -euo pipefail
parts=$1
shift
[[ -z $parts ]] || set -- "$@" --part "$SLURM_ARRAY_TASK_ID/$parts"
exec "$@"
