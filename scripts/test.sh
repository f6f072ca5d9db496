#!/usr/bin/env bash
# Runs every test: the library and the command, then the exports and the bindings from Python and C.
# It needs Rust, a C compiler, and Python 3.10 or later with venv. The rest goes into target/venv.
set -euo pipefail
cd "$(dirname "$0")/.."
export CARGO_TARGET_DIR=$PWD/target

cargo test --locked
cargo build --locked --package rownim-c

[[ -x target/venv/bin/pip ]] || python3 -m venv target/venv
export PATH=$PWD/target/venv/bin:$PATH
pip install --quiet --disable-pip-version-check --requirement tests/python/requirements.txt
pip install --quiet --disable-pip-version-check --no-build-isolation --force-reinstall --no-deps ./bindings/python
pytest --quiet tests/python
