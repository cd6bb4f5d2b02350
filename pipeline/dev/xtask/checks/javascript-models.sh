# shellcheck shell=bash
# Lints and type-checks the analyzer's JavaScript models.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

node_tools
cd pipeline/analyzer/javascript
tsc --project .
eslint --max-warnings 0 models
prettier --log-level warn --check "models/libraries/**/*.ts"
