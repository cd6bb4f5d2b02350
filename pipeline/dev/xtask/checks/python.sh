# shellcheck shell=bash
# Lints and type-checks the Python module and the helper scripts.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

python_tools
lint_python toolkit/python pipeline/dev
type_check_python toolkit/python/mcp_passport pipeline/dev/xtask/{fuzz,record}/*.py
