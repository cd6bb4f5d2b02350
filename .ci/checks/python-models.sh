#!/usr/bin/env bash
# Lints and type-checks the analyzer's Python models.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/python.sh
python_tools

cd pipeline/analyzer
"$tools/bin/ruff" check --quiet models/python
"$tools/bin/ruff" format --quiet --check models/python

mypy=("$tools/bin/mypy" --strict --python-version 3.11 --no-error-summary --cache-dir "$tools/cache")
# A model offers the names that it imports, as the library does.
MYPYPATH=models/python "${mypy[@]}" --implicit-reexport models/python/libraries
MYPYPATH=models/python "${mypy[@]}" --implicit-reexport --explicit-package-bases models/python/stdlib
