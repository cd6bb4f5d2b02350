# shellcheck shell=bash
# Runs the stage binaries one by one, and has other programs read what they publish.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

readers="$built/dataset-readers"
python_environment "$readers" mcp-fingerprints==1.0.22 duckdb polars pyarrow types-PyYAML spdx-tools \
  'cyclonedx-python-lib[json-validation]'
python_tools
export PYTHONPATH=toolkit/python MYPYPATH=toolkit/python
# These scripts import the readers, so their types are checked here. `semantic` checks its own.
shopt -s extglob
type_check_python --python-executable "$readers/bin/python" --follow-untyped-imports \
  pipeline/dev/xtask/{bench,checks}/!(semantic).py

build_programs
bin="$built/debug"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$bin/mcp-passport" sync --from data/samples --root "$scratch/whole" >/dev/null
"$bin/mcp-passport-crawl" --from data/samples --root "$scratch/staged" >/dev/null
for stage in fetch extract canonicalize validate compile; do
  "$bin/mcp-passport-$stage" --root "$scratch/staged" >/dev/null
done
diff -r "$scratch/whole/snapshots" "$scratch/staged/snapshots"

"$readers/bin/python" -B pipeline/dev/xtask/checks/readers.py "$scratch/staged"
"$readers/bin/python" -B pipeline/dev/xtask/checks/documents.py "$bin/mcp-passport" "$scratch/staged"
