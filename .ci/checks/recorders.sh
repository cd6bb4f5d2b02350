#!/usr/bin/env bash
# Lints and type-checks the scripts that record what the real SDKs and toolchains give.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/python.sh
python_tools

# One at a time, because several have the same module name. Some import the client in the folder on MYPYPATH.
git ls-files 'pipeline/*/record*.py' | while read -r recorder; do
  "$tools/bin/ruff" check --quiet "$recorder"
  "$tools/bin/ruff" format --quiet --check "$recorder"
  MYPYPATH=pipeline/analyzer/tests/conformance \
    "$tools/bin/mypy" --strict --python-version 3.11 --no-error-summary --cache-dir "$tools/cache" "$recorder"
done
