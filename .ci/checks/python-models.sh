#!/usr/bin/env bash
# Lints and type-checks the analyzer's Python models and the recorders.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/python.sh
python_tools

cd pipeline/analyzer
"$tools/bin/ruff" check --quiet models/python tests/conformance ../analyzer-testkit
"$tools/bin/ruff" format --quiet --check models/python tests/conformance ../analyzer-testkit

mypy=("$tools/bin/mypy" --strict --python-version 3.11 --no-error-summary --cache-dir "$tools/cache")
"${mypy[@]}" tests/conformance/*.py ../analyzer-testkit/*.py
# A model offers the names that it imports, as the library does.
MYPYPATH=models/python "${mypy[@]}" --implicit-reexport models/python/libraries
MYPYPATH=models/python "${mypy[@]}" --implicit-reexport --explicit-package-bases models/python/stdlib
