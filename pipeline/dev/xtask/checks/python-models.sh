# shellcheck shell=bash
# Lints and type-checks the analyzer's Python models.
set -euo pipefail
source pipeline/dev/xtask/tools.sh
python_tools

cd pipeline/analyzer/python
lint_python models
# A model offers the names that it imports, as the library does.
MYPYPATH=models type_check_python --implicit-reexport models/libraries
MYPYPATH=models type_check_python --implicit-reexport --explicit-package-bases models/stdlib
