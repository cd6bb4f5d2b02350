#!/usr/bin/env bash
# Holds the repository's MCP configs against its policy and the base of the pull request. Writes the
# job summary and the outputs, and exits as `mcp-passport scan` did.
set -euo pipefail

folder=$(mktemp -d "$RUNNER_TEMP/gate.XXXXXX")
report=$folder/report.md
sarif=$folder/report.sarif

# A pull request must not bring its own catalog, or its own addresses for the registries.
mkdir "$folder/no-catalog"
: >"$folder/settings.toml"
export MCP_PASSPORT_CONFIG=${MCP_PASSPORT_CONFIG:-$folder/settings.toml}
catalog=${CATALOG:-${MCP_PASSPORT_CATALOG:-$folder/no-catalog}}

options=(--no-auto --catalog "$catalog" --format review --output "$report" --sarif-out "$sarif")
[ "${FETCH:-true}" != true ] || options+=(--fetch)
[ -z "${POLICY:-}" ] || options+=(--policy "$POLICY")
if [ -n "${BASE:-}" ]; then
  git cat-file -e "$BASE^{commit}" 2>/dev/null || git fetch --quiet --depth 1 origin "$BASE" || true
  options+=(--since "$BASE")
fi
set -f
# shellcheck disable=SC2206
options+=(${ARGS:-})

status=0
mcp-passport scan "${options[@]}" || status=$?

if [ -f "$sarif" ]; then
  echo "sarif=$sarif" >>"$GITHUB_OUTPUT"
else
  # A report all the same, so that an earlier pass does not stay on the pull request.
  printf '## MCP servers: not checked\n\nThe scan could not run. The step log says why.\n' \
    >"$report"
fi
echo "report=$report" >>"$GITHUB_OUTPUT"
# A summary may hold 1 MiB.
cut='(bytes += length + 1) > 1000000 { print "\nCut here: the report file has the rest."; exit } 1'
LC_ALL=C awk "$cut" "$report" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
