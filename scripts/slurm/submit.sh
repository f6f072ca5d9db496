# shellcheck shell=bash
# What the Slurm scripts share.

# shellcheck disable=SC2034
rownim=$(command -v "${ROWNIM:-rownim}") || {
    echo "rownim is not on the PATH; set ROWNIM to the binary" >&2
    exit 2
}

# submit DEPENDENCY PARTS COMMAND...
# Submits a command and prints its job's number. With PARTS it is an array, and each task gets
# `--part I/PARTS`. The words reach the job as arguments, never as shell text.
submit() {
    local options=(--parsable --job-name=rownim) parts=$2
    [[ -z $1 ]] || options+=(--dependency="$1" --kill-on-invalid-dep=yes)
    [[ -z $parts ]] || options+=(--array="1-$parts")
    shift 2
    sbatch "${options[@]}" "$(dirname "${BASH_SOURCE[0]}")/job.sh" "$parts" "$@" | cut -d';' -f1
}
