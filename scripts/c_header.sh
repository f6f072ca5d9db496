#!/usr/bin/env bash
# Prints the C header. After a change to bindings/c, write it to bindings/c/include/rownim.h.
set -euo pipefail
cd "$(dirname "$0")/../bindings/c"
# Older cbindgen does not know Rust 2024's spelling of the attribute.
source=$(mktemp --suffix .rs)
trap 'rm -f "$source"' EXIT
sed 's/#\[unsafe(no_mangle)\]/#[no_mangle]/; s/c""/""/' src/lib.rs >"$source"
cbindgen --quiet --config cbindgen.toml "$source"
