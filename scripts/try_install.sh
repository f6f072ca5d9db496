#!/usr/bin/env bash
# Installs the last commit in three ways, outside the checkout, and runs the main job with each:
# from a git URL, from the packaged crate, and as a wheel in a new virtual environment.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# One folder for all three, so that the dependencies are compiled once.
export CARGO_TARGET_DIR=$work/target

main_job() {
    "$1/bin/rownim" build --total 100 -o "$1/table.rnt" | tee summary
    grep -q "n and m are both even" summary
    rm "$1/table.rnt"
}

cargo install --quiet --locked --git "file://$root" --root from-git rownim
main_job from-git

git clone --quiet "$root" clone
(cd clone && cargo package --quiet --locked --no-verify)
tar -xzf target/package/rownim-*.crate
cargo install --quiet --locked --path rownim-*/ --root from-crate
main_job from-crate

python3 -m venv from-wheel
from-wheel/bin/pip wheel --quiet --no-deps --wheel-dir wheels "git+file://$root#subdirectory=bindings/python"
from-wheel/bin/pip install --quiet wheels/rownim-*.whl
main_job from-wheel
from-wheel/bin/python -c 'import rownim; assert rownim.build(total=100).probe([3, 4, 5])'
echo "All three installations work."
