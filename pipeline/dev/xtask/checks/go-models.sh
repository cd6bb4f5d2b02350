# shellcheck shell=bash
# Lints and type-checks the analyzer's Go models.
set -euo pipefail
cd pipeline/analyzer/go

unformatted="$(gofmt -l models)"
if [ -n "$unformatted" ]; then
  echo "gofmt would change:" "$unformatted" >&2
  exit 1
fi
(cd models && go vet ./...)
