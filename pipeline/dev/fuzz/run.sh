#!/usr/bin/env bash
# usage: run.sh SECONDS [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=$1
shift

# For each front end: a package, and the file in it that the input replaces.
declare -A sources=(
  [javascript]="data/samples/shelf-keeper server.js"
  [typescript]="data/samples/tide-tables src/index.ts"
  [python]="data/samples/field-notes-1.0.0 field_notes/server.py"
  [go]="data/samples/seed-bank main.go"
  [rust]="data/samples/seed-swap src/main.rs"
  [java]="data/samples/seed-library src/main/java/seeds/SeedLibrary.java"
  [kotlin]="data/samples/trail-guide src/main/kotlin/trails/TrailGuide.kt"
  [csharp]="data/samples/bike-workshop Program.cs"
  [class]="pipeline/analyzer-jvm/tests/compiled/hand-written clock/Clock.class"
  [assembly]="pipeline/analyzer-dotnet/tests/compiled/schemas tools/Server.dll"
)
[ $# -gt 0 ] || set -- archive config schema protocol "${!sources[@]}"

# Fuzz the versions of the dependencies that are shipped.
cp Cargo.lock fuzz/
# The project has no unsafe code, and without a sanitizer stable Rust is enough.
cargo fuzz build --sanitizer none --release --debug-assertions --codegen-units 16
programs=${CARGO_TARGET_DIR:-fuzz/target}/$(rustc --print host-tuple)/release

for target in "$@"; do
  corpus=fuzz/corpus/$target
  program=$target
  mkdir -p "$corpus" "fuzz/artifacts/$target"
  if [ -n "${sources[$target]:-}" ]; then
    program=source
    read -r FUZZ_PACKAGE FUZZ_FILE <<<"${sources[$target]}"
    export FUZZ_PACKAGE FUZZ_FILE
    python3 fuzz/seeds.py "$corpus" ".${FUZZ_FILE##*.}"
  else
    python3 fuzz/seeds.py "$corpus" "$target"
  fi
  echo "== $target"
  # A finding does not end the run. The exit code is the last child's, so the saved findings are what counts.
  "$programs/$program" "$corpus" -fork=1 -ignore_crashes=1 -max_total_time="$seconds" -max_len=65536 -timeout=30 \
    -rss_limit_mb=3072 -artifact_prefix="fuzz/artifacts/$target/" || true
done
findings=$(find fuzz/artifacts -type f ! -name 'slow-unit-*')
[ -z "$findings" ] || { printf 'Findings:\n%s\n' "$findings"; exit 1; }
